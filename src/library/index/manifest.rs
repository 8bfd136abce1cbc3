//! Which pages of a library have been read, and when each was last found to be unchanged.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::cache::{Cache, RETENTION};
use super::indexer::{ITEMS_PER_PAGE, IndexProgress, is_recent};
use crate::abs::{Id, PageFingerprint};
use crate::ports::{Clock, Key};
use crate::strings::digest;

/// A library's kind, item count and newest item. Adding or removing an item changes it.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Head {
    pub is_podcasts: bool,
    /// The number of items that the user can see. Hiding or revealing one changes it too.
    pub total: usize,
    pub newest: Option<Id>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct StoredPage {
    /// The name of the page's table, which is never written again.
    pub name: String,
    pub fingerprint: PageFingerprint,
    /// This is `None` if the page may have changed, and must be checked before it is used.
    pub checked_at: Option<Timestamp>,
    /// If true, the next check reads the page again even if it has not changed.
    pub must_be_read: bool,
    pub is_last: bool,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Manifest {
    pub head: Head,
    /// The pages, oldest items first.
    pub pages: Vec<StoredPage>,
    /// The fingerprint of a restricted user's authors, taken before the pages were checked.
    pub authors: Option<String>,
}

thread_local! {
    static MEMORY: RefCell<BTreeMap<Key, Manifest>> = RefCell::default();
}

/// Returns the start of the names of a library's entries of one `kind`.
pub(super) fn prefix(kind: &str, library: &Id) -> String {
    format!("{kind}-{}", &digest(&[library])[..16])
}

/// Returns the name of the table with all the words of a page.
pub(super) fn words_of(page: &str) -> String {
    format!("{page}-words")
}

fn key(cache: &Cache, library: &Id) -> Key {
    cache.key(&prefix("manifest", library))
}

impl Manifest {
    /// Loads the latest manifest, which is empty if there is none. The store is asked only if the
    /// one in memory is not `usable`.
    pub(super) async fn load(cache: &Cache, library: &Id, usable: impl Fn(&Self) -> bool) -> Self {
        let key = key(cache, library);
        let in_memory = || MEMORY.with_borrow(|memory| memory.get(&key).cloned());
        if let Some(manifest) = in_memory().filter(usable) {
            return manifest;
        }
        let stored = cache.checked(cache.ports.store.get_cached(&key).await);
        let stored = stored.and_then(|bytes| serde_json::from_slice::<Self>(&bytes?).ok());
        let stored = stored.inspect(|stored| stored.remember(cache, key.clone()));
        stored.or_else(in_memory).unwrap_or_default()
    }

    /// Saves the manifest. If two calls save at once, either may win: each names only stored pages.
    pub(super) async fn save(&self, cache: &Cache, library: &Id) {
        let (key, ports) = (key(cache, library), &cache.ports);
        self.remember(cache, key.clone());
        let bytes = serde_json::to_vec(self).unwrap_or_default();
        let expires = ports.clock.after(RETENTION);
        cache.checked(ports.store.put_cached(&key, bytes, expires).await);
    }

    /// Returns the number of the first page that is missing, or was not checked within `max_age`.
    pub(super) fn first_due(
        &self,
        clock: &(dyn Clock + 'static),
        max_age: Duration,
    ) -> Option<usize> {
        let is_due = |page: &StoredPage| {
            !page
                .checked_at
                .is_some_and(|checked_at| is_recent(clock, checked_at, max_age))
        };
        let is_complete = self.pages.last().is_some_and(|page| page.is_last);
        let missing = (!is_complete).then_some(self.pages.len());
        self.pages.iter().position(is_due).or(missing)
    }

    /// Makes every page from number `first` on due for a check.
    pub(super) fn expire_from(&mut self, first: usize) {
        for page in self.pages.iter_mut().skip(first) {
            page.checked_at = None;
        }
    }

    /// Makes a page whose table is gone due to be read again.
    pub(super) fn mark_lost(&mut self, name: &str) {
        for page in self.pages.iter_mut().filter(|page| page.name == name) {
            (page.checked_at, page.must_be_read) = (None, true);
        }
    }

    pub(super) fn page_names(&self) -> Vec<String> {
        self.pages.iter().map(|page| page.name.clone()).collect()
    }

    pub(super) fn progress(&self, pages_done: usize) -> IndexProgress {
        let total = self.head.total;
        IndexProgress {
            done: pages_done.saturating_mul(ITEMS_PER_PAGE).min(total),
            total,
            noun: "items",
        }
    }

    fn remember(&self, cache: &Cache, key: Key) {
        let old = MEMORY.with_borrow_mut(|memory| memory.insert(key, self.clone()));
        for (number, page) in old.iter().flat_map(|old| old.pages.iter().enumerate()) {
            if self
                .pages
                .get(number)
                .is_none_or(|new| new.name != page.name)
            {
                cache.release(&page.name);
                cache.release(&words_of(&page.name));
            }
        }
    }
}

#[cfg(test)]
pub(super) fn forget_memory() {
    MEMORY.take();
}
