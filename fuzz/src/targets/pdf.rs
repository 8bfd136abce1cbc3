//! PDF: the limits on its streams, its text operators and fonts, its layout and its outline.
//!
//! The seeds have no table of offsets, which the parser then rebuilds, so an edit can move bytes.

use audiobookshelf_mcp::text::from_pdf;

use super::markup::assert_speakable;

pub(crate) fn check(input: &[u8]) {
    if let Ok(text) = from_pdf(input.into()) {
        assert_speakable(&text);
        let paragraphs = text.chapters.iter().flat_map(|section| &section.paragraphs);
        assert!(paragraphs.is_sorted_by_key(|paragraph| &paragraph.location));
    }
}
