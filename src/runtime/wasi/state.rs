//! The state directory, and when to sweep it.

use std::cell::Cell;
use std::rc::Rc;
use std::time::{Duration, Instant};

use super::system::System;
use crate::runtime::directory_store::DirectoryStore;

const STATE_DIRECTORY: &str = "/state";
/// A sweep may block the instance's other work for this long.
pub(super) const SWEEP_SLICE: Duration = Duration::from_millis(50);
/// A busy instance reads the sweep marker at most once in this interval.
const SWEEP_CHECK_INTERVAL: Duration = Duration::from_secs(1);

pub(super) fn store() -> DirectoryStore {
    DirectoryStore::new(STATE_DIRECTORY, Rc::new(System), Rc::new(System))
}

/// Sweeps for one slice if a sweep is due or unfinished. It is cheap enough to call per request.
pub(super) fn sweep_if_due() {
    thread_local! {
        static LAST_FINISHED: Cell<Option<Instant>> = const { Cell::new(None) };
    }
    if LAST_FINISHED
        .get()
        .is_none_or(|last| last.elapsed() >= SWEEP_CHECK_INTERVAL)
    {
        let is_unfinished = store().sweep(SWEEP_SLICE);
        LAST_FINISHED.set((!is_unfinished).then(Instant::now));
    }
}
