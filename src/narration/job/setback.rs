//! What went wrong in a step, and how often that is worth trying again.

use std::time::Duration;

use crate::error::{Code, Error};

pub(super) const MAX_ATTEMPTS: u32 = 30;
const WASTEFUL_ATTEMPTS: u32 = 6;
const FIRST_WAIT: Duration = Duration::from_millis(500);
const LONGEST_WAIT: Duration = Duration::from_secs(60);

#[derive(Debug)]
pub struct Setback {
    pub(super) message: String,
    attempts: u32,
    wait: Option<Duration>,
}

impl Setback {
    pub fn lasting(message: String) -> Self {
        Self::new(message, 0)
    }

    /// The attempt was probably paid for.
    pub fn wasteful(message: String) -> Self {
        Self::new(message, WASTEFUL_ATTEMPTS)
    }

    pub fn passing(message: String) -> Self {
        Self::new(message, 10)
    }

    pub fn throttled(message: String) -> Self {
        Self::new(message, MAX_ATTEMPTS)
    }

    pub(super) fn is_wasteful(&self) -> bool {
        self.attempts == WASTEFUL_ATTEMPTS
    }

    /// No sooner than `wait`.
    pub fn after(self, wait: Option<Duration>) -> Self {
        Self { wait, ..self }
    }

    /// How long to wait after `attempts` that got nowhere. `None` to give up.
    pub(super) fn wait(&self, attempts: u32) -> Option<Duration> {
        let backoff = (FIRST_WAIT * (1 << attempts.saturating_sub(1).min(10))).min(LONGEST_WAIT);
        (attempts < self.attempts).then(|| backoff.max(self.wait.unwrap_or_default()))
    }

    /// Of two from one step, the graver, with the longer wait.
    pub(super) fn and(self, other: Self) -> Self {
        let wait = self.wait.max(other.wait);
        std::cmp::min_by_key(self, other, |setback| setback.attempts).after(wait)
    }

    fn new(message: String, attempts: u32) -> Self {
        Self {
            message,
            attempts,
            wait: None,
        }
    }
}

impl From<Error> for Setback {
    fn from(error: Error) -> Self {
        use Code::*;
        let wait = error.retry_after_ms.map(Duration::from_millis);
        match error.code {
            StateUnavailable => Self::wasteful(error.message),
            Unreachable | Timeout | RateLimited | UpstreamError | OutcomeUnknown => {
                Self::passing(error.message).after(wait)
            }
            _ => Self::lasting(error.message),
        }
    }
}
