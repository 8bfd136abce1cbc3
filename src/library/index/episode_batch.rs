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
use crate::abs::records::Item;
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
        match self.load().await {
            Some(tables) if self.is_current(&tables) => return Ok(tables),
            Some(mut tables) if self.is_unchanged(&tables).await? => {
                let known = tables.fingerprints.table.rows().map(|row| row.text(0));
                tables.fingerprints = self.put(self.name, self.fingerprints(known, started)).await;
                return Ok(tables);
            }
            _ => {}
        }
        let tables = self.read(started).await?;
        let read = tables.fields.table.rows().count();
        let done = before.done.saturating_add(read);
        self.indexer.advance(read, IndexProgress { done, ..before });
        Ok(tables)
    }

    async fn is_unchanged(&self, tables: &Tables) -> Result<bool> {
        let known = tables.fingerprints.table.rows().map(|row| row.text(0));
        let is_same = self.shows.iter().zip(known).map(async |(show, known)| {
            let fingerprint = self.indexer.abs.podcast_fingerprint(&show.id, known);
            fingerprint.await.map(|fingerprint| fingerprint == known)
        });
        Ok(!try_join_all(is_same).await?.contains(&false))
    }

    async fn read(&self, started: Timestamp) -> Result<Tables> {
        let (abs, clock) = (self.indexer.abs, &self.indexer.ports.clock);
        let shows = self.shows.iter();
        let read = try_join_all(shows.map(|show| abs.fingerprinted_episodes(&show.id))).await?;
        let fingerprints = self.fingerprints(read.iter().map(|show| &*show.fingerprint), started);
        let episodes = Vec::from_iter(read.into_iter().map(|show| show.record));
        let (name, notes_name) = self.table_names(&fingerprints);
        let cached = |table| Cached {
            table,
            read_at: started,
            expires: clock.after(RETENTION),
        };
        let fields = self.put(&name, cached(table(self.shows, &episodes))).await;
        let notes = match Some(episodes).filter(|_| self.needs_notes).map(notes_table) {
            Some(notes) => Some(
                self.cache
                    .put(&notes_name, cached(notes), Keep::InStore)
                    .await,
            ),
            None => None,
        };
        Ok(Tables {
            fingerprints: self.put(self.name, fingerprints).await,
            fields,
            notes,
        })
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
