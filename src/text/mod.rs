//! From Markdown, a web page, an EPUB or a PDF to chapters of words.

mod article;
mod blocks;
mod capitals;
mod chapters;
mod contents;
mod drop_caps;
mod encoding;
mod epub;
mod headings;
mod labels;
mod legibility;
mod linked_notes;
mod markdown;
mod markup;
mod math;
mod matter;
mod model;
mod note_marks;
mod pdf;
mod silent;
mod spoken;
mod tree;
mod words;

use self::encoding::{decode_markup, decode_text};
pub use self::epub::from_epub;
pub use self::labels::{is_part_word, roman};
pub use self::markdown::{MAX_TEXT_BYTES, from_markdown};
pub use self::model::{Cover, Location, Matter, Metadata, Paragraph, Section, Series, Text};
pub use self::note_marks::without_note_marks;
pub use self::pdf::from_pdf;
pub use self::spoken::spoken_heading;
pub use self::words::clean;
use crate::error::{Error, Result};
use crate::strings::clip;

/// Reads an EPUB or a PDF.
pub fn from_ebook(bytes: Vec<u8>) -> Result<Text> {
    match pdf::is_pdf(&bytes) {
        true => from_pdf(bytes),
        false => from_epub(&bytes),
    }
}

/// Returns true if `bytes` start as an EPUB or a PDF does. Servers often mislabel both.
pub fn is_ebook(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04") || pdf::is_pdf(bytes)
}

/// Reads a web page or a text file.
pub fn from_page(bytes: &[u8], media_type: &str) -> Result<Text> {
    let essence = media_type.split(';').next().unwrap_or_default();
    match essence.trim().to_ascii_lowercase().as_str() {
        "text/html" | "application/xhtml+xml" | "" => {
            article::from_html(&decode_markup(bytes, media_type)?)
        }
        "text/plain" | "text/markdown" => from_markdown(&decode_text(bytes, media_type)?),
        other => Err(Error::invalid(format!(
            "The address gives {:?}, which is not a web page, a text, an EPUB or a PDF.",
            clip(other, 60)
        ))),
    }
}

#[cfg(test)]
mod tests;
