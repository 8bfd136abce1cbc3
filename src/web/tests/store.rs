//! A store that tells what was done to it.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use async_trait::async_trait;
use jiff::Timestamp;

use crate::ports::{Entry, Key, Store, StoreError};

pub(super) struct WatchedStore {
    pub inner: Rc<dyn Store>,
    pub operations: Cell<usize>,
    /// Every name and value that was ever written.
    pub written: RefCell<String>,
}

impl WatchedStore {
    fn note(&self, key: &Key, value: &[u8]) -> &dyn Store {
        self.operations.update(|count| count + 1);
        *self.written.borrow_mut() += &format!("{key:?}{}", String::from_utf8_lossy(value));
        &*self.inner
    }
}

#[async_trait(?Send)]
impl Store for WatchedStore {
    async fn get(&self, key: &Key) -> Result<Option<Entry>, StoreError> {
        self.note(key, b"").get(key).await
    }

    async fn insert(
        &self,
        key: &Key,
        value: &[u8],
        expires: Option<Timestamp>,
    ) -> Result<Option<String>, StoreError> {
        self.note(key, value).insert(key, value, expires).await
    }

    async fn replace(
        &self,
        key: &Key,
        revision: &str,
        value: &[u8],
        expires: Option<Timestamp>,
    ) -> Result<Option<String>, StoreError> {
        self.note(key, value)
            .replace(key, revision, value, expires)
            .await
    }

    async fn take(&self, key: &Key) -> Result<Option<Vec<u8>>, StoreError> {
        self.note(key, b"").take(key).await
    }

    async fn list(
        &self,
        partition: &str,
        prefix: &str,
        after: &str,
        limit: usize,
    ) -> Result<Vec<String>, StoreError> {
        self.note(&Key::new(partition, prefix), b"")
            .list(partition, prefix, after, limit)
            .await
    }
}
