//! Library writes run one at a time. Each reads, checks and then writes, and Audiobookshelf has no
//! transactions: two at once duplicate records, and two adds to one collection make it exit.
//!
//! A call resolves its names and reads without the lock, and takes it at its first write request.
//! If another write has run since the call began, what it read may be stale, so it starts again
//! under the lock.
//!
//! The lock is one value in the store, `held` or `free`, whose revision changes with every write.
//! No decision depends on the time of day, so a clock that steps does no harm.

use std::cell::RefCell;
use std::pin::pin;
use std::time::Duration;

use futures_util::future::{Either, select};

use super::write_barrier::WriteBarrier;
use crate::error::{Code, Error, Result};
use crate::future::run_until;
use crate::ports::{Entry, Key, Ports, StoreError};
use crate::storage::Lease;

const HELD: &[u8] = b"held";
const FREE: &[u8] = b"free";
/// A holder renews the lock, so one that stays at a revision for this long was left by a dead holder.
const ABANDONED_AFTER: Duration = Duration::from_secs(6);
/// The lock's entry outlasts any call, so that a call always notices a write made since it began.
const ENTRY_LIFETIME: Duration = Duration::from_secs(60 * 60);
/// Many clients give up on a call after a minute.
const MAX_WAIT: Duration = Duration::from_secs(45);
const FIRST_PAUSE: Duration = Duration::from_millis(5);
const MAX_PAUSE: Duration = Duration::from_millis(200);

/// All instances that share a store share this lock, however each spells Audiobookshelf's address.
pub struct WriteLock {
    ports: Ports,
    key: Key,
    /// Whether other instances may be serving the same clients, as over HTTP.
    pub has_other_instances: bool,
    /// The lock's entry, if there is no store to keep it in.
    local: RefCell<Option<Entry>>,
}

impl WriteLock {
    pub fn new(ports: Ports) -> Self {
        Self {
            ports,
            key: Key::new("writes", "lock"),
            has_other_instances: false,
            local: RefCell::default(),
        }
    }

    /// Runs `attempt`, which holds the lock from `barrier` on. It may be dropped at the barrier and
    /// run once more. A write that `is_safe_without_lock` also runs if there is no store.
    pub async fn with<T>(
        &self,
        barrier: &WriteBarrier,
        is_safe_without_lock: bool,
        attempt: impl AsyncFn() -> Result<T>,
    ) -> Result<T> {
        let at_start = match self.read().await {
            Err(StoreError::Missing(_)) if is_safe_without_lock => return attempt().await,
            Err(error @ StoreError::Missing(_)) => return Err(no_lock(&error)),
            outcome => outcome?,
        };
        let closed = barrier.close().await;
        let mut work = Box::pin(attempt());
        if let Some(outcome) = run_until(&mut work, || barrier.is_reached()).await {
            return outcome;
        }
        let revision = match self.take_if_free(at_start.as_ref()).await? {
            Some(revision) => revision,
            None => {
                // This frees the first attempt's memory, which the holder may be waiting for.
                work.set(attempt());
                self.wait_and_take().await?
            }
        };
        drop(closed);
        self.hold(revision, work).await
    }

    async fn hold<T>(&self, mut revision: String, work: impl Future<Output = T>) -> T {
        let mut work = pin!(work);
        let outcome = loop {
            let renewal = self.ports.clock.sleep(Lease::RENEWAL);
            if let Either::Left((outcome, _)) = select(work.as_mut(), renewal).await {
                break outcome;
            }
            // A write that has begun is better finished than dropped, even if the lock is lost.
            if let Ok(Some(renewed)) = self.write(Some(&revision), HELD).await {
                revision = renewed;
            }
        };
        // If this fails, the next write finds the lock abandoned.
        let _ = self.write(Some(&revision), FREE).await;
        outcome
    }

    async fn wait_and_take(&self) -> Result<String> {
        let (mut waited, mut pause) = (Duration::ZERO, FIRST_PAUSE);
        let (mut last_seen, mut last_changed) = (None, waited);
        while waited < MAX_WAIT {
            let current = self.read().await?;
            if current != last_seen {
                (last_seen, last_changed) = (current, waited);
            }
            let taken = match &last_seen {
                Some(abandoned) if waited - last_changed >= ABANDONED_AFTER => {
                    self.write(Some(&abandoned.revision), HELD).await?
                }
                seen => self.take_if_free(seen.as_ref()).await?,
            };
            if let Some(revision) = taken {
                return Ok(revision);
            }
            self.ports.clock.sleep(pause).await;
            waited += pause;
            pause = (pause * 2).min(MAX_PAUSE);
        }
        let message = "Nothing was changed: other changes are still under way. Try again.";
        Err(Error::new(Code::RateLimited, message).retry_after(ABANDONED_AFTER))
    }

    /// Takes the lock if it was free when it was `seen`, and nobody has had it since.
    async fn take_if_free(&self, seen: Option<&Entry>) -> Result<Option<String>, StoreError> {
        if seen.is_some_and(|seen| seen.value == HELD) {
            return Ok(None);
        }
        self.write(seen.map(|seen| &*seen.revision), HELD).await
    }

    async fn read(&self) -> Result<Option<Entry>, StoreError> {
        match self.ports.store.get(&self.key).await {
            Err(StoreError::Missing(_)) if !self.has_other_instances => {
                Ok(self.local.borrow().clone())
            }
            outcome => outcome,
        }
    }

    /// Writes `value` if the lock is still at `revision`, and returns its new revision.
    async fn write(
        &self,
        revision: Option<&str>,
        value: &[u8],
    ) -> Result<Option<String>, StoreError> {
        let Ports {
            store,
            clock,
            random,
            ..
        } = &self.ports;
        let expires = Some(clock.after(ENTRY_LIFETIME));
        match store.write(&self.key, revision, value, expires).await {
            Err(StoreError::Missing(_)) if !self.has_other_instances => {
                let mut local = self.local.borrow_mut();
                if local.as_ref().map(|entry| &*entry.revision) != revision {
                    return Ok(None);
                }
                let (value, revision) = (value.to_vec(), random.id());
                Ok(Some(
                    local.insert(Entry { value, revision }).revision.clone(),
                ))
            }
            outcome => outcome,
        }
    }
}

fn no_lock(cause: &StoreError) -> Error {
    let message = format!(
        "Nothing was changed: this needs a lock, because two such changes at once can lose data or \
         make Audiobookshelf exit. {cause}"
    );
    Error::new(Code::StateUnavailable, message)
}

#[cfg(test)]
mod tests;
