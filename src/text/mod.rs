//! From Markdown, a web page or an EPUB to the words that are to be spoken.

mod article;
mod blocks;
mod chapters;
mod encoding;
mod epub;
mod markdown;
mod model;
mod pdf;
mod tree;
mod words;

pub use self::article::from_page;
pub use self::epub::from_epub;
pub use self::markdown::{MAX_TEXT_BYTES, from_markdown};
pub use self::model::{Cover, Location, Matter, Metadata, Paragraph, Section, Series, Text};
pub use self::words::clean;

/// Rises whenever the same file gives other words, so that a cache of them is renewed.
pub const EXTRACTOR_VERSION: u32 = 1;

/// Reads an ebook, whose first bytes give its format.
pub fn from_ebook(bytes: &[u8]) -> crate::error::Result<Text> {
    from_epub(bytes)
}

#[cfg(test)]
mod tests;
