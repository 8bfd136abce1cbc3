//! Holds a call at its first write request, so that the write lock is taken as late as possible.

use std::cell::Cell;

use futures_util::lock::{Mutex, MutexGuard};

/// It is open until it is closed.
#[derive(Default)]
pub struct WriteBarrier {
    gate: Mutex<()>,
    is_reached: Cell<bool>,
    is_passed: Cell<bool>,
}

impl WriteBarrier {
    /// Writes wait until the guard is dropped.
    pub async fn close(&self) -> MutexGuard<'_, ()> {
        self.gate.lock().await
    }

    /// Comes before anything that needs the write lock.
    pub async fn pass(&self) {
        self.is_reached.set(true);
        drop(self.gate.lock().await);
        self.is_passed.set(true);
    }

    /// Whether the call has come to its first write.
    pub fn is_reached(&self) -> bool {
        self.is_reached.get()
    }

    /// Whether the call's change has begun.
    pub fn is_passed(&self) -> bool {
        self.is_passed.get()
    }
}
