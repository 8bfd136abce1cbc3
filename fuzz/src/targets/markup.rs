//! HTML and its encodings, the article in a page, Markdown, descriptions, and the splitter.
//!
//! Each gets the whole input.

use audiobookshelf_mcp::narration::{MAX_PART_BYTES, parts};
use audiobookshelf_mcp::strings::{collapse_spaces, plain_text};
use audiobookshelf_mcp::text::{Text, clean, from_markdown, from_page};

pub(crate) fn check(input: &[u8]) {
    if let Ok(page) = from_page(input, "text/html") {
        assert_speakable(&page);
    }
    let source = String::from_utf8_lossy(input);
    let (media_type, _) = source.split_once('\n').unwrap_or_default();
    if let Ok(page) = from_page(b"<p>caf\xe9</p>", media_type) {
        assert_speakable(&page);
    }
    if let Ok(text) = from_markdown(&source) {
        assert_speakable(&text);
        if !source.contains('\r') {
            let saved_on_windows = format!("\u{feff}{}", source.replace('\n', "\r\n"));
            assert_eq!(from_markdown(&saved_on_windows), Ok(text));
        }
    }
    for line in plain_text(&source).lines() {
        assert!(!line.is_empty() && line == collapse_spaces(line), "{line}");
    }
    // Few inputs are long enough to be cut.
    assert_splits_whole(&source.repeat(1 + MAX_PART_BYTES / source.len().max(8)));
}

/// A provider refuses a part without words, and a control character has no sound.
pub(crate) fn assert_speakable(text: &Text) {
    for chapter in &text.chapters {
        assert!(!chapter.paragraphs.is_empty());
        for line in chapter.paragraphs.iter().map(|paragraph| &*paragraph.text) {
            assert!(line.contains(char::is_alphanumeric), "{line:?}");
            assert!(!line.contains(char::is_control), "{line:?}");
            assert_eq!(line, collapse_spaces(line));
        }
    }
    let titles = text.chapters.iter().map(|chapter| &chapter.title);
    let titles = titles.chain([&text.metadata.title]).flatten();
    for title in titles.chain(&text.metadata.authors) {
        assert!(!clean(title).is_empty(), "{title:?}");
        assert!(!title.contains(char::is_control), "{title:?}");
    }
}

fn assert_splits_whole(words: &str) {
    let parts = parts(words);
    let fits = |part: &&str| (1..=MAX_PART_BYTES).contains(&part.len());
    assert!(parts.iter().all(fits));
    let letters = |text: &str| text.replace(char::is_whitespace, "");
    assert_eq!(letters(&parts.concat()), letters(words));
}
