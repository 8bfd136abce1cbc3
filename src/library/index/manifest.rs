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

/// A library's item count and newest item. Adding or removing an item changes it.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Head {
    /// The number of items that the user can see. Hiding or revealing one changes it too.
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
    /// The fingerprints of a restricted user's lists, taken before the pages were read.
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
    /// Loads the latest unexpired manifest. It asks the store only if memory has none for `head`.
    pub async fn load(cache: &Cache, library: &Id, head: &Head) -> Option<Self> {
        let (key, now) = (key(cache, library), cache.ports.clock.now());
        let in_memory = MEMORY.with_borrow(|memory| memory.get(&key).cloned());
        let clock = &cache.ports.clock;
        let is_current = |found: &Self| clock.is_waiting(found.expires, lifetime(found.head.total));
        let in_memory = in_memory.filter(is_current);
        if matches!(&in_memory, Some(in_memory) if in_memory.is_complete && in_memory.head == *head)
        {
            return in_memory;
        }
        let stored = cache.checked(cache.ports.store.get_record::<Self>(&key).await);
        let stored = stored
            .flatten()
            .map(|stored| stored.record)
            .filter(is_current);
        stored
            .inspect(|stored| stored.remember(key, now))
            .or(in_memory)
    }

    /// Saves the manifest. If two calls save at once, either may win: each names only stored pages.
    pub async fn save(&self, cache: &Cache, library: &Id) {
        let (key, store) = (key(cache, library), &cache.ports.store);
        self.remember(key.clone(), cache.ports.clock.now());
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
        if let Some(mut in_memory) = MEMORY.with_borrow_mut(|memory| memory.remove(&key)) {
            in_memory.keep_pages(cache, 0);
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

    fn remember(&self, key: Key, now: Timestamp) {
        MEMORY.with_borrow_mut(|memory| {
            memory.retain(|_, in_memory| now < in_memory.expires);
            memory.insert(key, self.clone());
        });
    }
}

/// Returns the name of the table with all the words of a page.
pub(super) fn words_of(page: &str) -> String {
    format!("{page}-words")
}

#[cfg(test)]
pub(super) fn forget_memory() {
    MEMORY.take();
}
