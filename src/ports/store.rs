use async_trait::async_trait;
use jiff::Timestamp;

/// The largest value that every store must take. A Durable Object's row holds 2 MB.
pub const MAX_VALUE_BYTES: usize = 1_900_000;
const NAMES_PER_LISTING: usize = 500;

/// Where a value lives. Both parts are made by the server, and are at most 120 characters of
/// lower-case letters, digits, `-` and `_`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    /// Values that are listed together. On Workers, each partition is one Durable Object.
    pub partition: String,
    pub name: String,
}

impl Key {
    pub fn new(partition: impl Into<String>, name: impl Into<String>) -> Self {
        Self {
            partition: partition.into(),
            name: name.into(),
        }
    }

    /// Refuses a key that could leave a directory, or collide where letter case is ignored.
    pub fn check(&self) -> Result<(), StoreError> {
        let is_allowed = |byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_');
        let is_valid = |part: &str| (1..=120).contains(&part.len()) && part.bytes().all(is_allowed);
        if is_valid(&self.partition) && is_valid(&self.name) {
            return Ok(());
        }
        Err(StoreError::Failed("a key is not valid".into()))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub value: Vec<u8>,
    /// Changes with every write, and is never used again for the same key.
    pub revision: String,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum StoreError {
    /// The runtime was given no place for state. The text says how to give it one.
    #[error("This server has nowhere to keep state. {0}")]
    Missing(&'static str),
    #[error("The server's state could not be read or written: {0}.")]
    Failed(String),
    #[error(
        "A stored record has format {0}, from a newer release. Upgrade this server to read it."
    )]
    NewerFormat(u32),
}

/// State shared by every instance of the server. Each operation is atomic and, once it has
/// returned, durable. An expired value behaves as an absent one.
#[async_trait(?Send)]
pub trait Store {
    async fn get(&self, key: &Key) -> Result<Option<Entry>, StoreError>;

    /// Writes only if the key is absent, and returns the new revision if it did.
    async fn insert(
        &self,
        key: &Key,
        value: &[u8],
        expires: Option<Timestamp>,
    ) -> Result<Option<String>, StoreError>;

    /// Writes only if the key is still at `revision`, and returns the new revision if it did.
    async fn replace(
        &self,
        key: &Key,
        revision: &str,
        value: &[u8],
        expires: Option<Timestamp>,
    ) -> Result<Option<String>, StoreError>;

    /// Removes the value and returns it. Of any number of simultaneous takes, one gets it.
    async fn take(&self, key: &Key) -> Result<Option<Vec<u8>>, StoreError>;

    /// Up to `limit` names that start with `prefix` and sort after `after`, in byte order.
    async fn list(
        &self,
        partition: &str,
        prefix: &str,
        after: &str,
        limit: usize,
    ) -> Result<Vec<String>, StoreError>;
}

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

    /// Removes the value if it is still at `revision`, and says whether it did.
    pub async fn remove_revision(&self, key: &Key, revision: &str) -> Result<bool, StoreError> {
        // With an expiry of "now", the value would come back if the clock stepped back.
        let expired = Some(Timestamp::UNIX_EPOCH);
        Ok(self.replace(key, revision, b"", expired).await?.is_some())
    }

    /// Every key in `partition` whose name starts with `prefix`.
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
