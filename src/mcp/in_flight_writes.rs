//! A change can take several requests, so one that has begun is finished even if its call is cancelled.

use futures_channel::mpsc::{UnboundedSender, unbounded};
use futures_channel::oneshot;
use futures_util::StreamExt;
use futures_util::future::{FutureExt, LocalBoxFuture, pending};

use crate::future::run_until;

/// The queue through which calls hand their transport the writes that must outlive them.
#[derive(Clone)]
pub struct InFlightWrites(UnboundedSender<LocalBoxFuture<'static, ()>>);

impl InFlightWrites {
    /// The transport runs the future to its end, whatever becomes of the calls. It ends once every
    /// clone of `Self` has been dropped and every write has finished.
    pub fn channel() -> (Self, impl Future<Output = ()>) {
        let (sender, writes) = unbounded();
        (
            Self(sender),
            writes.for_each_concurrent(None, |write| write),
        )
    }

    /// Runs `write`. Once `has_begun` is true, dropping this future no longer cancels the write.
    pub(super) async fn run<T: 'static>(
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
        let _ = self.0.unbounded_send(write.clone().boxed_local());
        write.await;
        match outcome.await {
            Ok(outcome) => outcome,
            Err(oneshot::Canceled) => pending().await,
        }
    }
}
