use std::io::Write;

use flate2::write::DeflateEncoder;
use rawzip::{CompressionMethod, ZipArchiveWriter};
use unicode_normalization::UnicodeNormalization;

use super::*;
use crate::error::{Code, Result};

fn chapters(text: &Text) -> Vec<(&str, &'static str)> {
    let sections = text.chapters.iter();
    sections
        .map(|section| {
            (
                section.title.as_deref().unwrap_or_default(),
                section.words().leak().trim_end(),
            )
        })
        .collect()
}

fn spoken(markdown: &str) -> String {
    let text = from_markdown(markdown).unwrap();
    text.chapters
        .into_iter()
        .map(|section| section.words())
        .collect()
}

#[test]
fn a_paragraph_of_only_a_note_mark_is_not_spoken() {
    assert_eq!(spoken("One.\n\n†[1]\n\nTwo."), "One.\nTwo.\n");
}

#[test]
fn markdown_loses_its_markup_and_is_cut_at_its_headings() {
    let source = "---\ntitle: x\n---\n# Book\n\n## One\n\nA *bold* [link](http://a.example)[^1] \
        ![alt](a.png)here.\nSame <b>paragraph</b>.[2]\n\n***\n\n### Deeper\n\n- item\n\n\
        ## Two?\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\n[^1]: A note.";
    let text = from_markdown(source).unwrap();
    assert_eq!(text.metadata.title.as_deref(), Some("Book"));
    let one = "Book.\nOne.\nA bold link here. Same paragraph.\n\nDeeper.\nitem";
    assert_eq!(
        chapters(&text),
        [("One", one), ("Two?", "Two?\na, b\n1, 2")]
    );
}

#[test]
fn plain_text_that_looks_like_markup_keeps_its_words() {
    assert_eq!(spoken("1984. It was cold."), "1984. It was cold.\n");
    assert_eq!(
        spoken("He <sighs> if a < b & c."),
        "He <sighs> if a < b & c.\n"
    );
    assert_eq!(spoken("<Applause>\nThank you."), "<Applause> Thank you.\n");
    assert_eq!(
        spoken("One.\n\n    Indented a[1]."),
        "One.\nIndented a[1].\n"
    );
    assert_eq!(
        spoken("---\nKept: it is\nno field.\n\n---\nEnd."),
        "Kept: it is no field.\n\nEnd.\n"
    );
}

#[test]
fn text_that_mentions_markup_is_spoken_as_written() {
    for line in [
        "Put it in a <script> tag.",
        "A <nav> or an <!-- open comment.",
        "If a<b and c>d, <i am tired> of the <b-side>.",
        "2*3*4 is 24, and x[0] is a[12].",
        "[Alice]: Hello",
    ] {
        assert_eq!(
            spoken(&format!("{line}\n\nThe <b>rest</b>.")),
            format!("{line}\nThe rest.\n")
        );
    }
    assert_eq!(spoken("~~$50~~ $30 <!-- no -->"), "$30\n");
    assert_eq!(
        spoken("---\n# Agenda\n- Eat\n---\nEnd."),
        "Agenda.\nEat\n\nEnd.\n"
    );
    assert_eq!(
        spoken("A.\n\n\t*So* [dark][1].\n\n\tB.\n\n[1]: http://a.example"),
        "A.\nSo dark.\nB.\n"
    );
}

