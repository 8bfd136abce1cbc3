//! A job's stored record, and the keys of what it stores.

use std::ops::Range;
use std::time::Duration;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::error::MAX_WAIT;
use super::provider_speed::ProviderSpeed;
use super::spoken::Spoken;
use crate::auth::CredentialRef;
use crate::error::Result;
use crate::narration::delivery::{Delivery, UploadStatus};
use crate::narration::options::SpeechOptions;
use crate::narration::provider::VoiceSettings;
use crate::narration::reuse::Reuse;
use crate::narration::split::MAX_PART_BYTES;
use crate::ports::{Clock, Key, Ports};
use crate::storage::Record;

pub(super) const PREFIX: &str = "job-";
pub(crate) const JOB: &str = "job";
pub(crate) const BOOK: &str = "book";
/// How long a job waits for a worker that has died.
pub const LEASE: Duration = Duration::from_secs(10);
/// In less text than this, titles and pauses would distort an estimate of the whole.
const CHARACTERS_TO_EXTRAPOLATE: u64 = 5000;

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
    /// The position of its chapter, counted from 1, if it is one chapter of several.
    pub chapter: Option<usize>,
    /// See [`Self::scope`]. Releases up to 0.3.0 stored only `chapter`.
    pub(crate) scope: Option<String>,
    pub speaker: VoiceSettings,
    #[serde(default)]
    pub options: SpeechOptions,
    /// The characters that go to the provider, with the pronunciations in place.
    pub characters: u64,
    pub(crate) text_bytes: u64,
    /// The document's parts from the first to the last that the audiobook has.
    pub(crate) parts: Range<usize>,
    /// The chapters within `parts` that were not asked for.
    #[serde(default)]
    pub(crate) skipped: Vec<Range<usize>>,
    #[serde(default)]
    pub(in crate::narration) reuse: Reuse,
    /// How long an ordinary voice would take. Releases up to 0.3.0 stored none.
    pub(crate) planned_milliseconds: Option<u64>,
    #[serde(default)]
    pub(in crate::narration) provider_speed: ProviderSpeed,
    /// True once the provider has shown that it gives WAV and not MP3.
    #[serde(default)]
    pub(crate) needs_wav: bool,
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
    /// Format 2 adds `options` and `skipped`. An earlier release would go on without them.
    const FORMAT: u32 = 2;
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
    /// Returns the characters that the provider has still to speak.
    pub fn characters_left(&self) -> u64 {
        let done = self.spoken.characters;
        self.characters
            .saturating_sub(done + self.reuse.characters_after(done))
    }

    /// Returns the characters whose speech comes from other audiobooks, at no cost.
    pub fn characters_reused(&self) -> u64 {
        self.reuse.characters_after(0)
    }

    pub fn percent(&self) -> u64 {
        self.spoken.characters * 100 / self.characters.max(1)
    }

    pub fn milliseconds(&self) -> u64 {
        self.spoken.milliseconds()
    }

    /// Estimates the length of the whole audiobook, from the voice's own pace once that is known.
    pub fn estimated_milliseconds(&self) -> Option<u64> {
        match self.spoken.characters {
            done if done >= self.characters.clamp(1, CHARACTERS_TO_EXTRAPOLATE) => {
                Some(self.milliseconds() * self.characters / done)
            }
            _ => self.planned_milliseconds,
        }
    }

    /// Estimates how long the rest of the speech will take to make.
    pub fn time_left(&self) -> Option<Duration> {
        let time = self.provider_speed.time_for(self.characters_left());
        time.filter(|_| self.is_speaking())
    }

    /// Names the chapters, as in "chapters 3-5", unless it is the whole document. The name holds
    /// none of the document's words.
    pub fn scope(&self) -> Option<String> {
        let chapter = self.chapter.map(|position| format!("chapter {position}"));
        self.scope.clone().or(chapter)
    }

    /// Returns the audiobook's title, from those of its document and its own chapters.
    pub(crate) fn title(&self, document: &str, chapters: &[&str]) -> String {
        match (self.scope(), chapters) {
            (None, _) => document.into(),
            (Some(_), [only]) => format!("{document}: {only}"),
            (Some(scope), _) => format!("{document} ({scope})"),
        }
    }

    /// Returns the indexes in the document of the parts that the audiobook has, in order.
    pub(crate) fn part_indexes(&self) -> impl Iterator<Item = usize> {
        self.parts.clone().filter(|index| self.has_part(*index))
    }

    pub(crate) fn has_part(&self, index: usize) -> bool {
        self.parts.contains(&index) && !self.skipped.iter().any(|gap| gap.contains(&index))
    }

    /// Returns the index of the first part that is still to be spoken.
    pub(crate) fn next_part(&self) -> Option<usize> {
        self.part_indexes().nth(self.spoken.parts)
    }

    /// Returns true if all of `parts`, which are the job's own, have been spoken.
    pub(crate) fn has_spoken(&self, parts: &Range<usize>) -> bool {
        let skipped = self.skipped.iter().filter(|gap| gap.end <= parts.start);
        let skipped: usize = skipped.map(Range::len).sum();
        parts.end <= self.parts.start + skipped + self.spoken.parts
    }

    /// Returns how many requests may be in flight. After a failure, one at a time shows whether the
    /// provider has recovered.
    pub(super) fn parts_at_once(&self) -> usize {
        match self.attempts.setback {
            Some(_) => 1,
            None => self.provider_speed.parts_at_once(),
        }
    }

    /// Returns the characters that a deleted job gives back. Those in flight may have been billed.
    pub(crate) fn characters_never_sent(&self) -> u64 {
        let in_flight = match self.status {
            Status::Queued => 0,
            _ => self.parts_at_once() * MAX_PART_BYTES,
        };
        self.characters_left().saturating_sub(in_flight as u64)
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

    /// Marks the job as deleted, and wakes a worker to remove its audio. Returns the job as it stopped.
    pub(crate) async fn cancel(ports: &Ports, id: &str) -> Result<Option<Self>> {
        let job = Self::change(ports, id, |job| job.is_deleted = true).await?;
        ports.scheduler.wake(&partition(id)).await?;
        Ok(job)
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
