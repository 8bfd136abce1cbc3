//! Holds a call at its first write request, so that the write lock is taken as late as possible.

use std::cell::Cell;

use futures_util::lock::{Mutex, MutexGuard};

/// A new barrier is open, and lets writes through.
#[derive(Default)]
pub struct WriteBarrier {
    gate: Mutex<()>,
    is_reached: Cell<bool>,
    is_passed: Cell<bool>,
}

impl WriteBarrier {
    /// Makes writes wait until the guard is dropped.
    pub async fn close(&self) -> MutexGuard<'_, ()> {
        self.gate.lock().await
    }

    /// Waits until the barrier is open. Call it before anything that needs the write lock.
    pub async fn pass(&self) {
        self.is_reached.set(true);
        drop(self.gate.lock().await);
        self.is_passed.set(true);
    }

    /// True once the call has reached its first write.
    pub fn is_reached(&self) -> bool {
        self.is_reached.get()
    }

    /// True once the call's change has begun.
    pub fn is_passed(&self) -> bool {
        self.is_passed.get()
    }
}
