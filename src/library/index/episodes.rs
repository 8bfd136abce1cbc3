//! A podcast library's episodes. No route lists them all, so they are read with their shows, a few
//! shows at a time. A table is named after the state of its shows: a new episode renames it.

use std::collections::HashSet;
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
use crate::strings::{digest, plain_text};

const COLUMNS: usize = Column::Words as usize + 1;
/// A table of notes has each episode's id, and the words of its title, subtitle and show notes.
const NOTES_COLUMNS: usize = 2;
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

    /// Tables of notes are built only for a `search`, which gets them one at a time.
    async fn read_episodes(
        &self,
        indexer: &Indexer<'_>,
        is_wanted: &dyn Fn(&str) -> bool,
        mut search: Option<&mut dyn FnMut(&Table)>,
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
            let notes_name = format!("{name}-notes");
            let mut known = self.cache.get(&name, COLUMNS, Keep::InMemory).await;
            let mut notes = match search {
                Some(_) => {
                    self.cache
                        .get(&notes_name, NOTES_COLUMNS, Keep::InStore)
                        .await
                }
                None => None,
            };
            let lacks_notes = search.is_some() && notes.is_none();
            let must_read = known.is_none() || lacks_notes;
            if must_read && indexer.is_spent(self.cache.has_store.get()) {
                return Err(unfinished(progress));
            }
            progress.done = progress.done.saturating_add(count(shows));
            if must_read {
                let cached = |table| Cached {
                    read_at: indexer.ports.clock.now(),
                    expires: indexer.ports.clock.after(time_to_live),
                    table,
                };
                let episodes = shows.iter().map(|show| indexer.abs.all_episodes(&show.id));
                let episodes = try_join_all(episodes).await?;
                let fields = known.is_none().then(|| table(shows, &episodes));
                let words = Some(episodes).filter(|_| lacks_notes).map(notes_table);
                indexer.advance(count(shows), progress);
                if let Some(fields) = fields {
                    known = Some(self.cache.put(&name, cached(fields), Keep::InMemory).await);
                }
                if let Some(words) = words {
                    notes = Some(
                        self.cache
                            .put(&notes_name, cached(words), Keep::InStore)
                            .await,
                    );
                }
            }
            if let (Some(search), Some(notes)) = (&mut search, notes) {
                search(&notes.table);
            }
            tables.extend(known);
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

fn table(shows: &[Item], episodes: &[Vec<Episode>]) -> Table {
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

/// Consumes the episodes, so that the notes are freed as the table grows.
fn notes_table(episodes: Vec<Vec<Episode>>) -> Table {
    let mut writer = Writer::default();
    for episode in episodes.into_iter().flatten() {
        let notes = [episode.subtitle, episode.description]
            .into_iter()
            .flatten();
        let texts = episode
            .title
            .into_iter()
            .chain(notes.map(|html| plain_text(&html)));
        writer
            .text(&episode.id)
            .text(&words(&Vec::from_iter(texts).join(" ")));
    }
    writer.finish(NOTES_COLUMNS)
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
