//! The tables of a few shows' episodes. They are named after the state of their shows, so a new
//! episode shows at once. Any other edit shows when the shows' fingerprints are next checked.

use std::rc::Rc;
use std::time::Duration;

use futures_util::future::try_join_all;
use jiff::Timestamp;
use serde_json::json;

use super::cache::{Cache, Cached, Keep, RETENTION};
use super::episode::{COLUMNS, NOTES_COLUMNS, notes_table, table};
use super::indexer::{IndexProgress, Indexer, is_recent, unfinished};
use super::lock::Lock;
use super::table::Writer;
use crate::abs::Fingerprinted;
use crate::abs::records::{Episode, Item};
use crate::error::Result;
use crate::strings::digest;

pub(super) struct Batch<'a> {
    pub indexer: &'a Indexer<'a>,
    pub cache: &'a Cache,
    /// The name of the table of fingerprints, and the start of the other tables' names.
    pub name: &'a str,
    pub shows: &'a [Item],
    pub max_age: Duration,
    pub needs_notes: bool,
}

pub(super) struct Tables {
    /// This has a row for each show, and was read when the shows were last checked.
    pub fingerprints: Rc<Cached>,
    pub fields: Rc<Cached>,
    pub notes: Option<Rc<Cached>>,
}

pub(super) fn batch_name(prefix: &str, shows: &[Item]) -> String {
    let state = |show: &Item| json!([show.id, show.media.num_episodes, show.updated_at, show.size]);
    let states = json!(Vec::from_iter(shows.iter().map(state))).to_string();
    format!("{prefix}-{}", &digest(&[&states])[..32])
}

impl Batch<'_> {
    /// Returns current tables. `before` is how far the call has got without them.
    pub(super) async fn tables(&self, before: IndexProgress) -> Result<Tables> {
        let lock = Lock::named(self.cache, self.name);
        loop {
            if let Some(tables) = self.load().await.filter(|tables| self.is_current(tables)) {
                return Ok(tables);
            }
            if self.indexer.is_spent(self.cache.has_store.get()) {
                return Err(unfinished(before));
            }
            match lock.try_with(self.update(before)).await {
                Some(outcome) => return outcome,
                None if self.indexer.may_wait(self.cache) => lock.wait().await,
                None => return Err(unfinished(before)),
            }
        }
    }

    fn is_current(&self, tables: &Tables) -> bool {
        let clock = &*self.indexer.ports.clock;
        is_recent(clock, tables.fingerprints.read_at, self.max_age)
    }

    async fn load(&self) -> Option<Tables> {
        let fingerprints = self.cache.get(self.name, 1, Keep::InMemory).await?;
        let (name, notes_name) = self.table_names(&fingerprints);
        let fields = self.cache.get(&name, COLUMNS, Keep::InMemory).await?;
        let notes = self.cache.get(&notes_name, NOTES_COLUMNS, Keep::InStore);
        let notes = match self.needs_notes {
            true => Some(notes.await?),
            false => None,
        };
        Some(Tables {
            fingerprints,
            fields,
            notes,
        })
    }

    fn table_names(&self, fingerprints: &Cached) -> (String, String) {
        let version = digest(&[fingerprints.table.text()]);
        let name = format!("{}-{}", self.name, &version[..16]);
        (name.clone(), name + "-notes")
    }

    async fn update(&self, before: IndexProgress) -> Result<Tables> {
        // Another instance may have checked these shows since this one did.
        self.cache.reload(self.name, 1).await;
        let started = self.indexer.ports.clock.now();
        let known = match self.load().await {
            Some(tables) if self.is_current(&tables) => return Ok(tables),
            known => known,
        };
        let abs = self.indexer.abs;
        let rows = known
            .iter()
            .flat_map(|known| known.fingerprints.table.rows());
        let old = Vec::from_iter(rows.map(|row| row.text(0)));
        let shows = self.shows.iter().enumerate();
        let changed =
            shows.map(|(at, show)| abs.episodes_if_changed(&show.id, old.get(at).copied()));
        let changed = try_join_all(changed).await?;
        let checked = self.fingerprints(old.into_iter(), started);
        if let Some(mut known) = known.filter(|_| changed.iter().all(Option::is_none)) {
            known.fingerprints = self.put(self.name, checked).await;
            return Ok(known);
        }
        // The tables cannot be patched, so the other shows of a changed one are read too.
        let all = changed
            .into_iter()
            .zip(self.shows)
            .map(async |(changed, show)| match changed {
                None => abs.episodes_if_changed(&show.id, None).await,
                changed => Ok(changed),
            });
        let all = try_join_all(all)
            .await?
            .into_iter()
            .map(Option::unwrap_or_default);
        let tables = self.store(all.collect(), started).await;
        let read = tables.fields.table.rows().count();
        let done = before.done.saturating_add(read);
        self.indexer.advance(read, IndexProgress { done, ..before });
        Ok(tables)
    }

    /// The notes are stored even if this call needs none, since they would cost another download.
    async fn store(&self, read: Vec<Fingerprinted<Vec<Episode>>>, started: Timestamp) -> Tables {
        let fingerprints = self.fingerprints(read.iter().map(|show| &*show.fingerprint), started);
        let episodes = Vec::from_iter(read.into_iter().map(|show| show.record));
        let (name, notes_name) = self.table_names(&fingerprints);
        let cached = |table| Cached {
            table,
            read_at: started,
            expires: self.indexer.ports.clock.after(RETENTION),
        };
        let fields = self.put(&name, cached(table(self.shows, &episodes))).await;
        let notes = cached(notes_table(episodes));
        let notes = self.cache.put(&notes_name, notes, Keep::InStore).await;
        Tables {
            fingerprints: self.put(self.name, fingerprints).await,
            fields,
            notes: self.needs_notes.then_some(notes),
        }
    }

    fn fingerprints<'a>(&self, each: impl Iterator<Item = &'a str>, read_at: Timestamp) -> Cached {
        let mut writer = Writer::default();
        for fingerprint in each {
            writer.text(fingerprint);
        }
        Cached {
            table: writer.finish(1),
            read_at,
            expires: self.indexer.ports.clock.after(RETENTION),
        }
    }

    async fn put(&self, name: &str, cached: Cached) -> Rc<Cached> {
        self.cache.put(name, cached, Keep::InMemory).await
    }
}
