//! A future combinator that `futures_util` lacks.

use std::task::Poll;

use futures_util::future::{FutureExt, poll_fn};

/// Runs `work` until it ends, or until it is waiting and `stop` is true.
pub(crate) async fn run_until<F: Future + Unpin>(
    work: &mut F,
    stop: impl Fn() -> bool,
) -> Option<F::Output> {
    poll_fn(|cx| match work.poll_unpin(cx) {
        Poll::Pending if stop() => Poll::Ready(None),
        poll => poll.map(Some),
    })
    .await
}
