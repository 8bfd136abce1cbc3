//! Conditional writes and complete listings of raw values.

use jiff::Timestamp;

use crate::ports::{Key, Store, StoreError};

const NAMES_PER_LISTING: usize = 500;

impl dyn Store {
    /// Replaces the value that was read at `revision`, or inserts one where there was none.
    pub async fn write(
        &self,
        key: &Key,
        revision: Option<&str>,
        value: &[u8],
        expires: Option<Timestamp>,
    ) -> Result<Option<String>, StoreError> {
        match revision {
            Some(revision) => self.replace(key, revision, value, expires).await,
            None => self.insert(key, value, expires).await,
        }
    }

    /// Removes the value if it is still at `revision`, and returns true if it did.
    pub async fn remove_revision(&self, key: &Key, revision: &str) -> Result<bool, StoreError> {
        // With an expiry of "now", the value would come back if the clock stepped back.
        let expired = Some(Timestamp::UNIX_EPOCH);
        Ok(self.replace(key, revision, b"", expired).await?.is_some())
    }

    /// Lists every key in `partition` whose name starts with `prefix`.
    pub async fn keys(&self, partition: &str, prefix: &str) -> Result<Vec<Key>, StoreError> {
        let mut keys: Vec<Key> = Vec::new();
        loop {
            let after = keys.last().map_or("", |key| &key.name);
            let names = self
                .list(partition, prefix, after, NAMES_PER_LISTING)
                .await?;
            let is_last = names.len() < NAMES_PER_LISTING;
            keys.extend(names.into_iter().map(|name| Key::new(partition, name)));
            if is_last {
                return Ok(keys);
            }
        }
    }
}
