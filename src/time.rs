//! Timeouts and arithmetic on the clock port.

use std::pin::pin;
use std::time::Duration;

use futures_util::future::{Either, select};
use jiff::Timestamp;

use crate::ports::Clock;

/// The clocks of two instances may be this far apart.
const MAX_SKEW: Duration = Duration::from_secs(5);

#[derive(Debug, PartialEq)]
pub struct TimedOut;

impl dyn Clock {
    /// Runs `work`, and drops it if it is not done within `limit`.
    pub async fn timeout<T>(
        &self,
        limit: Duration,
        work: impl Future<Output = T>,
    ) -> Result<T, TimedOut> {
        match select(pin!(work), self.sleep(limit)).await {
            Either::Left((output, _)) => Ok(output),
            Either::Right(_) => Err(TimedOut),
        }
    }

    /// Returns the moment that is `duration` from now.
    pub fn after(&self, duration: Duration) -> Timestamp {
        self.now().checked_add(duration).unwrap_or(Timestamp::MAX)
    }

    /// True until `end`, for a wait that was at most `longest` when it began.
    /// An end that is further away than that was set before the clock stepped back, and is ignored.
    pub fn is_waiting(&self, end: Timestamp, longest: Duration) -> bool {
        self.now() < end && end <= self.after(longest + MAX_SKEW)
    }

    /// Returns the time since `moment`, or zero if `moment` is in the future.
    pub fn since(&self, moment: Timestamp) -> Duration {
        let elapsed = self.now().duration_since(moment);
        elapsed.try_into().unwrap_or_default()
    }
}
