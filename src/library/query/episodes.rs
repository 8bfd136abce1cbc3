//! Filters and sorts podcast episodes.

use jiff::Timestamp;
use jiff::civil::{Date, Time};
use jiff::tz::TimeZone;
use schemars::JsonSchema;
use serde::Deserialize;

use super::filter::{Bounds, ListeningStatus};
use super::order::{SortKey, first};
use crate::abs::records::ProgressIndex;
use crate::library::index::IndexedEpisode;
use crate::library::search::Terms;

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum EpisodeSort {
    Newest,
    Oldest,
    Shortest,
    Longest,
}

/// The conditions that an episode must meet, and the order of those that do.
pub struct EpisodeQuery {
    pub text: Option<Terms>,
    pub status: Option<ListeningStatus>,
    pub seconds: Bounds<f64>,
    pub published: Bounds<Date>,
    pub sort: Option<EpisodeSort>,
}

impl EpisodeQuery {
    /// Returns true if the episode meets every condition but `text`, which the index applies.
    pub fn matches(
        &self,
        episode: IndexedEpisode,
        progress: &ProgressIndex,
        zone: &TimeZone,
    ) -> bool {
        self.status
            .is_none_or(|status| status.fits(progress.get(episode.id())))
            && self.seconds.holds(|| episode.duration())
            && self
                .published
                .holds(|| Some(publication_day(episode.published_at()?, zone)))
    }

    /// Returns the first `count` of `episodes` in the query's order. The default is newest first,
    /// with the episodes that have `text` in their title before those that have it in their notes.
    pub fn first<'a>(
        &self,
        episodes: &[IndexedEpisode<'a>],
        count: usize,
    ) -> Vec<IndexedEpisode<'a>> {
        first(episodes, count, |episode| {
            let by_length = matches!(
                self.sort,
                Some(EpisodeSort::Shortest | EpisodeSort::Longest)
            );
            let seconds = episode
                .duration()
                .filter(|_| by_length)
                .map(|seconds| seconds as u64);
            let terms = self.text.as_ref().filter(|_| self.sort.is_none());
            (
                terms.is_some_and(|terms| !terms.are_in(episode.title_words())),
                SortKey::new(seconds, self.sort == Some(EpisodeSort::Longest)),
                SortKey::new(
                    episode.published_at(),
                    self.sort != Some(EpisodeSort::Oldest),
                ),
            )
        })
    }
}

/// Returns the day of publication. An episode that is dated by day only is stored as midnight UTC,
/// and keeps that day in every zone.
pub fn publication_day(moment: Timestamp, zone: &TimeZone) -> Date {
    match TimeZone::UTC.to_datetime(moment) {
        utc if utc.time() == Time::midnight() => utc.date(),
        _ => zone.to_datetime(moment).date(),
    }
}
