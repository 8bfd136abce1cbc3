//! A lock in the store. It expires, so a holder that dies does not keep it.

use std::time::Duration;

use jiff::Timestamp;

use crate::ports::{Entry, Key, Ports, StoreError};

pub struct Lease<'a> {
    ports: &'a Ports,
    key: Key,
    holder: String,
    /// This is the revision at which the lease was taken.
    first_revision: String,
}

impl<'a> Lease<'a> {
    /// A holder extends its lease at this interval.
    pub const RENEWAL: Duration = Duration::from_secs(2);

    /// Takes the lease, or returns `None` if someone else holds it.
    pub async fn take(
        ports: &'a Ports,
        key: Key,
        duration: Duration,
    ) -> Result<Option<Self>, StoreError> {
        let holder = ports.random.id();
        if let Some(first_revision) = write(ports, &key, None, &holder, duration).await? {
            return Ok(Some(Self {
                ports,
                key,
                holder,
                first_revision,
            }));
        }
        // After the clock has stepped back, a dead holder's lease would last for the whole step.
        // It is shortened and not taken, because its holder may be alive.
        if let Some(entry) = ports.store.get(&key).await?
            && let Some((holder, end)) = holder_and_end(&entry)
            && !ports.clock.is_waiting(end, duration)
            && ports.clock.now() < end
        {
            write(ports, &key, Some(&entry.revision), holder, duration).await?;
        }
        Ok(None)
    }

    /// Makes the lease last for `duration` from now, and returns false if it has been lost.
    pub async fn extend(&self, duration: Duration) -> Result<bool, StoreError> {
        // The entry is absent if it expired while the machine was asleep or busy, and nobody else took it.
        let entry = self.ports.store.get(&self.key).await?;
        if entry.as_ref().is_some_and(|entry| !self.is_ours(entry)) {
            return Ok(false);
        }
        let revision = entry.as_ref().map(|entry| &*entry.revision);
        let written = write(self.ports, &self.key, revision, &self.holder, duration);
        Ok(written.await?.is_some())
    }

    /// Releases the lease. The removal is conditional, because an expired lease may have a new holder.
    pub async fn release(self) -> Result<(), StoreError> {
        let store = &self.ports.store;
        if store
            .remove_revision(&self.key, &self.first_revision)
            .await?
        {
            return Ok(());
        }
        // The lease has been extended, shortened or lost since it was taken.
        let entry = store.get(&self.key).await?;
        if let Some(entry) = entry.filter(|entry| self.is_ours(entry)) {
            store.remove_revision(&self.key, &entry.revision).await?;
        }
        Ok(())
    }

    fn is_ours(&self, entry: &Entry) -> bool {
        holder_and_end(entry).is_some_and(|(holder, _)| holder == self.holder)
    }
}

async fn write(
    ports: &Ports,
    key: &Key,
    revision: Option<&str>,
    holder: &str,
    duration: Duration,
) -> Result<Option<String>, StoreError> {
    let end = ports.clock.after(duration);
    let value = format!("{holder} {end}");
    ports
        .store
        .write(key, revision, value.as_bytes(), Some(end))
        .await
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
    fn a_release_frees_an_extended_lease_but_not_that_of_a_new_holder() {
        let test = TestPorts::new(|_| unreachable!());
        let extended = take(&test.ports).unwrap();
        assert!(block_on(extended.extend(DURATION)).unwrap());
        block_on(extended.release()).unwrap();

        let expired = take(&test.ports).unwrap();
        test.clock.advance(DURATION);
        let _current = take(&test.ports).unwrap();
        block_on(expired.release()).unwrap();
        assert!(take(&test.ports).is_none());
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
