//! Rate limits over a sliding window, shared by every instance through the store.

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::ports::{Key, Ports, StoreError};
use crate::storage::{Record, retry_on_conflict};

/// The window is as long as that of Audiobookshelf's own rate limit.
pub(super) const WINDOW: Duration = Duration::from_secs(10 * 60);

#[derive(Default, Serialize, Deserialize)]
struct RecentAttempts {
    attempts: Vec<Attempt>,
}

impl Record for RecentAttempts {
    const FORMAT: u32 = 1;
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Attempt {
    at: Timestamp,
    /// A hash of the client's IP address, if that is known.
    source: Option<String>,
}

/// A counted attempt that a later request may release.
#[derive(Serialize, Deserialize)]
pub(super) struct SavedAttempt {
    name: String,
    attempt: Attempt,
}

/// One attempt at a rate-limited action.
pub(super) struct Throttle<'a> {
    ports: &'a Ports,
    key: Key,
    limit: usize,
    attempt: Attempt,
}

impl<'a> Throttle<'a> {
    /// One `source` may use half of the limit.
    pub(super) fn new(ports: &'a Ports, name: &str, limit: usize, source: Option<String>) -> Self {
        let attempt = Attempt {
            at: ports.clock.now(),
            source,
        };
        Self {
            ports,
            key: Key::new("throttle", name),
            limit,
            attempt,
        }
    }

    /// Counts the attempt, or returns how long to wait. A refused attempt is not counted.
    pub(super) async fn try_acquire(&self) -> Result<Result<(), Duration>, StoreError> {
        self.change(|attempts| {
            let from_source = attempts
                .iter()
                .filter(|other| other.source.is_some() && other.source == self.attempt.source);
            let from_source = Vec::from_iter(from_source);
            let oldest_blocking = if from_source.len() >= self.limit / 2 {
                from_source.first().copied()
            } else {
                attempts.first().filter(|_| attempts.len() >= self.limit)
            };
            if let Some(oldest) = oldest_blocking {
                return Err(WINDOW.saturating_sub(self.ports.clock.since(oldest.at)));
            }
            attempts.push(self.attempt.clone());
            Ok(())
        })
        .await
    }

    pub(super) async fn release(&self) {
        let remove = |attempts: &mut Vec<Attempt>| {
            let index = attempts.iter().position(|other| *other == self.attempt);
            index.map(|index| drop(attempts.remove(index))).ok_or(())
        };
        // If this fails, the attempt counts, which is the safe side.
        let _ = self.change(remove).await;
    }

    pub(super) fn save(self) -> SavedAttempt {
        SavedAttempt {
            name: self.key.name,
            attempt: self.attempt,
        }
    }

    pub(super) async fn release_saved(ports: &'a Ports, saved: &SavedAttempt) {
        let attempt = saved.attempt.clone();
        Self {
            attempt,
            ..Self::new(ports, &saved.name, 0, None)
        }
        .release()
        .await;
    }

    /// Applies `edit` atomically, and writes the result only if it succeeds.
    async fn change<E>(
        &self,
        edit: impl Fn(&mut Vec<Attempt>) -> Result<(), E>,
    ) -> Result<Result<(), E>, StoreError> {
        let Ports { store, clock, .. } = self.ports;
        retry_on_conflict(async || {
            let stored = store.get_record::<RecentAttempts>(&self.key).await?;
            let (window, revision) = stored
                .map(|stored| (stored.record, stored.revision))
                .unzip();
            let mut window = window.unwrap_or_default();
            window
                .attempts
                .retain(|attempt| clock.is_waiting(attempt.at + WINDOW, WINDOW));
            if let Err(error) = edit(&mut window.attempts) {
                return Ok(Some(Err(error)));
            }
            let expires = Some(clock.after(WINDOW));
            let written = store.write_record(&self.key, revision.as_deref(), &window, expires);
            Ok(written.await?.map(|_| Ok(())))
        })
        .await
    }
}
