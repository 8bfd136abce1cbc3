//! Library writes take turns. Each reads, checks and then writes, and Audiobookshelf has no
//! transactions to offer: two at once duplicate records, and two adds to one collection make it exit.

use std::cell::Cell;
use std::pin::pin;
use std::time::Duration;

use futures_util::future::{Either, select};

use crate::error::{Code, Error, Result};
use crate::ports::{Key, Lease, Ports, StoreError};
use crate::text::digest;

/// How long a turn outlives a holder that was cancelled or killed.
const LEASE: Duration = Duration::from_secs(6);
/// Outlasts a write that names a book, and so has to index the library first.
const LONGEST_WAIT: Duration = Duration::from_secs(45);
const FIRST_PAUSE: Duration = Duration::from_millis(5);
const LONGEST_PAUSE: Duration = Duration::from_millis(200);

/// One queue for everyone who uses the same Audiobookshelf, since its collections are shared.
pub struct Turns {
    ports: Ports,
    key: Key,
    /// Stands in for the lease where there is no store, within this instance.
    is_taken_here: Cell<bool>,
}

enum Turn<'a> {
    Leased(Lease<'a>),
    Local(Flag<'a>),
}

/// Clears the flag even if the call is cancelled.
struct Flag<'a>(&'a Cell<bool>);

impl Drop for Flag<'_> {
    fn drop(&mut self) {
        self.0.set(false);
    }
}

impl Turns {
    pub fn new(ports: Ports, audiobookshelf_url: &str) -> Self {
        Self {
            ports,
            key: Key::new("writes", format!("turn-{}", digest(&[audiobookshelf_url]))),
            is_taken_here: Cell::new(false),
        }
    }

    /// Runs `work` once no other write is under way.
    pub async fn take<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let lease = match self.wait().await? {
            Turn::Leased(lease) => lease,
            Turn::Local(_flag) => return work.await,
        };
        let mut work = pin!(work);
        let outcome = loop {
            if let Either::Left((outcome, _)) =
                select(work.as_mut(), self.ports.clock.sleep(Lease::RENEWAL)).await
            {
                break outcome;
            }
            // A write that has begun is better finished than dropped.
            let _ = lease.extend(LEASE).await;
        };
        // If this fails, the lease ends by itself.
        let _ = lease.release().await;
        outcome
    }

    async fn wait(&self) -> Result<Turn<'_>> {
        let clock = &self.ports.clock;
        let (started, mut pause) = (clock.now(), FIRST_PAUSE);
        while clock.since(started) < LONGEST_WAIT {
            match Lease::take(&self.ports, self.key.clone(), LEASE).await {
                Ok(Some(lease)) => return Ok(Turn::Leased(lease)),
                Err(StoreError::Missing(_)) if !self.is_taken_here.replace(true) => {
                    return Ok(Turn::Local(Flag(&self.is_taken_here)));
                }
                Ok(None) | Err(StoreError::Missing(_)) => clock.sleep(pause).await,
                // Another instance may well hold it.
                Err(error) => return Err(error.into()),
            }
            pause = (pause * 2).min(LONGEST_PAUSE);
        }
        let message = "Nothing was changed: other changes are still under way. Try again.";
        Err(Error::new(Code::RateLimited, message).retry_after(LEASE))
    }
}

#[cfg(test)]
mod tests {
    use futures_executor::block_on;

    use super::*;
    use crate::ports::testing::TestPorts;

    #[test]
    fn a_write_does_not_start_while_the_store_fails() {
        let mut turns = Turns::new(TestPorts::new(|_| unreachable!()).ports, "");
        turns.key.name = "Refused by every store".into();
        let has_run = Cell::new(false);
        let outcome = block_on(turns.take(async { Ok(has_run.replace(true)) }));
        assert_eq!(
            (outcome.unwrap_err().code, has_run.get()),
            (Code::StateUnavailable, false)
        );
    }

    #[test]
    fn a_write_waits_45_seconds_for_its_turn() {
        for (held_for, refusal) in [(44, None), (46, Some(Code::RateLimited))] {
            let ports = TestPorts::new(|_| unreachable!()).ports;
            let turns = Turns::new(ports.clone(), "");
            let held_for = Duration::from_secs(held_for);
            block_on(Lease::take(&ports, turns.key.clone(), held_for)).unwrap();
            let outcome = block_on(turns.take(async { Ok(()) }));
            assert_eq!(outcome.err().map(|error| error.code), refusal);
        }
    }
}
