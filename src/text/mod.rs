//! From Markdown, a web page or an EPUB to the words that are to be spoken.

mod archive;
mod article;
mod blocks;
mod chapters;
mod encoding;
mod epub;
mod markdown;
mod pdf;
mod tree;
mod words;

pub use self::article::from_page;
pub use self::chapters::Text;
pub use self::epub::from_epub;
pub use self::markdown::{MAX_TEXT_BYTES, from_markdown};
pub use self::words::clean;

#[cfg(test)]
mod tests;
