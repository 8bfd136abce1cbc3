//! The words of a book, from its ebook or a transcript, up to the listener's place.
//! `docs/guide/reading.md` has the rules.

mod book;
mod book_text;
mod boundaries;
mod cfi;
mod chapter_lookup;
mod chapter_match;
mod ebook;
mod ebook_file;
mod excerpt;
mod mentions;
mod moves;
mod narrated;
mod pin;
mod place;
mod reader;
mod search;
mod spelling;
mod timed_text;
mod timeline;
mod tokens;

pub use self::book::{Book, ChapterName, Source};
pub use self::cfi::EbookPosition;
pub use self::excerpt::{Excerpt, Stretch, StretchEnd};
pub use self::mentions::{Mention, Mentions};
pub use self::moves::{AudioDestination, EbookDestination};
pub use self::place::Spoilers;
pub use self::reader::Reader;
pub use self::search::{Fit, Query, Spelling};
