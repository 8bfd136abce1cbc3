//! Keeps tables between calls, in this instance's memory, and in the store if there is one.
//! All of it can be read again from Audiobookshelf, so no failure here fails a call.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use jiff::Timestamp;
use serde_json::json;

use super::book::COLUMNS;
use super::table::Table;
use crate::abs::Client;
use crate::abs::records::User;
use crate::ports::{Key, MAX_VALUE_BYTES, Ports, StoreError};
use crate::strings::digest;

/// The layout is part of every key, so that a release never reads tables of another layout.
const LAYOUT: u32 = 3;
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
    /// The tables of one server, user and set of permissions.
    pub fn of(abs: &Client, ports: &Ports, user: &User) -> Self {
        let view = json!([LAYOUT, COLUMNS, user.permissions.0, user.item_tags_selected]);
        let scope = digest(&[abs.upstream().url.as_str(), &user.id, &view.to_string()]);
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
        Key::new(&self.partition, name)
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

    /// Stores a table. Two tables under one name must differ in nothing but their age.
    pub async fn put(&self, name: &str, cached: Cached, keep: Keep) -> Rc<Cached> {
        let is_stored = self.checked(self.save(name, &cached).await).is_some();
        let cached = Rc::new(cached);
        if keep == Keep::InMemory || !is_stored {
            self.remember(name, cached.clone(), is_stored);
        }
        cached
    }

    /// Frees the memory. The stored copy expires, since another call may still be reading it.
    pub fn release(&self, name: &str) {
        MEMORY.with_borrow_mut(|memory| memory.remove(&self.key(name)));
    }

    /// Records whether the store worked, and logs its first failure.
    pub fn checked<T>(&self, outcome: Result<T, StoreError>) -> Option<T> {
        if let Err(error @ (StoreError::Failed(_) | StoreError::NewerFormat(_))) = &outcome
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

    /// Writes the table's text and a trailer line, split into values of which only the last is short.
    async fn save(&self, name: &str, cached: &Cached) -> Result<(), StoreError> {
        let text = cached.table.text();
        let trailer = json!([text.len(), cached.read_at, cached.expires]);
        let bytes = format!("{text}\n{trailer}").into_bytes();
        for part in 0..=bytes.len() / MAX_VALUE_BYTES {
            let rest = &bytes[part * MAX_VALUE_BYTES..];
            let value = &rest[..rest.len().min(MAX_VALUE_BYTES)];
            let key = self.key(&format!("{name}-{part}"));
            let expires = Some(cached.expires);
            self.ports.store.insert(&key, value, expires).await?;
        }
        Ok(())
    }

    async fn load(&self, name: &str, columns: usize) -> Option<Cached> {
        let part = async |part: usize| {
            let key = self.key(&format!("{name}-{part}"));
            Some(self.checked(self.ports.store.get(&key).await)??.value)
        };
        let (mut bytes, mut parts) = (part(0).await?, 1);
        while bytes.len() == parts * MAX_VALUE_BYTES {
            bytes.extend(part(parts).await?);
            parts += 1;
        }
        let mut text = String::from_utf8(bytes).ok()?;
        let (table, trailer) = text.rsplit_once('\n')?;
        let (length, read_at, expires): (usize, _, _) = serde_json::from_str(trailer).ok()?;
        if length != table.len() {
            return None;
        }
        text.truncate(length);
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
