//! Authors, series and other names in a compact result.

use schemars::JsonSchema;
use serde::Serialize;
use serde_with::skip_serializing_none;

use super::units::{Decimal, non_empty};
use crate::abs::Id;
use crate::abs::records::{Author, Item, Named, Series};

/// An author, series, narrator, genre or tag, by name.
#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Mention {
    id: Option<Id>,
    name: String,
    sequence: Option<String>,
    count: Option<u64>,
}

impl From<&Named> for Mention {
    fn from(named: &Named) -> Self {
        Self {
            id: named.id.clone(),
            name: named.name.clone(),
            sequence: named.sequence.clone(),
            count: named.count,
        }
    }
}

impl Mention {
    pub(crate) fn named(name: &str) -> Self {
        Self {
            id: None,
            name: name.to_owned(),
            sequence: None,
            count: None,
        }
    }

    pub(crate) fn counted(name: &str, count: u64) -> Self {
        Self {
            count: Some(count),
            ..Self::named(name)
        }
    }

    pub(crate) fn list(entries: &[Named]) -> Option<Vec<Self>> {
        non_empty(entries.iter().map(Self::from))
    }
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct AuthorSummary {
    id: Id,
    name: String,
    num_books: Option<u64>,
}

impl AuthorSummary {
    pub(crate) fn new(author: &Author) -> Self {
        Self {
            id: author.id.clone(),
            name: author.name.clone(),
            num_books: author.num_books,
        }
    }
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct SeriesSummary {
    id: Id,
    name: String,
    num_books: usize,
    total_duration_seconds: Decimal,
}

impl SeriesSummary {
    pub(crate) fn new<'a>(series: &Series, books: impl ExactSizeIterator<Item = &'a Item>) -> Self {
        Self {
            id: series.id.clone(),
            name: series.name.clone(),
            num_books: books.len(),
            total_duration_seconds: Decimal::whole(
                books.filter_map(|book| book.media.duration).sum(),
            ),
        }
    }

    /// Summarizes a series from a list, where the record has its books.
    pub(crate) fn of_listed(series: &Series) -> Self {
        Self::new(series, series.books.iter())
    }
}
