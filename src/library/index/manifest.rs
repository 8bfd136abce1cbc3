//! Which pages of a library have been read, and what the library looked like then.

use std::cell::RefCell;
use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::cache::Cache;
use super::indexer::lifetime;
use crate::abs::Id;
use crate::ports::{Key, StoreError};
use crate::storage::Record;
use crate::strings::digest;

/// What one small request tells of a library. Adding or removing an item changes it.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Head {
    /// Of those that the user can see, so hiding or revealing one changes it too.
    pub total: usize,
    pub newest: Option<Id>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Manifest {
    pub head: Head,
    pub started_at: Timestamp,
    pub expires: Timestamp,
    /// The names of the pages' tables, oldest items first.
    pub pages: Vec<String>,
    pub is_complete: bool,
    /// What the lists of a restricted user looked like before the pages were read.
    #[serde(default)]
    pub fingerprints: Vec<String>,
}

impl Record for Manifest {
    const FORMAT: u32 = 1;
}

thread_local! {
    static MEMORY: RefCell<BTreeMap<Key, Manifest>> = RefCell::default();
}

fn key(cache: &Cache, library: &Id) -> Key {
    cache.key(&format!("library-{}", digest(&[library])))
}

impl Manifest {
    /// The latest that has not expired. The store is asked only if memory has none that fits `head`.
    pub async fn load(cache: &Cache, library: &Id, head: &Head) -> Option<Self> {
        let (key, now) = (key(cache, library), cache.ports.clock.now());
        let held = MEMORY.with_borrow(|memory| memory.get(&key).cloned());
        let clock = &cache.ports.clock;
        let is_current = |found: &Self| clock.is_waiting(found.expires, lifetime(found.head.total));
        let held = held.filter(is_current);
        if matches!(&held, Some(held) if held.is_complete && held.head == *head) {
            return held;
        }
        let stored = cache.checked(cache.ports.store.get_record::<Self>(&key).await);
        let stored = stored
            .flatten()
            .map(|stored| stored.record)
            .filter(is_current);
        stored.inspect(|stored| stored.hold(key, now)).or(held)
    }

    /// Of two calls that save at once either may win: each names only pages that it has stored.
    pub async fn save(&self, cache: &Cache, library: &Id) {
        let (key, store) = (key(cache, library), &cache.ports.store);
        self.hold(key.clone(), cache.ports.clock.now());
        let expires = Some(self.expires);
        let write = async || -> Result<_, StoreError> {
            let old = store.get_record::<Self>(&key).await?;
            let revision = old.as_ref().map(|old| &*old.revision);
            store.write_record(&key, revision, self, expires).await
        };
        cache.checked(write().await);
    }

    pub async fn discard(cache: &Cache, library: &Id) {
        let key = key(cache, library);
        if let Some(mut held) = MEMORY.with_borrow_mut(|memory| memory.remove(&key)) {
            held.keep_pages(cache, 0);
        }
        cache.checked(cache.ports.store.remove_record::<Self>(&key).await);
    }

    pub fn keep_pages(&mut self, cache: &Cache, count: usize) {
        for page in self.pages.drain(count.min(self.pages.len())..) {
            cache.release(&page);
            cache.release(&words_of(&page));
        }
        self.is_complete = false;
    }

    fn hold(&self, key: Key, now: Timestamp) {
        MEMORY.with_borrow_mut(|memory| {
            memory.retain(|_, held| now < held.expires);
            memory.insert(key, self.clone());
        });
    }
}

/// The name of the table with all the words of a page.
pub fn words_of(page: &str) -> String {
    format!("{page}-words")
}

#[cfg(test)]
pub fn forget_memory() {
    MEMORY.take();
}
