//! The wrapper that Audiobookshelf puts around a list.

use serde::Deserialize;

use crate::abs::lenient::{Lenient, Object, field};

/// A list, under whatever name its route gives it.
#[derive(Deserialize)]
#[serde(bound = "T: Lenient", rename_all = "camelCase")]
pub struct Listing<T> {
    #[serde(default, deserialize_with = "field")]
    #[serde(alias = "libraries", alias = "libraryItems", alias = "authors")]
    #[serde(
        alias = "narrators",
        alias = "episodes",
        alias = "sessions",
        alias = "collections",
        alias = "playlists"
    )]
    pub results: Option<Vec<T>>,
    #[serde(default, deserialize_with = "field")]
    pub total: Option<u64>,
    #[serde(default, deserialize_with = "field")]
    media_type: String,
}

impl<T> Listing<T> {
    pub fn is_podcasts(&self) -> bool {
        self.media_type == "podcast"
    }

    pub fn into_entries(self) -> Vec<T> {
        self.results.unwrap_or_default()
    }

    pub fn map<U>(self, convert: impl FnMut(T) -> U) -> Listing<U> {
        Listing {
            results: self
                .results
                .map(|entries| entries.into_iter().map(convert).collect()),
            total: self.total,
            media_type: self.media_type,
        }
    }

    /// Returns the entries of this page, and the number on all pages.
    pub fn into_page(self) -> (Vec<T>, usize) {
        let total = self.total;
        let entries = self.into_entries();
        let total = total.map_or(entries.len(), |total| {
            total.try_into().unwrap_or(usize::MAX)
        });
        (entries, total)
    }
}

impl<T: Lenient> Object for Listing<T> {
    fn is_recognizable(&self) -> bool {
        self.results.is_some()
    }

    fn has_own_fields(&self) -> bool {
        self.results.is_of_its_kind()
    }
}
