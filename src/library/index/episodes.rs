//! A podcast library's episodes. No route lists them all, so they are read with their shows, a few
//! shows at a time. A table is named after the state of its shows: a new episode renames it.

use std::rc::Rc;

use futures_util::future::try_join_all;
use jiff::Timestamp;
use serde_json::json;

use super::cache::{Cached, Keep};
use super::catalog::Catalog;
use super::indexer::Indexer;
use super::indexer::{IndexProgress, lifetime, unfinished};
use super::table::{Row, Table, Writer};
use crate::abs::PARALLEL_REQUESTS;
use crate::abs::records::{Episode, Item};
use crate::error::Result;
use crate::library::normalize::words;
use crate::strings::digest;

const COLUMNS: usize = Column::Words as usize + 1;
/// The shows of one table are read together. A longer show is read alone, so that Audiobookshelf
/// has time for its other clients.
const EPISODES_PER_TABLE: usize = 1000;
const SHOWS_PER_TABLE: usize = PARALLEL_REQUESTS;

enum Column {
    Show,
    Id,
    Title,
    Season,
    Number,
    PublishedAt,
    Duration,
    Words,
}

#[derive(Default)]
pub struct Episodes(Vec<Rc<Cached>>);

impl Episodes {
    pub fn iter(&self) -> impl Iterator<Item = IndexedEpisode<'_>> {
        let rows = self.0.iter().flat_map(|cached| cached.table.rows());
        rows.map(IndexedEpisode)
    }

    pub fn indexed_at(&self) -> Option<Timestamp> {
        self.0.iter().map(|cached| cached.read_at).min()
    }
}

impl Catalog {
    /// Returns the episodes of the shows whose id `is_wanted`, and perhaps those of other shows.
    pub async fn episodes(
        &self,
        indexer: &Indexer<'_>,
        is_wanted: impl Fn(&str) -> bool,
    ) -> Result<Episodes> {
        let mut shows = Vec::new();
        for index in self.indexes.iter().filter(|index| index.is_podcasts) {
            shows.extend(indexer.list::<Item>(&index.library).await?);
        }
        let time_to_live = lifetime(count(&shows));
        let mut batches = batches(&shows);
        batches.retain(|shows| shows.iter().any(|show| is_wanted(&show.id)));
        let mut progress = IndexProgress {
            done: 0,
            total: count(batches.iter().copied().flatten()),
            noun: "episodes",
        };
        let mut tables = Vec::new();
        for shows in batches {
            let state =
                |show: &Item| json!([show.id, show.media.num_episodes, show.updated_at, show.size]);
            let states = json!(Vec::from_iter(shows.iter().map(state))).to_string();
            let name = format!("episodes-{}", digest(&[&states]));
            let known = self.cache.get(&name, COLUMNS, Keep::InMemory).await;
            if known.is_none() && indexer.is_spent(self.cache.has_store.get()) {
                return Err(unfinished(progress));
            }
            progress.done = progress.done.saturating_add(count(shows));
            tables.push(match known {
                Some(cached) => cached,
                None => {
                    let episodes = shows.iter().map(|show| indexer.abs.all_episodes(&show.id));
                    let cached = Cached {
                        read_at: indexer.ports.clock.now(),
                        expires: indexer.ports.clock.after(time_to_live),
                        table: table(shows, try_join_all(episodes).await?),
                    };
                    indexer.advance(count(shows), progress);
                    self.cache.put(&name, cached, Keep::InMemory).await
                }
            });
        }
        Ok(Episodes(tables))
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

fn table(shows: &[Item], episodes: Vec<Vec<Episode>>) -> Table {
    let mut writer = Writer::default();
    for (show, episodes) in shows.iter().zip(episodes) {
        for episode in episodes {
            writer
                .text(&show.id)
                .text(&episode.id)
                .optional(episode.title.as_ref())
                .optional(episode.season.as_ref())
                .optional(episode.episode.as_ref())
                .number(episode.published().map(Timestamp::as_millisecond))
                .number(episode.duration())
                .optional(episode.title.as_deref().map(words).as_ref());
        }
    }
    writer.finish(COLUMNS)
}

#[derive(Clone, Copy)]
pub struct IndexedEpisode<'a>(Row<'a>);

impl<'a> IndexedEpisode<'a> {
    /// Returns the library item id of the episode's podcast.
    pub fn show(self) -> &'a str {
        self.0.text(Column::Show as usize)
    }

    pub fn id(self) -> &'a str {
        self.0.text(Column::Id as usize)
    }

    pub fn title(self) -> Option<&'a str> {
        self.0.optional(Column::Title as usize)
    }

    pub fn season(self) -> Option<&'a str> {
        self.0.optional(Column::Season as usize)
    }

    pub fn number(self) -> Option<&'a str> {
        self.0.optional(Column::Number as usize)
    }

    pub fn published_at(self) -> Option<Timestamp> {
        Timestamp::from_millisecond(self.0.number(Column::PublishedAt as usize)?).ok()
    }

    pub fn duration(self) -> Option<f64> {
        self.0.number(Column::Duration as usize)
    }

    pub fn title_words(self) -> &'a str {
        self.0.text(Column::Words as usize)
    }
}
