//! The right to do something alone. It is a value that expires, so a holder that dies gives it up.

use std::time::Duration;

use jiff::Timestamp;

use crate::ports::{Entry, Key, Ports, StoreError};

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
        let holder = ports.random.id();
        let lease = Self { ports, key, holder };
        if lease.write(None, &lease.holder, duration).await? {
            return Ok(Some(lease));
        }
        // After the clock has stepped back, a dead holder's lease would last for the whole step.
        // It is shortened and not taken, because its holder may be alive.
        if let Some(entry) = ports.store.get(&lease.key).await?
            && let Some((holder, end)) = holder_and_end(&entry)
            && !ports.clock.is_waiting(end, duration)
            && ports.clock.now() < end
        {
            lease.write(Some(&entry.revision), holder, duration).await?;
        }
        Ok(None)
    }

    /// Makes it last for `duration` from now, and says whether it was still ours.
    pub async fn extend(&self, duration: Duration) -> Result<bool, StoreError> {
        // There is none if it ran out while the machine was asleep or busy, and nobody else took it.
        let entry = self.ports.store.get(&self.key).await?;
        if entry.as_ref().is_some_and(|entry| !self.is_ours(entry)) {
            return Ok(false);
        }
        let revision = entry.as_ref().map(|entry| &*entry.revision);
        self.write(revision, &self.holder, duration).await
    }

    /// Not the store's `take`: if the lease has run out, the value may by now be another's.
    pub async fn release(self) -> Result<(), StoreError> {
        let store = &self.ports.store;
        let entry = store.get(&self.key).await?;
        if let Some(entry) = entry.filter(|entry| self.is_ours(entry)) {
            store.remove_revision(&self.key, &entry.revision).await?;
        }
        Ok(())
    }

    fn is_ours(&self, entry: &Entry) -> bool {
        holder_and_end(entry).is_some_and(|(holder, _)| holder == self.holder)
    }

    async fn write(
        &self,
        revision: Option<&str>,
        holder: &str,
        duration: Duration,
    ) -> Result<bool, StoreError> {
        let Ports { store, clock, .. } = self.ports;
        let end = clock.after(duration);
        let value = format!("{holder} {end}");
        let written = store.write(&self.key, revision, value.as_bytes(), Some(end));
        Ok(written.await?.is_some())
    }
}

fn holder_and_end(entry: &Entry) -> Option<(&str, Timestamp)> {
    let (holder, end) = str::from_utf8(&entry.value).ok()?.split_once(' ')?;
    Some((holder, end.parse().ok()?))
}

#[cfg(test)]
mod tests {
    use futures_executor::block_on;

    use super::*;
    use crate::testing::TestPorts;

    const DURATION: Duration = Duration::from_secs(10);
    const STEP: Duration = Duration::from_secs(2 * 60 * 60);

    fn take(ports: &Ports) -> Option<Lease<'_>> {
        block_on(Lease::take(ports, Key::new("job", "lease"), DURATION)).unwrap()
    }

    #[test]
    fn a_released_lease_stays_free_when_the_clock_steps_back() {
        let test = TestPorts::new(|_| unreachable!());
        block_on(take(&test.ports).unwrap().release()).unwrap();
        test.clock.step_back(STEP);
        assert!(take(&test.ports).is_some());
    }

    #[test]
    fn after_the_clock_steps_back_only_a_dead_holder_loses_its_lease() {
        for is_alive in [true, false] {
            let test = TestPorts::new(|_| unreachable!());
            let held = take(&test.ports).unwrap();
            test.clock.step_back(STEP);
            assert!(take(&test.ports).is_none());
            test.clock.advance(Lease::RENEWAL);
            if is_alive {
                assert!(block_on(held.extend(DURATION)).unwrap());
            }
            test.clock.advance(DURATION - Lease::RENEWAL);
            assert_eq!(take(&test.ports).is_none(), is_alive);
        }
    }
}
