//! Markdown and web pages, and the helpers of the other tests.

mod apparatus;
mod epub;
mod links;
mod pages;
mod pdf;
mod reading_aloud;

use std::io::Write;

use unicode_normalization::UnicodeNormalization;

use super::*;
use crate::error::{Code, Result};

/// Returns the titles and words of what is not front or back matter.
fn chapters(text: &Text) -> Vec<(&str, &'static str)> {
    let body = |section: &Section| {
        let paragraphs = section.paragraphs.iter().filter(|p| p.matter.is_none());
        let paragraphs = paragraphs.cloned().collect();
        Section {
            title: None,
            matter: None,
            paragraphs,
        }
        .words()
        .leak()
        .trim_end()
    };
    let sections = text
        .chapters
        .iter()
        .filter(|section| section.matter.is_none());
    sections
        .map(|section| (section.title.as_deref().unwrap_or_default(), body(section)))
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
            "<p><img src=t.png alt=T>he night<p hidden=until-found>fell",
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
        from_markdown("%PDF-1.7")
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
    let prose = "This sentence is long enough to count as a paragraph of the article, and with the next one it makes a short post";
    let page = format!(
        "<html><head><title>Tides | Site</title><meta name=author content='A. Writer'><style>p{{}}</style>\
         <body class=has-sidebar><header><a href=/>Site</a> Since 1900</header><nav>Home</nav>\
         <div class=cookie-banner><p>We use cookies.</div><div class='layout with-sidebar'>\
         <h1>Tides<a href=#t>¶</a></h1><p>{prose}.<sup><a href=#n1>1</a></sup><p hidden>Secret\
         <p>{prose}, x<sup>2</sup> and <a href=/a>a link</a><a href=#fn2>2</a>.<sup>3</sup><script>a('<p>')</script>\
         <div><a href=/b>Read this next</a> <a href=/c>And this</a></div>\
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
        b"<meta charset=latin1><p>caf\xc3\xa9",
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

#[test]
fn only_the_standard_spelling_of_a_roman_numeral_is_read() {
    for (word, value) in [
        ("iv", 4),
        ("IX", 9),
        ("XLviii", 48),
        ("cdxc", 490),
        ("DCCCXCIX", 899),
    ] {
        assert_eq!(roman(word), Some(value), "{word}");
    }
    for word in ["", "ivi", "ixi", "xcx", "iiii", "mix", "civil"] {
        assert_eq!(roman(word), None, "{word}");
    }
}
