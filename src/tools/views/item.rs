//! A book or podcast in a compact result.

use std::borrow::Borrow;
use std::collections::HashMap;

use schemars::JsonSchema;
use serde::Serialize;
use serde_with::skip_serializing_none;

use super::detail::Detailed;
use super::episode::EpisodeSummary;
use super::people::Mention;
use super::progress::ProgressSummary;
use super::units::{Decimal, Iso, non_empty};
use crate::abs::Id;
use crate::abs::records::{Item, ProgressIndex};
use crate::error::Result;
use crate::library::{Book, Edition, Facet, KnownNames, SeriesPlace};
use crate::tools::context::Context;

/// A book or podcast in a list.
#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ItemSummary {
    id: Id,
    title: Option<String>,
    /// Absent for an unabridged recording.
    edition: Option<Edition>,
    /// Its library's name, where several were read.
    library: Option<String>,
    authors: Option<Vec<String>>,
    /// Translators, editors and the like.
    contributors: Option<Vec<String>>,
    narrators: Option<Vec<String>>,
    series: Option<Vec<SeriesPlace>>,
    genres: Option<Vec<String>>,
    tags: Option<Vec<String>>,
    published_year: Option<u16>,
    duration_seconds: Option<Decimal>,
    num_episodes: Option<u64>,
    /// The episode that this entry is about.
    pub episode: Option<EpisodeSummary>,
    /// The series that this entry stands for.
    collapsed_series: Option<Mention>,
}

impl ItemSummary {
    pub(crate) fn new(item: &Item, names: &KnownNames) -> Self {
        let metadata = &item.media.metadata;
        let credits = names.credits(metadata);
        Self {
            id: item.id.clone(),
            title: metadata.title.clone(),
            edition: Edition::of_item(item)
                .if_unusual()
                .filter(|_| !item.is_podcast()),
            library: None,
            authors: non_empty(credits.authors),
            contributors: non_empty(credits.contributors),
            narrators: non_empty(credits.narrators),
            series: non_empty(credits.series),
            genres: non_empty(metadata.genres.clone()),
            tags: non_empty(item.media.tags.clone()),
            published_year: metadata.year(),
            duration_seconds: item.audio_length().map(Decimal::seconds),
            // In search hits and playlists, Audiobookshelf gives every podcast 0 episodes.
            num_episodes: item
                .media
                .num_episodes
                .filter(|count| *count > 0 && item.recent_episode.is_none()),
            episode: item
                .recent_episode
                .as_ref()
                .map(|episode| EpisodeSummary::new(episode, None)),
            collapsed_series: item.collapsed_series.as_ref().map(Mention::from),
        }
    }

    /// Summarizes an expanded item, which lists its people one by one and so needs no known names.
    pub(crate) fn of_expanded(item: &Item) -> Self {
        Self::new(item, &KnownNames::default())
    }

    /// Leaves out what describes the item, and keeps what identifies it.
    pub(crate) fn brief(self) -> Self {
        Self {
            contributors: None,
            narrators: None,
            series: None,
            genres: None,
            tags: None,
            published_year: None,
            ..self
        }
    }

    /// Names the item's library, if `names` has it.
    pub(crate) fn in_library(mut self, library: &Id, names: &HashMap<Id, String>) -> Self {
        self.library = names.get(library).cloned();
        self
    }

    pub(crate) fn of_indexed(book: Book) -> Self {
        let names = |facet| non_empty(book.names(facet).map(String::from));
        Self {
            id: book.owned_id(),
            title: Some(book.title().to_owned()).filter(|title| !title.is_empty()),
            edition: Edition::of(book)
                .if_unusual()
                .filter(|_| !book.is_podcast()),
            library: None,
            authors: names(Facet::Authors),
            contributors: non_empty(book.contributors().map(String::from)),
            narrators: names(Facet::Narrators),
            series: non_empty(book.places().map(|(name, sequence)| SeriesPlace {
                name: name.to_owned(),
                sequence: sequence.map(String::from),
            })),
            genres: names(Facet::Genres),
            tags: names(Facet::Tags),
            published_year: book.year(),
            duration_seconds: book.duration().map(Decimal::seconds),
            num_episodes: book.tracks().filter(|_| book.is_podcast()),
            episode: None,
            collapsed_series: None,
        }
    }
}

/// An item from the index, with the user's progress.
#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ListedBook {
    #[serde(flatten)]
    pub summary: ItemSummary,
    pub progress: Option<ProgressSummary>,
    pub finished_at: Option<Iso>,
    pub finished_in_another_edition: Option<bool>,
    pub added_at: Option<Iso>,
}

impl ListedBook {
    pub(crate) fn new(book: Book, progress: &ProgressIndex) -> Self {
        let progress = progress.get(book.id());
        Self {
            summary: ItemSummary::of_indexed(book),
            progress: progress.map(|progress| ProgressSummary::new(progress, book.duration())),
            finished_at: progress.and_then(|progress| progress.finished_at.map(Iso)),
            finished_in_another_edition: None,
            added_at: None,
        }
    }

    /// Names the book's library, if `names` has it.
    pub(crate) fn in_library(mut self, library: &Id, names: &HashMap<Id, String>) -> Self {
        self.summary = self.summary.in_library(library, names);
        self
    }
}

pub(crate) async fn summaries(
    cx: &Context,
    items: Vec<Detailed<impl Borrow<Item>>>,
) -> Result<Vec<Detailed<ItemSummary>>> {
    let compact = items.iter().filter_map(Detailed::compact);
    let names = KnownNames::for_items(&cx.abs, compact.map(Borrow::borrow)).await?;
    let summary =
        |item: Detailed<_>| item.map(|item| ItemSummary::new(Borrow::borrow(&item), &names));
    Ok(items.into_iter().map(summary).collect())
}
