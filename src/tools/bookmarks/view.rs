//! How a bookmark appears in a result.

use schemars::JsonSchema;
use serde::Serialize;
use serde_with::skip_serializing_none;

use crate::abs::Id;
use crate::abs::records::{Bookmark, Item};
use crate::error::Result;
use crate::reading::{Excerpt, Source};
use crate::tools::views::{ChapterMention, Decimal, Iso};

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct BookmarkView {
    library_item_id: Id,
    time_seconds: Decimal,
    title: Option<String>,
    book_title: Option<String>,
    chapter: Option<ChapterMention>,
    created_at: Option<Iso>,
    /// With `include_words`: the book's words around the bookmark, or else why there are none.
    words: Option<String>,
    words_from: Option<Source>,
    words_end_seconds: Option<Decimal>,
    /// By how much the words may be off.
    margin_seconds: Option<Decimal>,
    no_words_because: Option<String>,
}

impl BookmarkView {
    pub(super) fn new(bookmark: &Bookmark, book: Option<&Item>) -> Self {
        Self {
            library_item_id: bookmark.library_item_id.clone(),
            time_seconds: Decimal::exact(bookmark.time),
            title: bookmark.title.clone(),
            book_title: book.and_then(|book| book.media.metadata.title.clone()),
            chapter: book.and_then(|book| ChapterMention::at(&book.media.chapters, bookmark.time)),
            created_at: bookmark.created_at.map(Iso),
            words: None,
            words_from: None,
            words_end_seconds: None,
            margin_seconds: None,
            no_words_because: None,
        }
    }

    pub(super) fn with_words(self, words: Option<Result<Excerpt>>) -> Self {
        match words {
            None => self,
            Some(Ok(excerpt)) => Self {
                words: Some(excerpt.text),
                words_from: Some(excerpt.source),
                words_end_seconds: excerpt.times.map(|times| Decimal::whole(times.end)),
                margin_seconds: excerpt.margin.map(Decimal::whole),
                ..self
            },
            Some(Err(error)) => Self {
                no_words_because: Some(error.message),
                ..self
            },
        }
    }
}
