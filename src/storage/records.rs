//! Typed, versioned JSON records on top of the store.

use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::retry::retry_on_conflict;
use crate::ports::{Key, Store, StoreError};

/// A record is stored as a JSON object with a `format` field beside its own.
pub trait Record: Serialize + DeserializeOwned {
    const FORMAT: u32;
}

/// A record with the revision at which it was read.
pub struct Stored<R> {
    pub record: R,
    pub revision: String,
}

impl dyn Store {
    pub async fn get_record<R: Record>(&self, key: &Key) -> Result<Option<Stored<R>>, StoreError> {
        let Some(entry) = self.get(key).await? else {
            return Ok(None);
        };
        Ok(Some(Stored {
            record: decode(&entry.value)?,
            revision: entry.revision,
        }))
    }

    pub async fn insert_record<R: Record>(
        &self,
        key: &Key,
        record: &R,
        expires: Option<Timestamp>,
    ) -> Result<Option<String>, StoreError> {
        self.insert(key, &encode(record)?, expires).await
    }

    /// Replaces the record that was read at `revision`, or inserts one where there was none.
    pub async fn write_record<R: Record>(
        &self,
        key: &Key,
        revision: Option<&str>,
        record: &R,
        expires: Option<Timestamp>,
    ) -> Result<Option<String>, StoreError> {
        self.write(key, revision, &encode(record)?, expires).await
    }

    /// Applies `change` to a record that never expires, again if another writer was first. Nothing
    /// is written if it fails, changes nothing or leaves `None`.
    pub async fn change_record<R: Record, T, E: From<StoreError>>(
        &self,
        key: &Key,
        change: impl Fn(&mut Option<R>) -> Result<T, E>,
    ) -> Result<T, E> {
        retry_on_conflict(async || {
            let old = self.get(key).await?;
            let old = old.as_ref();
            let mut record = old.map(|old| decode(&old.value)).transpose()?;
            let outcome = change(&mut record)?;
            let new = record.as_ref().map(encode).transpose()?;
            let Some(new) = new.filter(|new| old.is_none_or(|old| *new != old.value)) else {
                return Ok(Some(outcome));
            };
            let written = self
                .write(key, old.map(|old| &*old.revision), &new, None)
                .await?;
            Ok(written.map(|_| outcome))
        })
        .await
    }

    pub async fn take_record<R: Record>(&self, key: &Key) -> Result<Option<R>, StoreError> {
        // Read first, so that a record from a newer release is refused and left in place.
        let Some(entry) = self.get(key).await? else {
            return Ok(None);
        };
        let record = decode(&entry.value)?;
        match self.take(key).await? {
            Some(taken) if taken == entry.value => Ok(Some(record)),
            replaced => replaced.map(|bytes| decode(&bytes)).transpose(),
        }
    }

    /// True if the key has a value, even a damaged one. A record from a newer release is refused.
    pub async fn has_record<R: Record>(&self, key: &Key) -> Result<bool, StoreError> {
        let Some(entry) = self.get(key).await? else {
            return Ok(false);
        };
        match check_format::<R>(&entry.value) {
            Err(newer @ StoreError::NewerFormat(_)) => Err(newer),
            _ => Ok(true),
        }
    }

    /// Removes a record, even a damaged one, unless it is from a newer release.
    pub async fn remove_record<R: Record>(&self, key: &Key) -> Result<(), StoreError> {
        if self.has_record::<R>(key).await? {
            self.take(key).await?;
        }
        Ok(())
    }
}

fn encode<R: Record>(record: &R) -> Result<Vec<u8>, StoreError> {
    #[derive(Serialize)]
    struct Versioned<'a, R> {
        format: u32,
        #[serde(flatten)]
        record: &'a R,
    }
    let format = R::FORMAT;
    serde_json::to_vec(&Versioned { format, record }).map_err(malformed)
}

fn decode<R: Record>(bytes: &[u8]) -> Result<R, StoreError> {
    check_format::<R>(bytes)?;
    serde_json::from_slice(bytes).map_err(malformed)
}

fn check_format<R: Record>(bytes: &[u8]) -> Result<(), StoreError> {
    #[derive(Deserialize)]
    struct Version {
        format: u32,
    }
    let Version { format } = serde_json::from_slice(bytes).map_err(malformed)?;
    if format > R::FORMAT {
        return Err(StoreError::NewerFormat(format));
    }
    Ok(())
}

// serde's own message can quote the record, which may hold a secret.
fn malformed(_: serde_json::Error) -> StoreError {
    StoreError::Failed("a record is malformed".into())
}
