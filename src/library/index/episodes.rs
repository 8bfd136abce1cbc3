//! A podcast library's episodes. No route lists them all, so they are read with their shows, a few
//! shows at a time.

use std::collections::HashSet;
use std::rc::Rc;

use futures_util::future::try_join_all;
use jiff::Timestamp;

use super::cache::Cached;
use super::catalog::Catalog;
use super::episode::IndexedEpisode;
use super::episode_batch::{Batch, batch_name};
use super::indexer::{IndexProgress, Indexer};
use super::manifest::prefix;
use super::table::Table;
use crate::abs::PARALLEL_REQUESTS;
use crate::abs::records::Item;
use crate::error::Result;

/// The shows of one table are read together. A longer show is read alone, so that Audiobookshelf
/// has time for its other clients.
const EPISODES_PER_TABLE: usize = 1000;
const SHOWS_PER_TABLE: usize = PARALLEL_REQUESTS;

#[derive(Default)]
pub struct Episodes {
    tables: Vec<Rc<Cached>>,
    /// Edits made after this moment may be missing.
    pub indexed_at: Option<Timestamp>,
}

impl Episodes {
    pub fn iter(&self) -> impl Iterator<Item = IndexedEpisode<'_>> {
        let rows = self.tables.iter().flat_map(|cached| cached.table.rows());
        rows.map(IndexedEpisode)
    }
}

impl Catalog {
    /// Returns the episodes of the shows whose id `is_wanted`, and perhaps those of other shows.
    pub async fn episodes(
        &self,
        indexer: &Indexer<'_>,
        is_wanted: impl Fn(&str) -> bool,
    ) -> Result<Episodes> {
        self.read_episodes(indexer, &is_wanted, None).await
    }

    /// Works like [`Self::episodes`], and also returns the ids of the episodes whose words, those
    /// of the show notes included, pass `test`.
    pub async fn episodes_whose_words(
        &self,
        indexer: &Indexer<'_>,
        is_wanted: impl Fn(&str) -> bool,
        test: impl Fn(&str) -> bool,
    ) -> Result<(Episodes, HashSet<String>)> {
        let mut ids = HashSet::new();
        let mut search = |notes: &Table| {
            let passing = notes.rows().filter(|row| test(row.text(1)));
            ids.extend(passing.map(|row| row.text(0).to_owned()));
        };
        let episodes = self
            .read_episodes(indexer, &is_wanted, Some(&mut search))
            .await?;
        Ok((episodes, ids))
    }

    /// Tables of notes are loaded only for a `search`, which gets them one at a time.
    async fn read_episodes(
        &self,
        indexer: &Indexer<'_>,
        is_wanted: &dyn Fn(&str) -> bool,
        mut search: Option<&mut dyn FnMut(&Table)>,
    ) -> Result<Episodes> {
        let libraries = self.indexes.iter().filter(|index| index.is_podcasts);
        let libraries = Vec::from_iter(libraries.map(|index| &index.library));
        let lists = try_join_all(libraries.iter().map(|id| indexer.list::<Item>(id))).await?;
        let is_needed = |shows: &[Item]| shows.iter().any(|show| is_wanted(&show.id));
        let needed = lists.iter().flat_map(|shows| batches(shows));
        let mut progress = IndexProgress {
            done: 0,
            total: count(needed.filter(|shows| is_needed(shows)).flatten()),
            noun: "episodes",
        };
        let mut episodes = Episodes::default();
        for (library, all) in libraries.into_iter().zip(&lists) {
            let (start, batches, total) = (prefix("episodes", library), batches(all), count(all));
            let names = Vec::from_iter(batches.iter().map(|shows| batch_name(&start, shows)));
            let read_before = indexer.newly_read();
            for (shows, name) in batches.into_iter().zip(&names) {
                if !is_needed(shows) {
                    continue;
                }
                let batch = Batch {
                    indexer,
                    cache: &self.cache,
                    name,
                    shows,
                    max_age: indexer.max_age(total),
                    needs_notes: search.is_some(),
                };
                let tables = batch.tables(progress).await?;
                progress.done = progress.done.saturating_add(count(shows));
                if let (Some(search), Some(notes)) = (&mut search, tables.notes) {
                    search(&notes.table);
                }
                let checked_at = tables.fingerprints.read_at;
                indexer.plan_check(library, shows, total, checked_at);
                episodes.indexed_at = episodes.indexed_at.into_iter().chain([checked_at]).min();
                episodes.tables.push(tables.fields);
            }
            if indexer.newly_read() > read_before {
                self.cache.remove_unused(&start, &names).await;
            }
        }
        Ok(episodes)
    }
}

fn count<'a>(shows: impl IntoIterator<Item = &'a Item>) -> usize {
    let counts = shows.into_iter().filter_map(|show| show.media.num_episodes);
    counts
        .fold(0, u64::saturating_add)
        .try_into()
        .unwrap_or(usize::MAX)
}

fn batches(mut shows: &[Item]) -> Vec<&[Item]> {
    let mut batches = Vec::new();
    while !shows.is_empty() {
        let sizes = 2..=shows.len().min(SHOWS_PER_TABLE);
        let fitting = sizes.take_while(|size| count(&shows[..*size]) <= EPISODES_PER_TABLE);
        let (batch, rest) = shows.split_at(fitting.last().unwrap_or(1));
        batches.push(batch);
        shows = rest;
    }
    batches
}