#[test]
fn a_page_keeps_its_numbers_and_words() {
    let long = "This sentence is long enough to count as a paragraph of the article.";
    for (markup, words) in [
        (
            "3×10<sup>8</sup> in 1<sup>1</sup>/<sub>2</sub> km<sup>2</sup>",
            "3×10⁸ in 1 1/2 km²",
        ),
        (
            "In 1914<sup>4</sup> he left<sup>3</sup>.<a href=b#n6>6</a>",
            "In 1914 he left.",
        ),
        (
            "The <a href=/c#a>1<sup>st</sup> law</a>, <span class=menu-item>File</span>",
            "The 1st law, File",
        ),
        (
            "<p><img alt=T>he night<p hidden=until-found>fell",
            "The night\nfell",
        ),
        (
            "<div class='post tag-comments'><p>LONG</div><footer>Legal",
            "LONG",
        ),
        ("<main>Loading</main><div hidden><article><p>LONG", "LONG"),
        (
            "<p>LONG<p>LONG<div id=social-security><p>LONG",
            "LONG\nLONG\nLONG",
        ),
        (
            "<article><h1>T</h1><p>LONG<div class=entry-content><p>LONG</div><p>More",
            "T.\nLONG\nLONG",
        ),
    ] {
        let text = from_page(markup.replace("LONG", long).as_bytes(), "").unwrap();
        assert_eq!(
            chapters(&text)[0].1,
            words.replace("LONG", long),
            "{markup}"
        );
    }
    assert_eq!(
        chapters(&from_page(b"Caf\xe9 it\x92s", "text/html; charset=latin1").unwrap())[0].1,
        "Café it’s"
    );
}

#[test]
fn line_ends_a_byte_order_mark_and_the_unicode_form_change_nothing() {
    let source = "# Café\n\nÅngström, 한글 and が.\nNext line.\n\n# Two\n\n_é_ end.\n";
    let decomposed: String = source.nfd().collect();
    let variants = [
        source.replace('\n', "\r\n"),
        source.replace('\n', "\r"),
        format!("\u{feff}{source}"),
        decomposed,
    ];
    for variant in variants {
        assert_eq!(from_markdown(&variant), from_markdown(source));
    }
}

#[test]
fn front_matter_is_not_spoken_even_with_spaces_after_its_rules() {
    assert_eq!(spoken("--- \ntitle: A \n---\t\nWords."), "Words.\n");
}

#[test]
fn input_past_a_limit_is_refused_and_deep_nesting_is_read() {
    let code = |outcome: Result<Text>| outcome.unwrap_err().code;
    assert_eq!(
        code(from_markdown(&"a".repeat(MAX_TEXT_BYTES + 1))),
        Code::TooLarge
    );
    assert_eq!(spoken(&format!("{}deep", ">".repeat(5000))), "deep\n");
    assert_eq!(code(from_markdown(&"*a".repeat(400_000))), Code::TooLarge);
    let nested = from_page(format!("{}deep", "<div><b>".repeat(5000)).as_bytes(), "").unwrap();
    assert_eq!(chapters(&nested), [("", "deep")]);
    assert!(
        from_page(b"%PDF-1.7", "text/html")
            .unwrap_err()
            .message
            .contains("PDF")
    );
    assert!(
        from_page(b"GIF89a", "image/gif")
            .unwrap_err()
            .message
            .contains("image/gif")
    );
}

#[test]
fn a_page_is_reduced_to_its_article() {
    let prose = "This sentence is long enough to count as a paragraph of the article";
    let page = format!(
        "<html><head><title>Tides | Site</title><meta name=author content='A. Writer'><style>p{{}}</style>\
         <body class=has-sidebar><header><a href=/>Site</a> Since 1900</header><nav>Home</nav>\
         <div class=cookie-banner><p>We use cookies.</div><div class='layout with-sidebar'>\
         <h1>Tides<a href=#t>¶</a></h1><p>{prose}.<sup><a href=#n1>1</a></sup><p hidden>Secret\
         <p>{prose}, x<sup>2</sup> and <a href=/a>a link</a><a href=#fn2>2</a>.<sup>3</sup><script>a('<p>')</script>\
         <ul><li><a href=/b>Read this next</a><li><a href=/c>And this</a></ul>\
         <aside>Subscribe</aside></div><div id=comments><p>{prose}, I say.</div><footer>Legal</footer>"
    );
    let text = from_page(page.as_bytes(), "text/html").unwrap();
    assert_eq!(
        chapters(&text),
        [(
            "Tides",
            &*format!("Tides.\n{prose}.\n{prose}, x² and a link.")
        )]
    );
    assert_eq!(
        (text.metadata.title.unwrap(), text.metadata.authors.concat()),
        ("Tides".into(), "A. Writer".into())
    );
}

