//! An EPUB's archive, package and contents.

use flate2::write::DeflateEncoder;
use rawzip::{CompressionMethod, ZipArchiveWriter};

use super::*;

fn zip(files: &[(&str, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut archive = ZipArchiveWriter::new(&mut bytes);
    for (name, content) in files {
        let file = archive
            .new_file(*name)
            .compression_method(CompressionMethod::DEFLATE);
        let (mut entry, config) = file.start().unwrap();
        let mut writer = config.wrap(DeflateEncoder::new(&mut entry, flate2::Compression::fast()));
        writer.write_all(content.as_ref()).unwrap();
        let (encoder, descriptor) = writer.finish().unwrap();
        encoder.finish().unwrap();
        entry.finish(descriptor).unwrap();
    }
    archive.finish().unwrap();
    bytes
}

const NAV: &str = r#"<item id="nav" href="nav.xhtml" properties="nav"/>"#;
const NCX: &str = r#"<item id="ncx" href="toc.ncx" media-type="application/x-dtbncx+xml"/>"#;

/// A later file replaces an earlier one of the same name.
fn epub(contents: &str, more: &[(&str, &str)]) -> Vec<u8> {
    let package = format!(
        r#"<package><metadata><dc:title>Sea &amp; Sky</dc:title><dc:creator>N. Body</dc:creator></metadata>
        <manifest>{contents}<item id="z" href="Text/z%20z.xhtml"/><item id="a" href="Text/a.xhtml"/>
        <item id="m" href="Text/more.xhtml"/><item id="n" href="notes.xhtml"/></manifest><spine>
        <itemref idref="nav"/><itemref idref="z"/><itemref idref="m"/><itemref idref="a"/>
        <itemref idref="n" linear="no"/></spine></package>"#
    );
    let files = [
        (
            "META-INF/container.xml",
            r#"<container><rootfile full-path="OPS/book.opf"/></container>"#,
        ),
        ("OPS/book.opf", &package),
        ("OPS/notes.xhtml", "<p>Auxiliary."),
        (
            "OPS/Text/a.xhtml",
            r#"<h2><a id="two"/>II</h2><p>Third.</p><p id="s">Section.</p><p id="three">Fourth.</p>"#,
        ),
        (
            "OPS/Text/more.xhtml",
            r#"<p>Sec<span epub:type="pagebreak">7</span>ond.</p>"#,
        ),
        (
            "OPS/Text/z z.xhtml",
            r##"<head><title/></head><body><p>First.<a epub:type="noteref" href="#n">1</a></p><aside epub:type="footnote">Note.</aside>"##,
        ),
        (
            "OPS/nav.xhtml",
            r#"<nav epub:type="toc"><ol><li><a href="Text/z%20z.xhtml">One</a></li>
            <li><a href="Text/a.xhtml#two">Two</a><ol><li><a href="Text/a.xhtml#s">Within</a></li></ol></li>
            <li><a href="./Text/../Text/a.xhtml#three">Three</a></li></ol></nav>"#,
        ),
        (
            "OPS/toc.ncx",
            r#"<navMap><navPoint><navLabel><text><![CDATA[One]]></text></navLabel><content src="Text/z%20z.xhtml#gone"/></navPoint>
            <navPoint><navLabel><text>Two</text></navLabel><content src="Text/a.xhtml#two"/>
            <navPoint><navLabel><text>Within</text></navLabel><content src="Text/a.xhtml#s"/></navPoint></navPoint>
            <navPoint><navLabel><text>Three</text></navLabel><content src="Text/a.xhtml#three"/></navPoint></navMap>"#,
        ),
    ];
    zip(&[&files, more].concat())
}

#[test]
fn an_epub_is_read_in_the_order_of_its_spine_with_the_titles_of_its_contents() {
    for contents in [NAV, NCX] {
        let text = from_epub(&epub(contents, &[])).unwrap();
        let expected = [
            ("One", "First.\nSecond."),
            ("Two", "2.\nThird.\nSection."),
            ("Three", "Fourth."),
        ];
        assert_eq!(chapters(&text), expected);
        assert_eq!(
            (text.metadata.title.unwrap(), text.metadata.authors.concat()),
            ("Sea & Sky".into(), "N. Body".into())
        );
    }
    assert_eq!(chapters(&from_epub(&epub("", &[])).unwrap()).len(), 3);
}

#[test]
fn an_epub_that_cannot_be_read_is_refused_with_the_cause() {
    let encrypted = |path| {
        let listing = format!(r#"<encryption><enc:CipherReference URI="{path}"/></encryption>"#);
        from_epub(&epub(NAV, &[("META-INF/encryption.xml", &listing)]))
    };
    assert!(encrypted("OPS/font.otf").is_ok());
    assert!(
        encrypted("OPS/Text/z%20z.xhtml")
            .unwrap_err()
            .message
            .contains("DRM")
    );
    let bomb = epub(
        NAV,
        &[("OPS/Text/a.xhtml", &" ".repeat(8 * 1024 * 1024 + 1))],
    );
    assert!(
        from_epub(&bomb)
            .unwrap_err()
            .message
            .contains("unpacks past")
    );
    let (item, spine) = ("a".repeat(200_000), "<itemref idref='a'/>".repeat(10_000));
    let package = format!("<item id='a' href='{item}'/>{spine}");
    assert!(
        from_epub(&epub(NAV, &[("OPS/book.opf", &package)]))
            .unwrap_err()
            .message
            .contains("missing")
    );
    assert!(from_epub(b"words").unwrap_err().message.contains("ZIP"));
}

#[test]
fn a_damaged_epub_never_panics_or_gives_other_words() {
    let whole = epub(NAV, &[]);
    let words = |mut text: Text| {
        text.leave_out_matter();
        text.chapters
            .into_iter()
            .map(|section| section.words())
            .collect::<String>()
    };
    let expected = words(from_epub(&whole).unwrap());
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..300 {
        let mut bytes = whole.clone();
        bytes[random.usize(..whole.len())] = random.u8(..);
        if let Ok(text) = from_epub(&bytes) {
            assert_eq!(words(text), expected);
        }
    }
}

#[test]
fn a_paragraph_of_an_epub_knows_its_spine_item_and_element() {
    let page = "<html><head/><body><h2>II</h2> <div><img/><p>Third.</p></div>\
        <table><tr><td>a</td></tr><tr><td>b</td></tr></table></body></html>";
    let text = from_epub(&epub(NAV, &[("OPS/Text/a.xhtml", page)])).unwrap();
    let paragraphs = text.chapters.iter().flat_map(|section| &section.paragraphs);
    let locations: Vec<_> = paragraphs
        .filter(|p| p.matter.is_none())
        .skip(2)
        .map(|p| p.location.clone())
        .collect();
    let at = |steps: &[u32]| Location::Epub {
        spine_index: 3,
        steps: steps.into(),
    };
    assert_eq!(
        locations,
        [
            at(&[4, 2]),
            at(&[4, 4, 4]),
            at(&[4, 6, 2, 2]),
            at(&[4, 6, 2, 4])
        ]
    );
}

/// Returns a book with a file for each of `bodies`, named `0`, `1` and so on, and the `<li>` of
/// its `contents`.
pub(super) fn book(bodies: &[&str], contents: &str) -> Text {
    from_epub(&book_file(bodies, contents)).unwrap()
}

pub(super) fn book_file(bodies: &[&str], contents: &str) -> Vec<u8> {
    const METADATA: &str = "<metadata><dc:title>Sea and Sky: A Voyage</dc:title><dc:creator>Nora Body</dc:creator></metadata>";
    let names: Vec<_> = (0..bodies.len()).map(|n| n.to_string()).collect();
    let listed = |n| format!("<item id='{n}' href='{n}'/><itemref idref='{n}'/>");
    let package = String::from_iter(names.iter().map(listed)) + NAV + METADATA;
    let nav = format!("<nav epub:type='toc'><ol>{contents}</ol></nav>");
    let mut files = vec![
        ("META-INF/container.xml", "<rootfile full-path='book.opf'/>"),
        ("book.opf", &package),
        ("nav.xhtml", &nav),
    ];
    files.extend(names.iter().map(String::as_str).zip(bodies.iter().copied()));
    zip(&files)
}

#[test]
fn a_file_whose_name_in_the_archive_has_a_dot_folder_is_found() {
    let files = [
        (
            "META-INF/container.xml",
            "<rootfile full-path='EPUB/book.opf'/>",
        ),
        (
            "EPUB/book.opf",
            "<item id='a' href='./text/a'/><itemref idref='a'/>",
        ),
        ("EPUB/./text/a", "<p>It left."),
    ];
    assert_eq!(
        chapters(&from_epub(&zip(&files)).unwrap()),
        [("", "It left.")]
    );
}

fn titles(text: &Text) -> Vec<&str> {
    chapters(text).into_iter().map(|(title, _)| title).collect()
}

#[test]
fn the_chapters_of_parts_are_found_in_files_that_are_cut_by_size() {
    let chapter =
        |n| format!("<h2 id=c{n}>Chapter {n}</h2><p>Words.<h3 id=s{n}>Tides</h3><p>More.");
    let part = |n| format!("<h1 id=p{n}>Part {n}</h1>");
    let whole = [
        part(1),
        chapter(1),
        chapter(2),
        chapter(3),
        part(2),
        chapter(4),
        chapter(5),
        chapter(6),
    ]
    .concat();
    let cut = whole.find("<h3 id=s2").unwrap();
    let link = |id: String, title: String| {
        let file = usize::from(whole.find(&format!("id={id}")).unwrap() > cut);
        format!("<li><a href='{file}#{id}'>{title}</a><ol>")
    };
    let entry = |n| {
        link(format!("c{n}"), format!("Chapter {n}"))
            + &link(format!("s{n}"), "Tides".into())
            + "</ol></li></ol></li>"
    };
    let group = |n: usize| {
        link(format!("p{n}"), format!("Part {n}"))
            + &String::from_iter((n * 3 - 2..=n * 3).map(entry))
            + "</ol></li>"
    };
    let expected = Vec::from_iter((1..=6).map(|n| format!("Chapter {n}")));
    for contents in [group(1) + &group(2), String::new()] {
        assert_eq!(
            titles(&book(&[&whole[..cut], &whole[cut..]], &contents)),
            expected
        );
    }
}

#[test]
fn a_title_gains_the_number_or_the_name_that_only_its_heading_has() {
    let text = book(
        &[
            "<h2>Chapter 3</h2><h3>The Ferry</h3><p>Words.",
            "<h2>IV</h2><h3>The Quay</h3><p>Words.",
        ],
        "<li><a href=0>The Ferry</a><li><a href=1>IV</a>",
    );
    assert_eq!(titles(&text), ["Chapter 3. The Ferry", "IV. The Quay"]);
}

#[test]
fn the_package_gives_the_books_metadata_and_cover() {
    let epub3 = "<dc:creator id=t>T. Lator</dc:creator><meta refines='#t' property=role>trl</meta>\
        <meta property=belongs-to-collection id=s>Tides</meta><meta refines='#s' property=group-position>2</meta>\
        <item href=c.png properties=cover-image />";
    let epub2 = "<dc:creator opf:role=ill>I. Lustrator</dc:creator><meta name=calibre:series content=Tides />\
        <meta name=calibre:series_index content=2.0 /><meta name=cover content=c /><item id=c href=c.png />";
    for own in [epub3, epub2] {
        let package = format!(
            "{own}<dc:creator>A. One</dc:creator><dc:creator>B. Two</dc:creator><dc:date>1999-04-01</dc:date>\
             <dc:language>en-GB</dc:language><dc:description>&lt;p&gt;Wet.&lt;/p&gt;&lt;p&gt;Cold.</dc:description>"
        );
        let files: [(_, &[u8]); 3] = [
            (
                "META-INF/container.xml",
                b"<rootfile full-path='book.opf'/>",
            ),
            ("book.opf", package.as_bytes()),
            ("c.png", b"\x89PNG"),
        ];
        let expected = Metadata {
            title: None,
            authors: vec!["A. One".into(), "B. Two".into()],
            description: Some("Wet.\nCold.".into()),
            series: Some(Series {
                name: "Tides".into(),
                sequence: Some("2".into()),
            }),
            year: Some(1999),
            language: Some("en-GB".into()),
            cover: Some(Cover {
                media_type: "image/png",
                bytes: b"\x89PNG".into(),
            }),
        };
        assert_eq!(from_epub(&zip(&files)).unwrap().metadata, expected);
    }
}

#[test]
fn a_part_with_a_french_ordinal_is_divided_into_its_chapters() {
    let body = "<h1 id='p'>Deuxième partie</h1><h2 id='a'>I</h2><p>Il part.<h2 id='b'>II</h2><p>Il rentre.";
    let contents = "<li><a href='0'>Préface</a></li><li><a href='1#p'>Deuxième partie</a><ol>\
        <li><a href='1#a'>I</a></li><li><a href='1#b'>II</a></li></ol></li>";
    let text = book(&["<p>Il dort.", body], contents);
    let titles = Vec::from_iter(chapters(&text).into_iter().map(|(title, _)| title));
    assert_eq!(titles, ["Préface", "I", "II"]);
}
