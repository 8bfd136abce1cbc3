//! Keeps tables between calls, in this instance's memory, and in the store if there is one.
//! All of it can be read again from Audiobookshelf, so no failure here fails a call.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Duration;

use futures_util::{StreamExt, stream};
use jiff::Timestamp;
use serde_json::json;

use super::book::COLUMNS;
use super::table::Table;
use crate::abs::records::User;
use crate::abs::{Client, PARALLEL_REQUESTS};
use crate::ports::{Key, Ports, StoreError};
use crate::strings::digest;

/// A stored part of an index is kept for this long, and is checked for changes in the meantime.
pub(super) const RETENTION: Duration = Duration::from_secs(30 * 24 * 60 * 60);
const MB: usize = 1024 * 1024;
/// For tables that the store has too.
const MAX_COPIES_IN_MEMORY: usize = 32 * MB;
const MAX_ORIGINALS_IN_MEMORY: usize = 192 * MB;

pub struct Cached {
    pub table: Table,
    pub read_at: Timestamp,
    pub expires: Timestamp,
}

/// Says whether a stored table is also kept in this instance's memory.
#[derive(Clone, Copy, PartialEq)]
pub enum Keep {
    InMemory,
    InStore,
}

struct MemoryEntry {
    cached: Rc<Cached>,
    is_stored: bool,
    last_used: Timestamp,
}

thread_local! {
    static MEMORY: RefCell<BTreeMap<Key, MemoryEntry>> = RefCell::default();
}

/// The tables of one partition of the store.
pub struct Cache {
    pub ports: Ports,
    partition: String,
    /// True if the last use of the store worked.
    pub has_store: Cell<bool>,
}

impl Cache {
    /// The tables of all the users of one server who are allowed the same items. The caller checks
    /// that this user may open the library. Another release may fill the tables differently.
    pub fn of(abs: &Client, ports: &Ports, user: &User) -> Self {
        let release = format!("{} {COLUMNS}", env!("CARGO_PKG_VERSION"));
        let scope = digest(&[&release, abs.upstream().url.as_str(), &user.access_rule()]);
        Self::in_partition(ports, format!("index-{scope}"))
    }

    /// The tables of `partition`. The caller checks who may read them.
    pub fn in_partition(ports: &Ports, partition: String) -> Self {
        Self {
            ports: ports.clone(),
            partition,
            has_store: Cell::new(true),
        }
    }

    pub fn key(&self, name: &str) -> Key {
        Key::in_cache(&self.partition, name)
    }

    pub async fn get(&self, name: &str, columns: usize, keep: Keep) -> Option<Rc<Cached>> {
        let now = self.ports.clock.now();
        let entry = MEMORY.with_borrow_mut(|memory| {
            let entry = memory.get_mut(&self.key(name))?;
            entry.last_used = now;
            (now < entry.cached.expires).then(|| entry.cached.clone())
        });
        if entry.is_some() {
            return entry;
        }
        let cached = Rc::new(self.load(name, columns).await?);
        if keep == Keep::InMemory {
            self.remember(name, cached.clone(), true);
        }
        Some(cached)
    }

    /// Replaces this instance's copy of a table with the stored one, if there is one.
    pub(super) async fn reload(&self, name: &str, columns: usize) {
        if let Some(cached) = self.load(name, columns).await {
            self.remember(name, Rc::new(cached), true);
        }
    }

    /// Stores a table. Other instances keep an earlier table of this name for as long as it is in
    /// their memory.
    pub async fn put(&self, name: &str, cached: Cached, keep: Keep) -> Rc<Cached> {
        let is_stored = self.checked(self.save(name, &cached).await).is_some();
        let cached = Rc::new(cached);
        if keep == Keep::InMemory || !is_stored {
            self.remember(name, cached.clone(), is_stored);
        }
        cached
    }

    /// Removes the tables whose names start with `prefix`, but with none of the names in `used`.
    pub(super) async fn remove_unused(&self, prefix: &str, used: &[String]) {
        let is_unused = |key: &Key| {
            key.name.starts_with(prefix) && !used.iter().any(|name| key.name.starts_with(name))
        };
        let (store, partition) = (&self.ports.store, self.key(prefix).partition);
        MEMORY.with_borrow_mut(|memory| {
            memory.retain(|key, _| key.partition != partition || !is_unused(key));
        });
        let keys = store.keys(&partition, prefix).await.unwrap_or_default();
        let remove = async |key: Key| drop(store.take(&key).await);
        let unused = stream::iter(keys.into_iter().filter(is_unused));
        unused.for_each_concurrent(PARALLEL_REQUESTS, &remove).await;
    }

    /// Frees the memory. The stored copy stays, since another call may still be reading it.
    pub fn release(&self, name: &str) {
        MEMORY.with_borrow_mut(|memory| memory.remove(&self.key(name)));
    }

    /// Records whether the store worked, and logs its first failure.
    pub fn checked<T>(&self, outcome: Result<T, StoreError>) -> Option<T> {
        if let Err(error @ StoreError::Failed(_)) = &outcome
            && self.has_store.get()
        {
            let line = json!({"event": "index_not_stored", "error": error.to_string()});
            self.ports.log.line(&line.to_string());
        }
        self.has_store.set(outcome.is_ok());
        outcome.ok()
    }

    fn remember(&self, name: &str, cached: Rc<Cached>, is_stored: bool) {
        let now = self.ports.clock.now();
        // A Worker has 128 MB for all its requests.
        let memory_bytes = self.ports.limits.memory_bytes;
        let limit =
            if is_stored || memory_bytes.is_some_and(|bytes| bytes < MAX_ORIGINALS_IN_MEMORY) {
                MAX_COPIES_IN_MEMORY
            } else {
                MAX_ORIGINALS_IN_MEMORY
            };
        MEMORY.with_borrow_mut(|memory| {
            memory.retain(|_, entry| now < entry.cached.expires);
            loop {
                let same_kind = memory
                    .iter()
                    .filter(|(_, entry)| entry.is_stored == is_stored);
                let sizes = same_kind
                    .clone()
                    .map(|(_, entry)| entry.cached.table.bytes_in_memory());
                match same_kind.min_by_key(|(_, entry)| entry.last_used) {
                    Some((key, _)) if sizes.sum::<usize>() > limit => memory.remove(&key.clone()),
                    _ => break,
                };
            }
            let entry = MemoryEntry {
                cached,
                is_stored,
                last_used: now,
            };
            memory.insert(self.key(name), entry);
        });
    }

    /// Writes the table's text and a last line with its times.
    async fn save(&self, name: &str, cached: &Cached) -> Result<(), StoreError> {
        let times = json!([cached.read_at, cached.expires]);
        let bytes = format!("{}\n{times}", cached.table.text()).into_bytes();
        let store = &self.ports.store;
        store
            .put_cached(&self.key(name), bytes, cached.expires)
            .await
    }

    async fn load(&self, name: &str, columns: usize) -> Option<Cached> {
        let bytes = self.checked(self.ports.store.get_cached(&self.key(name)).await)??;
        let mut text = String::from_utf8(bytes).ok()?;
        let (table, times) = text.rsplit_once('\n')?;
        let (read_at, expires) = serde_json::from_str(times).ok()?;
        text.truncate(table.len());
        Some(Cached {
            table: Table::parse(text, columns)?,
            read_at,
            expires,
        })
    }
}

#[cfg(test)]
pub(super) fn forget_memory() {
    MEMORY.take();
}
