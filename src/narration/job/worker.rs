//! One bounded step of a job, whichever runtime asks for it.

use std::pin::pin;
use std::rc::Rc;
use std::time::Duration;

use futures_util::future::select;
use jiff::Timestamp;

use super::context::{Credentials, JobContext};
use super::error::{JobError, MAX_ATTEMPTS};
use super::finish::finish;
use super::parts::PART;
use super::record::{Attempts, BOOK, JOB, Job, LEASE, PREFIX, Status, key, lease_key, partition};
use super::speech::SpeechStep;
use super::upload::upload_next_file;
use crate::config::Config;
use crate::error::Result;
use crate::narration::audio::Recording;
use crate::narration::delivery::UploadStatus;
use crate::narration::finished::FinishedAudiobook;
use crate::ports::Ports;
use crate::storage::Lease;

const WAIT_FOR_STORE: Duration = Duration::from_secs(30);
/// A step removes at most this many chunks. Removing a chunk reads it, and a Worker frees that
/// memory only when it pauses.
const CHUNKS_PER_STEP: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Next {
    Nothing,
    /// The next step is due at this time, which may have passed already.
    At(Timestamp),
    /// Another worker holds the lease. If that one has died, it is free within [`LEASE`].
    Busy,
}

pub struct Worker {
    pub config: Rc<Config>,
    pub ports: Ports,
    pub credentials: Credentials,
}

impl Worker {
    /// Starts requests for about `budget`, and then waits for those in flight, which are paid for.
    pub async fn step(&self, task: &str, budget: Duration) -> Next {
        let Some(id) = task.strip_prefix(PREFIX).filter(|_| !self.config.read_only) else {
            return Next::Nothing;
        };
        self.leased_step(id, budget).await.unwrap_or_else(|error| {
            self.context()
                .log(id, "state_unavailable", Some(&error.message));
            Next::At(self.ports.clock.after(WAIT_FOR_STORE))
        })
    }

    async fn leased_step(&self, id: &str, budget: Duration) -> Result<Next> {
        let clock = &self.ports.clock;
        match self.next(id).await? {
            Next::At(due) if due <= clock.now() => {}
            later => return Ok(later),
        }
        let Some(lease) = Lease::take(&self.ports, lease_key(id), LEASE).await? else {
            return Ok(Next::Busy);
        };
        let outcome = match Job::load(&self.ports, id).await? {
            Some(job) if job.due(&**clock).is_some_and(|due| due <= clock.now()) => {
                let (work, renew_lease) = (
                    pin!(self.work(&job, clock.after(budget))),
                    pin!(self.renew_lease(&lease, &job)),
                );
                select(work, renew_lease).await.factor_first().0
            }
            _ => Ok(()),
        };
        lease.release().await?;
        outcome?;
        // Read after the release, so that it shows the request of anyone who found the lease held.
        self.next(id).await
    }

    async fn next(&self, id: &str) -> Result<Next> {
        let job = Job::load(&self.ports, id).await?;
        Ok(job
            .and_then(|job| job.due(&*self.ports.clock))
            .map_or(Next::Nothing, Next::At))
    }

    /// Renews the lease until it is lost or the job is deleted. Returning ends the work.
    async fn renew_lease(&self, lease: &Lease<'_>, job: &Job) -> Result<()> {
        loop {
            self.ports.clock.sleep(Lease::RENEWAL).await;
            let current = Job::load(&self.ports, &job.id).await?;
            let was_deleted = current.is_some_and(|current| current.is_deleted && !job.is_deleted);
            if was_deleted || !lease.extend(LEASE).await? {
                return Ok(());
            }
        }
    }

    async fn work(&self, job: &Job, deadline: Timestamp) -> Result<()> {
        if job.is_deleted {
            return self.remove(job).await;
        }
        // Counted beforehand, so that a step that crashes its worker is not repeated for ever.
        let begin = |job: &mut Job| {
            job.attempts.count += 1;
            if job.status == Status::Queued {
                job.status = Status::Running;
            }
        };
        Job::change(&self.ports, &job.id, begin).await?;
        let outcome = if job.attempts.count >= MAX_ATTEMPTS {
            Err(JobError::permanent(
                "The server was interrupted each time it tried. Its log may say why.".into(),
            ))
        } else if job.is_speaking() && job.next_part().is_none() {
            finish(&self.context(), job).await
        } else if job.is_speaking() {
            SpeechStep { cx: self.context() }.run(job, deadline).await
        } else {
            upload_next_file(&self.context(), job)
                .await
                .map_err(JobError::from)
        };
        match outcome {
            Ok(()) => Ok(()),
            Err(error) => self.record_failure(&job.id, &error).await,
        }
    }

    /// Sets the time of the next attempt, or gives up.
    async fn record_failure(&self, id: &str, error: &JobError) -> Result<()> {
        let Some(job) = Job::load(&self.ports, id)
            .await?
            .filter(|job| !job.is_deleted)
        else {
            return Ok(());
        };
        let message = || Some(error.message.clone());
        if let Some(wait) = error.wait(job.attempts.count) {
            let next = Some(self.ports.clock.after(wait));
            let postpone =
                |job: &mut Job| (job.attempts.next, job.attempts.setback) = (next, message());
            return Job::change(&self.ports, id, postpone).await.map(drop);
        }
        if job.is_speaking() {
            self.context()
                .settle(&job, job.spoken.bytes, job.characters_left())
                .await?;
        }
        let give_up = |job: &mut Job| {
            job.attempts = Attempts::default();
            match (job.is_speaking(), &mut job.delivery) {
                (false, Some(delivery)) => {
                    (delivery.stage, delivery.failure) = (UploadStatus::Failed, message())
                }
                _ => (job.status, job.failure) = (Status::Failed, message()),
            }
        };
        // The cause can quote the provider, and so the user's text.
        self.context().log(id, "failed", None);
        Job::change(&self.ports, id, give_up).await.map(drop)
    }

    /// Removes a deleted job. Its own record goes last, so that an interrupted removal is taken up
    /// again.
    async fn remove(&self, job: &Job) -> Result<()> {
        self.context().user(job).forget_audiobook(job).await?;
        let (store, partition) = (&self.ports.store, partition(&job.id));
        // Records go before the audio that they name, since a newer release's must keep theirs.
        store
            .remove_record::<FinishedAudiobook>(&key(&job.id, BOOK))
            .await?;
        for part in store.keys(&partition, PART).await? {
            store.remove_record::<Recording>(&part).await?;
        }
        if !store.remove_chunks(&partition, CHUNKS_PER_STEP).await? {
            store.remove_record::<Job>(&key(&job.id, JOB)).await?;
        }
        Ok(())
    }

    fn context(&self) -> JobContext {
        JobContext {
            config: self.config.clone(),
            ports: self.ports.clone(),
            credentials: self.credentials,
        }
    }
}
