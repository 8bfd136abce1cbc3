//! Recent episodes from the index, for pages so deep that Audiobookshelf's own list would stall it.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use crate::abs::lenient::Sourced;
use crate::abs::records::{Episode, ProgressIndex};
use crate::abs::{Client, Id};
use crate::error::Result;
use crate::library::index::{Episodes, IndexedEpisode};

/// Returns the episodes that the user has not finished, newest first.
pub fn recent_episodes<'a>(
    episodes: &'a Episodes,
    progress: &ProgressIndex,
) -> Vec<IndexedEpisode<'a>> {
    let is_finished = |id| progress.get(id).is_some_and(|record| record.is_finished);
    let mut recent = Vec::from_iter(episodes.iter().filter(|episode| !is_finished(episode.id())));
    recent.sort_by_cached_key(|episode| Reverse(episode.published_at()));
    recent
}

/// Reads Audiobookshelf's own records of `episodes`, in no order.
pub async fn live_episodes(
    abs: &Client,
    episodes: &[IndexedEpisode<'_>],
) -> Result<Vec<Sourced<Episode>>> {
    let id = |text| Id::parse(text).unwrap_or_default();
    let ids = Vec::from_iter(
        episodes
            .iter()
            .map(|episode| (id(episode.show()), id(episode.id()))),
    );
    let mut wanted = HashMap::<_, HashSet<_>>::new();
    for (show, episode) in &ids {
        wanted.entry(show).or_default().insert(episode);
    }
    abs.episodes(&wanted).await
}
