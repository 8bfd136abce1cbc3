use std::time::Duration;

use futures_util::future::LocalBoxFuture;
use jiff::Timestamp;

pub trait Clock {
    fn now(&self) -> Timestamp;

    /// Dropping the future cancels the timer.
    fn sleep(&self, duration: Duration) -> LocalBoxFuture<'static, ()>;
}
