use async_trait::async_trait;
use jiff::Timestamp;

/// The largest value that every store must take. A Durable Object's row holds 2 MB.
pub const MAX_VALUE_BYTES: usize = 1_900_000;

/// A key names one stored value. Both parts are made by the server, and are at most 120 characters of
/// lower-case letters, digits, `-` and `_`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    /// A partition groups the values that are listed together. On Workers, each partition is one Durable Object.
    pub partition: String,
    pub name: String,
}

const CACHE_PREFIX: &str = "cache-";

impl Key {
    /// Returns a key in a partition whose values can all be made again.
    pub fn in_cache(partition: &str, name: impl Into<String>) -> Self {
        Self::new(format!("{CACHE_PREFIX}{partition}"), name)
    }

    pub fn is_in_cache(&self) -> bool {
        self.partition.starts_with(CACHE_PREFIX)
    }

    pub fn new(partition: impl Into<String>, name: impl Into<String>) -> Self {
        Self {
            partition: partition.into(),
            name: name.into(),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub value: Vec<u8>,
    /// The revision changes with every write, and is never used again for the same key.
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

/// The store holds the state that all instances share. Each operation is atomic and, once it has
/// returned, durable. An expired value behaves as an absent one. The exception is a value
/// [in a cache](Key::in_cache), which a power cut may lose or damage.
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

    /// Lists up to `limit` names that start with `prefix` and sort after `after`, in byte order.
    async fn list(
        &self,
        partition: &str,
        prefix: &str,
        after: &str,
        limit: usize,
    ) -> Result<Vec<String>, StoreError>;
}
