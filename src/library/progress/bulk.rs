//! Writes thousands of progress records in steps, and stops while the call can still answer.

use std::cell::Cell;
use std::time::Duration;

use jiff::Timestamp;

use super::undo::{Change, UndoStatus};
use crate::abs::api::progress::{ProgressTarget, ProgressUpdate};
use crate::abs::records::ProgressIndex;
use crate::abs::{Client, PARALLEL_REQUESTS};
use crate::error::{Code, Error, Result};
use crate::ports::Ports;

/// Audiobookshelf serves others between the records of a batch. A busy one takes 25 ms for each.
const RECORDS_PER_REQUEST: usize = 100;
/// Other writers wait 45 seconds for the lock, and a Worker outlives its client by 30.
const MAX_TIME: Duration = Duration::from_secs(25);
/// These requests are kept for reading back, for a retry, and for finding an active player.
const RESERVED_REQUESTS: usize = 3 + PARALLEL_REQUESTS;
/// Up to this many records are removed without being emptied first.
const MAX_REMOVED_DIRECTLY: usize = 25;

/// The writes of one call. Create it when the call begins.
pub(crate) struct BulkWriter<'a> {
    abs: &'a Client,
    ports: &'a Ports,
    started: Timestamp,
    has_written: Cell<bool>,
}

impl<'a> BulkWriter<'a> {
    pub(crate) fn new(abs: &'a Client, ports: &'a Ports) -> Self {
        Self {
            abs,
            ports,
            started: ports.clock.now(),
            has_written: Cell::new(false),
        }
    }

    /// Finishes the first of `targets`, as many as the call allows, and returns how many it sent.
    pub(crate) async fn finish(&self, targets: &[ProgressTarget<'_>]) -> Result<usize> {
        let finished = || ProgressUpdate {
            is_finished: Some(true),
            ..ProgressUpdate::default()
        };
        let mut num_sent = 0;
        for chunk in targets.chunks(RECORDS_PER_REQUEST) {
            if self.is_spent() {
                break;
            }
            let updates = Vec::from_iter(chunk.iter().map(|target| (*target, finished())));
            self.check(self.abs.update_progress_batch(&updates).await)?;
            num_sent += chunk.len();
        }
        Ok(num_sent)
    }

    /// Undoes the `changes` that nothing has overwritten. Returns false if the call had to stop early.
    pub(crate) async fn undo(
        &self,
        changes: &[Change],
        progress: &ProgressIndex<'_>,
    ) -> Result<bool> {
        let (mut restores, mut emptyings, mut removals) = (Vec::new(), Vec::new(), Vec::new());
        for change in changes {
            let status = change.status(progress);
            if matches!(status, UndoStatus::Restored | UndoStatus::ChangedSince) {
                continue;
            }
            let target = ProgressTarget {
                item: &change.item,
                episode: change.episode.as_ref(),
                length: None,
                stored: change.current(progress),
            };
            if let Some(before) = &change.before {
                restores.push((target, before.clone()));
            } else if let Some(made) = target.stored {
                removals.push(made);
                if status == UndoStatus::Pending {
                    emptyings.push((target, made.state().emptied()));
                }
            }
        }
        // Each removal is a request, so thousands take several calls. An empty record already counts
        // as not started, and emptying goes in batches.
        if removals.len() > MAX_REMOVED_DIRECTLY {
            restores.extend(emptyings);
        }
        for chunk in restores.chunks(RECORDS_PER_REQUEST) {
            if self.is_spent() {
                return Ok(false);
            }
            self.check(self.abs.restore_progress_batch(chunk).await)?;
        }
        for record in removals {
            if self.is_spent() {
                return Ok(false);
            }
            self.check(self.abs.delete_progress(record).await)?;
        }
        Ok(true)
    }

    /// Every call sends at least one write, so that repeating it always gets further.
    fn is_spent(&self) -> bool {
        let max_requests = self.ports.limits.requests_per_call;
        self.has_written.get()
            && (self.ports.clock.since(self.started) > MAX_TIME
                || max_requests
                    .is_some_and(|limit| self.abs.requests_sent() + RESERVED_REQUESTS >= limit))
    }

    /// A failure after the first write must not claim that nothing was changed.
    fn check(&self, written: Result<()>) -> Result<()> {
        let has_written = self.has_written.replace(true);
        written.map_err(|error| {
            if !has_written {
                return error;
            }
            let message =
                format!("Only part of the change was made. Repeat this call to continue. {error}");
            Error::new(Code::OutcomeUnknown, message)
        })
    }
}

#[cfg(test)]
mod tests {
    use std::rc::Rc;

    use futures_executor::block_on;
    use http::Response;

    use super::*;
    use crate::abs::records::Progress;
    use crate::auth::ApiKey;
    use crate::config::tests::read;
    use crate::ports::Body;
    use crate::testing::TestPorts;

    #[test]
    fn a_call_stops_at_its_limit_of_time_or_requests() {
        let record = Progress::default();
        let targets = vec![ProgressTarget::of_record(&record); RECORDS_PER_REQUEST * 3];
        for (max_requests, seconds_used, num_requests) in [
            (None, 25, 3),
            (None, 26, 1),
            (Some(RESERVED_REQUESTS + 2), 0, 2),
            (Some(1), 0, 1),
        ] {
            let mut test = TestPorts::new(|_| Ok(Response::new(Body::from("OK".to_owned()))));
            test.ports.limits.requests_per_call = max_requests;
            let config = read(&[
                ("AUDIOBOOKSHELF_URL", "https://abs.example"),
                ("AUDIOBOOKSHELF_API_KEY", "the-key-of-this-test"),
            ])
            .unwrap();
            let key = Rc::new(ApiKey(config.api_key.unwrap()));
            let abs = Client::new(test.ports.clone(), config.upstream.unwrap(), key);
            let writer = BulkWriter::new(&abs, &test.ports);
            test.clock.advance(Duration::from_secs(seconds_used));
            let num_sent = block_on(writer.finish(&targets));
            assert_eq!(num_sent, Ok(num_requests * RECORDS_PER_REQUEST));
        }
    }
}
