//! The right to do something alone. It is a value that expires, so a holder that dies gives it up.

use std::time::Duration;

use super::{Key, Ports, StoreError};

pub struct Lease<'a> {
    ports: &'a Ports,
    key: Key,
    holder: String,
}

impl<'a> Lease<'a> {
    /// How often a holder extends it.
    pub const RENEWAL: Duration = Duration::from_secs(2);

    /// `None` if another holds it.
    pub async fn take(
        ports: &'a Ports,
        key: Key,
        duration: Duration,
    ) -> Result<Option<Self>, StoreError> {
        let (holder, expires) = (ports.random.id(), Some(ports.clock.after(duration)));
        let taken = ports.store.insert(&key, holder.as_bytes(), expires).await?;
        Ok(taken.map(|_| Self { ports, key, holder }))
    }

    /// Makes it last for `duration` from now, and says whether it was still ours.
    pub async fn extend(&self, duration: Duration) -> Result<bool, StoreError> {
        let Self { ports, key, holder } = self;
        let (holder, expires) = (holder.as_bytes(), Some(ports.clock.after(duration)));
        // There is none if it ran out while the machine was asleep or busy, and nobody else took it.
        let entry = ports.store.get(key).await?;
        if entry.as_ref().is_some_and(|entry| entry.value != holder) {
            return Ok(false);
        }
        let revision = entry.as_ref().map(|entry| &*entry.revision);
        let written = ports.store.write(key, revision, holder, expires).await?;
        Ok(written.is_some())
    }

    /// Not the store's `take`: if the lease has run out, the value may by now be another's.
    pub async fn release(self) -> Result<(), StoreError> {
        self.extend(Duration::ZERO).await.map(drop)
    }
}
