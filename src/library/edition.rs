//! The forms in which one work is published.

use schemars::JsonSchema;
use serde::Serialize;

use super::ebook::is_ebook_only;
use super::index::{Book, Facet};
use super::marks::Marks;
use super::normalize::fold;
use super::title::Title;
use crate::abs::records::Item;

/// In the order in which a listener prefers them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Edition {
    Unabridged,
    Abridged,
    Dramatized,
    Ebook,
}

impl Edition {
    pub fn of(book: Book) -> Self {
        Self::with_marks(book, Title::of(book).marks)
    }

    pub(super) fn with_marks(book: Book, marks: Marks) -> Self {
        let publisher = book.names(Facet::Publishers).next();
        Self::new(marks, book.is_ebook_only(), book.is_abridged(), publisher)
    }

    pub fn of_item(item: &Item) -> Self {
        let book = &item.media.metadata;
        let marks = Title::parse(item.title(), book.subtitle.as_deref(), std::iter::empty()).marks;
        Self::new(
            marks,
            is_ebook_only(item),
            book.abridged,
            book.publisher.as_deref(),
        )
    }

    fn new(marks: Marks, is_ebook: bool, is_abridged: bool, publisher: Option<&str>) -> Self {
        // GraphicAudio publishes only dramatizations, and its own files do not say so in the title.
        let is_graphic_audio =
            |name: &str| name.starts_with('G') && fold(name).starts_with("graphicaudio");
        if is_ebook {
            Self::Ebook
        } else if marks.is_dramatized || publisher.is_some_and(is_graphic_audio) {
            Self::Dramatized
        } else if marks.is_abridged || is_abridged {
            Self::Abridged
        } else {
            Self::Unabridged
        }
    }

    /// Returns `None` for the usual edition, which lists need not name.
    pub fn if_unusual(self) -> Option<Self> {
        (self != Self::Unabridged).then_some(self)
    }

    pub fn noun(self) -> &'static str {
        match self {
            Self::Unabridged => "audiobook",
            Self::Abridged => "abridged audiobook",
            Self::Dramatized => "dramatized audiobook",
            Self::Ebook => "ebook",
        }
    }
}
