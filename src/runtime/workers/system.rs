//! Time, randomness and the log.

use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;
use jiff::Timestamp;
use wasm_bindgen::{JsCast, UnwrapThrowExt};
use web_sys::WorkerGlobalScope;
use worker::{Date, Delay, console_log, js_sys};

use crate::ports::{Clock, Log, Random};

/// The most that `crypto.getRandomValues` gives at once.
const MAX_RANDOM_BYTES: usize = 65_536;
/// `setTimeout` takes a longer delay for none at all.
const MAX_DELAY: Duration = Duration::from_millis(i32::MAX as u64);

pub(super) struct System;

pub(super) fn global_scope() -> WorkerGlobalScope {
    js_sys::global().unchecked_into()
}

impl Clock for System {
    fn now(&self) -> Timestamp {
        Timestamp::UNIX_EPOCH + Duration::from_millis(Date::now().as_millis())
    }

    fn sleep(&self, duration: Duration) -> LocalBoxFuture<'static, ()> {
        // `Delay` wakes only the first waker that it sees, but each chunk of a streamed response is
        // polled by a new task. `Shared` gives it one waker, and passes the wake-up to the current one.
        Delay::from(duration.min(MAX_DELAY)).shared().boxed_local()
    }
}

impl Random for System {
    fn fill(&self, bytes: &mut [u8]) {
        let crypto = global_scope().crypto().expect_throw("Workers has crypto");
        for part in bytes.chunks_mut(MAX_RANDOM_BYTES) {
            let filled = crypto.get_random_values_with_u8_array(part);
            filled.expect_throw("Workers has randomness");
        }
    }
}

impl Log for System {
    fn line(&self, line: &str) {
        console_log!("{line}");
    }
}
