//! The errors of a job's steps, and how often each kind is retried.

use std::time::Duration;

use crate::error::{Code, Error};

pub(super) const MAX_ATTEMPTS: u32 = 30;
const FIRST_WAIT: Duration = Duration::from_millis(500);
const LONGEST_WAIT: Duration = Duration::from_secs(60);
/// A longer `Retry-After` ends the job, so that the user hears of it.
pub(super) const MAX_WAIT: Duration = Duration::from_secs(60 * 60);

/// The kinds of error, most serious first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Permanent,
    /// The request was abandoned, and the provider may have billed it.
    TimedOut,
    Billed,
    Transient,
    Throttled,
}

impl Kind {
    fn max_attempts(self) -> u32 {
        match self {
            Self::Permanent => 0,
            Self::TimedOut => 4,
            Self::Billed => 6,
            Self::Transient => 10,
            Self::Throttled => MAX_ATTEMPTS,
        }
    }
}

#[derive(Debug)]
pub struct JobError {
    pub(in crate::narration) message: String,
    kind: Kind,
    wait: Option<Duration>,
}

impl JobError {
    pub fn permanent(message: String) -> Self {
        Self::new(message, Kind::Permanent)
    }

    /// Makes an error for an attempt that the provider probably billed.
    pub fn billed(message: String) -> Self {
        Self::new(message, Kind::Billed)
    }

    pub fn timed_out(message: String) -> Self {
        Self::new(message, Kind::TimedOut)
    }

    pub fn transient(message: String) -> Self {
        Self::new(message, Kind::Transient)
    }

    pub fn throttled(message: String) -> Self {
        Self::new(message, Kind::Throttled)
    }

    pub(super) fn is_billed(&self) -> bool {
        matches!(self.kind, Kind::Billed | Kind::TimedOut)
    }

    pub(super) fn has_timed_out(&self) -> bool {
        self.kind == Kind::TimedOut
    }

    /// Delays the retry by at least `wait`. A wait over [`MAX_WAIT`] makes the error permanent.
    pub fn after(self, wait: Option<Duration>) -> Self {
        match wait {
            Some(wait) if wait > MAX_WAIT => Self::permanent(format!(
                "{} It asks for a wait of {} minutes.",
                self.message,
                wait.as_secs() / 60
            )),
            _ => Self { wait, ..self },
        }
    }

    /// Returns how long to wait after `attempts` failed attempts, or `None` to give up.
    pub(super) fn wait(&self, attempts: u32) -> Option<Duration> {
        let backoff = (FIRST_WAIT * (1 << attempts.saturating_sub(1).min(10))).min(LONGEST_WAIT);
        (attempts < self.kind.max_attempts()).then(|| backoff.max(self.wait.unwrap_or_default()))
    }

    /// Combines two errors of one step into the more serious, with the longer wait.
    pub(super) fn and(self, other: Self) -> Self {
        let wait = self.wait.max(other.wait);
        std::cmp::min_by_key(self, other, |error| error.kind).after(wait)
    }

    fn new(message: String, kind: Kind) -> Self {
        Self {
            message,
            kind,
            wait: None,
        }
    }
}

impl From<Error> for JobError {
    fn from(error: Error) -> Self {
        use Code::*;
        let wait = error.retry_after_ms.map(Duration::from_millis);
        match error.code {
            StateUnavailable => Self::billed(error.message),
            Unreachable | Timeout | RateLimited | UpstreamError | OutcomeUnknown => {
                Self::transient(error.message).after(wait)
            }
            _ => Self::permanent(error.message),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_upload_that_times_out_is_tried_ten_times() {
        let error = JobError::from(Error::new(Code::Timeout, "Slow."));
        assert_eq!(
            [9, 10].map(|attempts| error.wait(attempts).is_some()),
            [true, false]
        );
    }

    #[test]
    fn audiobookshelf_is_waited_for_an_hour_at_most() {
        let asking =
            |wait| JobError::from(Error::new(Code::RateLimited, "Busy.").retry_after(wait));
        assert_eq!(asking(MAX_WAIT).wait(1), Some(MAX_WAIT));
        let too_long = asking(MAX_WAIT * 2);
        assert_eq!(too_long.wait(1), None);
        assert_eq!(too_long.message, "Busy. It asks for a wait of 120 minutes.");
    }
}
