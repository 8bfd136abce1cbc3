//! Conditions on a book's format, and on the details that it lacks.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::library::edition::Edition;
use crate::library::index::{Book, Facet};

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum BookFormat {
    Audiobook,
    Ebook,
    EbookOnly,
    Unabridged,
    Abridged,
    Dramatized,
}

impl BookFormat {
    pub(super) fn fits(self, book: Book) -> bool {
        let has_audio = book.duration().is_some();
        match self {
            Self::Audiobook => has_audio,
            Self::Ebook => book.has_ebook(),
            Self::EbookOnly => book.is_ebook_only(),
            Self::Unabridged => has_audio && Edition::of(book) == Edition::Unabridged,
            Self::Abridged => Edition::of(book) == Edition::Abridged,
            Self::Dramatized => Edition::of(book) == Edition::Dramatized,
        }
    }
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum BookDetail {
    Cover,
    Author,
    Narrator,
    Series,
    Genre,
    Tag,
    Description,
    Year,
    Language,
    Publisher,
    Isbn,
    Asin,
}

impl BookDetail {
    pub(super) fn is_missing_from(self, book: Book) -> bool {
        let lacks = |facet| book.credited(facet).all(|name| name.trim().is_empty());
        match self {
            Self::Cover => !book.has_cover(),
            Self::Author => lacks(Facet::Authors),
            // A book without audio needs no narrator.
            Self::Narrator => !book.is_ebook_only() && lacks(Facet::Narrators),
            Self::Series => lacks(Facet::Series),
            Self::Genre => lacks(Facet::Genres),
            Self::Tag => lacks(Facet::Tags),
            Self::Description => !book.has_description(),
            Self::Year => book.year().is_none(),
            Self::Language => lacks(Facet::Languages),
            Self::Publisher => lacks(Facet::Publishers),
            Self::Isbn => !book.has_isbn(),
            Self::Asin => !book.has_asin(),
        }
    }
}
