//! Work that outlives the call that began it: the rest of a write whose call was cancelled, and
//! the check of an index that will soon expire.

use futures_channel::mpsc::{UnboundedSender, unbounded};
use futures_channel::oneshot;
use futures_util::StreamExt;
use futures_util::future::{FutureExt, LocalBoxFuture, pending};

use crate::future::run_until;

/// The queue through which calls hand such work to their transport.
#[derive(Clone)]
pub struct TaskQueue(UnboundedSender<LocalBoxFuture<'static, ()>>);

impl TaskQueue {
    /// The transport runs the future to its end, whatever becomes of the calls. It ends once every
    /// clone of `Self` has been dropped and every task has finished.
    pub fn channel() -> (Self, impl Future<Output = ()>) {
        let (sender, tasks) = unbounded();
        (Self(sender), tasks.for_each_concurrent(None, |task| task))
    }

    /// Queues `task`, or drops it if nobody runs the channel.
    pub(super) fn spawn(&self, task: impl Future<Output = ()> + 'static) {
        let _ = self.0.unbounded_send(task.boxed_local());
    }

    /// Runs `write`. A change can take several requests, so once `has_begun` is true, dropping this
    /// future no longer cancels it.
    pub(super) async fn run_write<T: 'static>(
        &self,
        write: impl Future<Output = T> + 'static,
        has_begun: impl Fn() -> bool,
    ) -> T {
        let mut write = write.boxed_local();
        if let Some(outcome) = run_until(&mut write, has_begun).await {
            return outcome;
        }
        let (sender, outcome) = oneshot::channel();
        let write = write.map(|outcome| drop(sender.send(outcome))).shared();
        // If nobody runs the channel, the write still goes on for as long as the call does.
        self.spawn(write.clone());
        write.await;
        match outcome.await {
            Ok(outcome) => outcome,
            Err(oneshot::Canceled) => pending().await,
        }
    }
}
