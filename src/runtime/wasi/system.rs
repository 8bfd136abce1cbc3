//! Clock, randomness and log.

use std::io::Write;
use std::time::Duration;

use futures_util::future::{FutureExt, LocalBoxFuture};
use jiff::Timestamp;

use crate::ports::{Clock, Log, Random};

pub(super) struct System;

impl Clock for System {
    fn now(&self) -> Timestamp {
        Timestamp::now()
    }

    fn sleep(&self, duration: Duration) -> LocalBoxFuture<'static, ()> {
        wstd::task::sleep(duration.into()).map(drop).boxed_local()
    }
}

impl Random for System {
    fn fill(&self, bytes: &mut [u8]) {
        wstd::rand::get_random_bytes(bytes);
    }
}

impl Log for System {
    fn line(&self, line: &str) {
        // One write, so that lines of instances do not mix, and no panic if stderr is closed.
        let _ = std::io::stderr().write_all(format!("{line}\n").as_bytes());
    }
}
