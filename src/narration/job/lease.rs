//! The right to work on a job. It is a value that expires, so a worker that dies gives it up.

use std::time::Duration;

use super::key;
use crate::ports::{Key, Ports, StoreError};

pub const LEASE: Duration = Duration::from_secs(10);
pub(super) const RENEWAL_INTERVAL: Duration = Duration::from_secs(2);
const NAME: &str = "lease";

pub struct Lease<'a> {
    ports: &'a Ports,
    key: Key,
    holder: String,
}

impl<'a> Lease<'a> {
    /// `None` if another worker holds it.
    pub async fn take(ports: &'a Ports, job: &str) -> Result<Option<Self>, StoreError> {
        let (key, holder) = (key(job, NAME), ports.random.id());
        let expires = Some(ports.clock.after(LEASE));
        let taken = ports.store.insert(&key, holder.as_bytes(), expires).await?;
        Ok(taken.map(|_| Self { ports, key, holder }))
    }

    pub async fn is_held(ports: &Ports, job: &str) -> Result<bool, StoreError> {
        Ok(ports.store.get(&key(job, NAME)).await?.is_some())
    }

    /// Makes it last for `duration` from now, and says whether it was still ours.
    pub async fn extend(&self, duration: Duration) -> Result<bool, StoreError> {
        let Self { ports, key, holder } = self;
        let (holder, expires) = (holder.as_bytes(), Some(ports.clock.after(duration)));
        let written = match ports.store.get(key).await? {
            Some(entry) if entry.value != holder => None,
            Some(entry) => {
                ports
                    .store
                    .replace(key, &entry.revision, holder, expires)
                    .await?
            }
            // It ran out while the machine was asleep or busy, and nobody else has it.
            None => ports.store.insert(key, holder, expires).await?,
        };
        Ok(written.is_some())
    }
}
