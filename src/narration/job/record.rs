//! A job's stored record, and the keys of what it stores.

use std::ops::Range;
use std::time::Duration;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::error::MAX_WAIT;
use crate::auth::CredentialRef;
use crate::error::Result;
use crate::narration::audio::Format;
use crate::narration::delivery::{Delivery, UploadStatus};
use crate::narration::pace::Pace;
use crate::narration::provider::VoiceSettings;
use crate::ports::{Clock, Key, Ports};
use crate::storage::Record;

pub(super) const PREFIX: &str = "job-";
pub(crate) const JOB: &str = "job";
pub(crate) const BOOK: &str = "book";
/// How long a job waits for a worker that has died.
pub const LEASE: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Queued,
    Running,
    Ready,
    Failed,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Job {
    pub id: String,
    pub(crate) owner: String,
    pub document: String,
    /// The chapter, counted from 1, or `None` for a whole document.
    pub chapter: Option<usize>,
    pub speaker: VoiceSettings,
    pub characters: u64,
    pub(crate) text_bytes: u64,
    pub(crate) parts: Range<usize>,
    pub status: Status,
    pub spoken: Spoken,
    pub attempts: Attempts,
    pub failure: Option<String>,
    pub delivery: Option<Delivery>,
    pub(crate) is_deleted: bool,
    /// The credential of the call that last asked for the speech. Releases up to 0.2.1 stored none.
    pub(crate) credential: Option<CredentialRef>,
    /// True if the user agreed to the cost.
    #[serde(default)]
    pub(crate) is_confirmed: bool,
}

impl Record for Job {
    const FORMAT: u32 = 1;
}

/// The parts that are stored, from the first and without a gap.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Spoken {
    pub(super) parts: usize,
    pub characters: u64,
    pub bytes: u64,
    pub(super) frames: u64,
    pub(super) format: Option<Format>,
    #[serde(default)]
    pub(super) pace: Pace,
}

/// The attempts since the job last made progress.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Attempts {
    pub(super) count: u32,
    pub(super) next: Option<Timestamp>,
    /// The error of the last attempt.
    pub setback: Option<String>,
}

impl Job {
    pub fn characters_left(&self) -> u64 {
        self.characters.saturating_sub(self.spoken.characters)
    }

    pub fn percent(&self) -> u64 {
        self.spoken.characters * 100 / self.characters.max(1)
    }

    pub fn milliseconds(&self) -> u64 {
        let Spoken { format, frames, .. } = self.spoken;
        format.map_or(0, |format| format.milliseconds(frames))
    }

    pub fn is_speaking(&self) -> bool {
        matches!(self.status, Status::Queued | Status::Running)
    }

    /// Returns when the next step is due, if there is one.
    pub(crate) fn due(&self, clock: &(dyn Clock + 'static)) -> Option<Timestamp> {
        let stage = self.delivery.as_ref().map(|delivery| delivery.stage);
        let is_uploading = self.status == Status::Ready
            && matches!(stage, Some(UploadStatus::Waiting | UploadStatus::Uploading));
        let not_before = self
            .attempts
            .next
            .filter(|next| !self.is_deleted && clock.is_waiting(*next, MAX_WAIT));
        (self.is_deleted || self.is_speaking() || is_uploading)
            .then(|| not_before.unwrap_or_default())
    }

    pub(crate) async fn load(ports: &Ports, id: &str) -> Result<Option<Self>> {
        let stored = ports.store.get_record(&key(id, JOB)).await?;
        Ok(stored.map(|stored| stored.record))
    }

    /// Marks the job as deleted, and wakes a worker to remove its audio.
    pub(crate) async fn cancel(ports: &Ports, id: &str) -> Result<()> {
        Self::change(ports, id, |job| job.is_deleted = true).await?;
        Ok(ports.scheduler.wake(&partition(id)).await?)
    }

    /// Applies `change` and returns the changed job, or `None` if there is no such job.
    pub(crate) async fn change(
        ports: &Ports,
        id: &str,
        change: impl Fn(&mut Self),
    ) -> Result<Option<Self>> {
        let change = |job: &mut Option<Self>| {
            job.iter_mut().for_each(&change);
            Ok(job.clone())
        };
        ports.store.change_record(&key(id, JOB), change).await
    }
}

/// Returns the job's partition in the store, which is also its task name in the scheduler.
pub(crate) fn partition(id: &str) -> String {
    format!("{PREFIX}{id}")
}

/// Returns the key of the [`Lease`](crate::storage::Lease) that a worker holds on the job.
pub(crate) fn lease_key(id: &str) -> Key {
    key(id, "lease")
}

pub(crate) fn key(id: &str, name: &str) -> Key {
    Key::new(partition(id), name)
}
