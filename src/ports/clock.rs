use std::pin::pin;
use std::time::Duration;

use futures_util::future::{Either, LocalBoxFuture, select};
use jiff::Timestamp;

/// How far apart the clocks of two instances may be.
const MAX_SKEW: Duration = Duration::from_secs(5);

pub trait Clock {
    fn now(&self) -> Timestamp;

    /// Dropping the future cancels the timer.
    fn sleep(&self, duration: Duration) -> LocalBoxFuture<'static, ()>;
}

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

    /// The moment `duration` from now.
    pub fn after(&self, duration: Duration) -> Timestamp {
        self.now().checked_add(duration).unwrap_or(Timestamp::MAX)
    }

    /// Whether a wait that ends at `end`, and was at most `longest` when it began, is still on.
    /// An end that is further away than that was set before the clock stepped back.
    pub fn is_waiting(&self, end: Timestamp, longest: Duration) -> bool {
        self.now() < end && end <= self.after(longest + MAX_SKEW)
    }

    /// How long ago `moment` was: zero if it is still to come.
    pub fn since(&self, moment: Timestamp) -> Duration {
        let elapsed = self.now().duration_since(moment);
        elapsed.try_into().unwrap_or_default()
    }
}
