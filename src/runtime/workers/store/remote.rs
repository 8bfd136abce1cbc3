//! A store's operations as messages, for a store that lives somewhere else.
//!
//! A message is one line of JSON, followed by the value's bytes if there is a value.

use async_trait::async_trait;
use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::ports::{Entry, Key, MAX_VALUE_BYTES, Store, StoreError};

/// A channel carries a message to the partition's [`answer`], and brings back the reply.
#[async_trait(?Send)]
pub trait Channel {
    async fn exchange(&self, partition: &str, message: Vec<u8>) -> Result<Vec<u8>, StoreError>;

    /// Exchanges a message that changes nothing, and so may be retried.
    async fn exchange_idempotent(
        &self,
        partition: &str,
        message: Vec<u8>,
    ) -> Result<Vec<u8>, StoreError> {
        self.exchange(partition, message).await
    }
}

#[derive(Serialize, Deserialize)]
enum Operation {
    Get,
    Insert(Option<Timestamp>),
    Replace(String, Option<Timestamp>),
    Take,
    /// The key's name is not used.
    List {
        prefix: String,
        after: String,
        limit: u64,
    },
}

pub struct RemoteStore<C>(pub C);

impl<C: Channel> RemoteStore<C> {
    async fn call<T: DeserializeOwned>(
        &self,
        key: &Key,
        operation: Operation,
        value: &[u8],
    ) -> Result<(T, Vec<u8>), StoreError> {
        key.check()?;
        if value.len() > MAX_VALUE_BYTES {
            return Err(StoreError::Failed("a value is too large".into()));
        }
        let message = encode(&(&key.partition, &key.name, &operation), value);
        let mut reply = match operation {
            Operation::Get | Operation::List { .. } => {
                self.0.exchange_idempotent(&key.partition, message).await?
            }
            _ => self.0.exchange(&key.partition, message).await?,
        };
        let (outcome, value) = decode::<Result<T, String>>(&reply)?;
        reply.drain(..reply.len() - value.len());
        Ok((outcome.map_err(StoreError::Failed)?, reply))
    }
}

#[async_trait(?Send)]
impl<C: Channel> Store for RemoteStore<C> {
    async fn get(&self, key: &Key) -> Result<Option<Entry>, StoreError> {
        let (revision, value): (Option<String>, _) = self.call(key, Operation::Get, &[]).await?;
        Ok(revision.map(|revision| Entry { value, revision }))
    }

    async fn insert(
        &self,
        key: &Key,
        value: &[u8],
        expires: Option<Timestamp>,
    ) -> Result<Option<String>, StoreError> {
        Ok(self.call(key, Operation::Insert(expires), value).await?.0)
    }

    async fn replace(
        &self,
        key: &Key,
        revision: &str,
        value: &[u8],
        expires: Option<Timestamp>,
    ) -> Result<Option<String>, StoreError> {
        let operation = Operation::Replace(revision.into(), expires);
        Ok(self.call(key, operation, value).await?.0)
    }

    async fn take(&self, key: &Key) -> Result<Option<Vec<u8>>, StoreError> {
        let (found, value): (bool, _) = self.call(key, Operation::Take, &[]).await?;
        Ok(found.then_some(value))
    }

    async fn list(
        &self,
        partition: &str,
        prefix: &str,
        after: &str,
        limit: usize,
    ) -> Result<Vec<String>, StoreError> {
        let operation = Operation::List {
            prefix: prefix.into(),
            after: after.into(),
            limit: limit as u64,
        };
        let key = Key::new(partition, "any");
        Ok(self.call(&key, operation, &[]).await?.0)
    }
}

/// Applies a [`RemoteStore`]'s message to `store`, and returns the reply.
pub async fn answer(store: &dyn Store, message: &[u8]) -> Vec<u8> {
    apply(store, message).await.unwrap_or_else(|error| {
        let cause = match error {
            StoreError::Failed(cause) => cause,
            other => other.to_string(),
        };
        encode(&Err::<(), _>(cause), &[])
    })
}

async fn apply(store: &dyn Store, message: &[u8]) -> Result<Vec<u8>, StoreError> {
    let ((partition, name, operation), value) = decode(message)?;
    let key = Key { partition, name };
    Ok(match operation {
        Operation::Get => match store.get(&key).await? {
            Some(entry) => success(Some(entry.revision), &entry.value),
            None => success(None::<String>, &[]),
        },
        Operation::Insert(expires) => success(store.insert(&key, value, expires).await?, &[]),
        Operation::Replace(revision, expires) => {
            success(store.replace(&key, &revision, value, expires).await?, &[])
        }
        Operation::Take => {
            let taken = store.take(&key).await?;
            success(taken.is_some(), &taken.unwrap_or_default())
        }
        Operation::List {
            prefix,
            after,
            limit,
        } => {
            let limit = limit.try_into().unwrap_or(usize::MAX);
            let names = store.list(&key.partition, &prefix, &after, limit);
            success(names.await?, &[])
        }
    })
}

fn success(outcome: impl Serialize, value: &[u8]) -> Vec<u8> {
    encode(&Ok::<_, ()>(outcome), value)
}

fn encode(line: &impl Serialize, value: &[u8]) -> Vec<u8> {
    let line = serde_json::to_vec(line).expect("text and numbers are always JSON");
    [&line, &b"\n"[..], value].concat()
}

fn decode<T: DeserializeOwned>(message: &[u8]) -> Result<(T, &[u8]), StoreError> {
    let mut parts = message.splitn(2, |&byte| byte == b'\n');
    let line = parts
        .next()
        .and_then(|line| serde_json::from_slice(line).ok());
    line.zip(parts.next())
        .ok_or_else(|| StoreError::Failed("a message to or from the store is malformed".into()))
}