#[test]
fn a_page_is_read_in_the_encoding_that_it_declares() {
    let words = |bytes: &[u8], media_type| {
        from_page(bytes, media_type)
            .unwrap()
            .chapters
            .remove(0)
            .words()
    };
    assert_eq!(
        words(b"<p>caf\xe9", "text/html; Charset=ISO-8859-1"),
        "café\n"
    );
    assert_eq!(
        words(b"<meta charset=\"shift_jis\"><p>\x94\x4c", "text/html"),
        "猫\n"
    );
    for page in [
        &b"<?xml version='1.0' encoding = 'ISO-8859-1'?><p>caf\xe9"[..],
        b"<META HTTP-EQUIV=Content-Type CONTENT='text/html; charset=latin1'><p>caf\xe9",
        b"<?xml version='1.0'?><meta charset=latin1 /><p>caf\xc3\xa9",
        b"<!-- <meta charset=latin1> --><script charset=latin1></script><p>caf\xc3\xa9",
        b"<meta charset=utf-16><p>caf\xc3\xa9",
        b"\xef\xbb\xbf<meta charset=latin1><p>caf\xc3\xa9",
        b"\xff\xfec\0a\0f\0\xe9\0",
    ] {
        assert_eq!(words(page, "text/html"), "café\n", "{page:?}");
    }
    for media_type in ["text/html", "text/plain", "text/html; charset=unknown"] {
        assert_eq!(
            words(b"Caf\xc3\xa9 \xff open", media_type),
            "Café \u{fffd} open\n"
        );
    }
    let about_encodings = "Café has encoding=latin1.\n";
    assert_eq!(
        words(about_encodings.as_bytes(), "text/plain"),
        about_encodings
    );
    assert_eq!(
        words("<p><ruby>猫<rt>ねこ</rt></ruby>".as_bytes(), "text/html"),
        "猫\n"
    );
}

#[test]
fn a_page_that_cannot_be_decoded_is_refused_with_the_cause() {
    let gzip = |bytes: &[u8]| {
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        encoder.write_all(bytes).unwrap();
        encoder.finish().unwrap()
    };
    let once = gzip(String::from_iter((0..500).map(|n| format!("<p>Line {n}."))).as_bytes());
    for essence in ["text/html", "text/plain"] {
        for (page, charset, cause) in [
            (&once[..], "", "not text"),
            (&once, "; charset=latin1", "not text"),
            (&gzip(&once), "", "not text"),
            (b"Caf\xe9 d\xe9j\xe0 vu", "", "not valid UTF-8"),
            (
                b"\xcf\xf0\xe8\xe2\xe5\xf2",
                "; charset=utf-8",
                "not valid UTF-8",
            ),
        ] {
            let refusal = from_page(page, &format!("{essence}{charset}"))
                .unwrap_err()
                .message;
            assert!(
                refusal.contains(cause) && refusal.contains("words as text"),
                "{refusal}"
            );
        }
    }
}

fn zip(files: &[(&str, &str)]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut archive = ZipArchiveWriter::new(&mut bytes);
    for (name, content) in files {
        let file = archive
            .new_file(*name)
            .compression_method(CompressionMethod::DEFLATE);
        let (mut entry, config) = file.start().unwrap();
        let mut writer = config.wrap(DeflateEncoder::new(&mut entry, flate2::Compression::fast()));
        writer.write_all(content.as_bytes()).unwrap();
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
            ("Two", "II.\nThird.\nSection."),
            ("Three", "Fourth."),
        ];
        assert_eq!(chapters(&text), expected);
        assert_eq!(
            (text.metadata.title.unwrap(), text.metadata.authors.concat()),
            ("Sea & Sky".into(), "N. Body".into())
        );
    }
    assert_eq!(from_epub(&epub("", &[])).unwrap().chapters.len(), 3);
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
    assert!(from_epub(b"%PDF-1.4").unwrap_err().message.contains("PDF"));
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
    let words = |text: Text| {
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
    let locations: Vec<_> = paragraphs.skip(2).map(|p| p.location.clone()).collect();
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
