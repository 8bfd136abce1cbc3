//! Lets one call at a time read a part of the index, while the others wait for its result.
//!
//! The lock only saves work. If it is lost, two calls read the same pages, and both are right.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::pin::pin;
use std::time::Duration;

use jiff::Timestamp;

use super::cache::Cache;
use crate::ports::Key;
use crate::storage::Lease;

/// A holder that is cancelled or dies keeps the others waiting for this long.
const DURATION: Duration = Duration::from_secs(3);
const RENEWAL: Duration = Duration::from_secs(1);
/// A waiting call returns this often, to report progress and to check its budget.
const MAX_WAIT: Duration = Duration::from_secs(5);
const MIN_POLL: Duration = Duration::from_millis(10);

thread_local! {
    /// The locks of this instance's calls, which need no store. They expire, because on Workers a
    /// cancelled request drops nothing.
    static HELD: RefCell<BTreeMap<Key, Timestamp>> = RefCell::default();
}

pub(in crate::library) struct Lock<'a> {
    cache: &'a Cache,
    key: Key,
}

impl<'a> Lock<'a> {
    pub(in crate::library) fn named(cache: &'a Cache, name: &str) -> Self {
        let key = cache.key(&format!("lock-{name}"));
        Self { cache, key }
    }

    /// Runs `work` under the lock, or returns `None` at once if another call has it.
    pub(in crate::library) async fn try_with<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        if self.is_held_here() {
            return None;
        }
        self.hold_here();
        let _held = HeldHere(&self.key);
        let ports = &self.cache.ports;
        let lease = Lease::take(ports, self.key.clone(), DURATION).await;
        let lease = match self.cache.checked(lease) {
            Some(None) => return None,
            lease => lease.flatten(),
        };
        let mut work = pin!(work);
        let outcome = loop {
            if let Ok(outcome) = ports.clock.timeout(RENEWAL, &mut work).await {
                break outcome;
            }
            self.hold_here();
            if let Some(lease) = &lease {
                let _ = lease.extend(DURATION).await;
            }
        };
        if let Some(lease) = lease {
            let _ = lease.release().await;
        }
        Some(outcome)
    }

    /// Waits a few seconds at most for the lock to be free. It polls, because on Workers one request
    /// cannot wake another.
    pub(in crate::library) async fn wait(&self) {
        let ports = &self.cache.ports;
        let mut waited = Duration::ZERO;
        while waited < MAX_WAIT {
            let pause = (waited / 16).max(MIN_POLL);
            ports.clock.sleep(pause).await;
            waited += pause;
            if !self.is_held_here() && !matches!(ports.store.get(&self.key).await, Ok(Some(_))) {
                return;
            }
        }
    }

    fn is_held_here(&self) -> bool {
        let end = HELD.with_borrow(|held| held.get(&self.key).copied());
        end.is_some_and(|end| self.cache.ports.clock.is_waiting(end, DURATION))
    }

    fn hold_here(&self) {
        let end = self.cache.ports.clock.after(DURATION);
        HELD.with_borrow_mut(|held| held.insert(self.key.clone(), end));
    }
}

struct HeldHere<'a>(&'a Key);

impl Drop for HeldHere<'_> {
    fn drop(&mut self) {
        HELD.with_borrow_mut(|held| held.remove(self.0));
    }
}
