//! Library writes take turns. Each reads, checks and then writes, and Audiobookshelf has no
//! transactions to offer: two at once duplicate records, and two adds to one collection make it exit.

use std::cell::Cell;
use std::pin::pin;
use std::time::Duration;

use futures_util::future::{Either, select};
use serde::{Deserialize, Serialize};

use crate::error::{Code, Error, Result};
use crate::ports::{Key, Ports, Record};
use crate::text::digest;

/// How long a turn outlives a holder that was cancelled or killed.
const LEASE: Duration = Duration::from_secs(6);
const RENEWAL: Duration = Duration::from_secs(2);
const LONGEST_WAIT: Duration = Duration::from_secs(30);
const FIRST_PAUSE: Duration = Duration::from_millis(5);
const LONGEST_PAUSE: Duration = Duration::from_millis(200);

#[derive(Serialize, Deserialize)]
struct Lease {}

impl Record for Lease {
    const FORMAT: u32 = 1;
}

/// One queue for everyone who uses the same Audiobookshelf, since its collections are shared.
pub struct Turns {
    ports: Ports,
    key: Key,
    /// Stands in for the lease while the store cannot be used, within this instance.
    is_taken_here: Cell<bool>,
}

enum Turn<'a> {
    Leased { revision: String },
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
        let mut revision = match self.wait().await? {
            Turn::Leased { revision } => revision,
            Turn::Local(_flag) => return work.await,
        };
        let mut work = pin!(work);
        let outcome = loop {
            if let Either::Left((outcome, _)) =
                select(work.as_mut(), self.ports.clock.sleep(RENEWAL)).await
            {
                break outcome;
            }
            revision = self.extend(&revision, LEASE).await.unwrap_or(revision);
        };
        // Not `take`: if the lease has run out, the record may by now be another's.
        self.extend(&revision, Duration::ZERO).await;
        outcome
    }

    async fn wait(&self) -> Result<Turn<'_>> {
        let Ports { store, clock, .. } = &self.ports;
        let (started, mut pause) = (clock.now(), FIRST_PAUSE);
        while clock.since(started) < LONGEST_WAIT {
            match store
                .insert_record(&self.key, &Lease {}, Some(clock.after(LEASE)))
                .await
            {
                Ok(Some(revision)) => return Ok(Turn::Leased { revision }),
                Err(_) if !self.is_taken_here.replace(true) => {
                    return Ok(Turn::Local(Flag(&self.is_taken_here)));
                }
                _ => clock.sleep(pause).await,
            }
            pause = (pause * 2).min(LONGEST_PAUSE);
        }
        let message = "Nothing was changed: other changes are still under way. Try again.";
        Err(Error::new(Code::RateLimited, message).retry_after(LEASE))
    }

    /// Makes the lease end `duration` from now. If that fails, it ends by itself.
    async fn extend(&self, revision: &str, duration: Duration) -> Option<String> {
        let expires = Some(self.ports.clock.after(duration));
        let replaced = self
            .ports
            .store
            .replace_record(&self.key, revision, &Lease {}, expires)
            .await;
        replaced.ok().flatten()
    }
}
