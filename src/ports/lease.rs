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

    /// Not the store's `take`: if the lease has run out, the value may by now be another's.
    pub async fn release(self) -> Result<(), StoreError> {
        self.extend(Duration::ZERO).await.map(drop)
    }
}
