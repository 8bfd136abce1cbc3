//! The step that speaks the next few parts.

use std::cell::Cell;
use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::FuturesOrdered;
use jiff::Timestamp;

use super::context::JobContext;
use super::error::JobError;
use super::parts::{self, missing_part, part_key};
use super::record::{Attempts, JOB, Job, key, partition};
use crate::config::{DAILY_CHARACTERS, Provider};
use crate::error::{Error, Result};
use crate::narration::audio::Recording;
use crate::narration::documents::Documents;
use crate::narration::provider::{self, SpeechRequest};
use crate::narration::user_documents::{Document, UserDocuments};
use crate::narration::{reuse, split};

/// A Worker on the free plan may make 50 requests in one invocation.
const PARTS_PER_STEP: usize = 30;
/// Encoding a part takes about a second on a fast core, and a Worker has 30 seconds of CPU time by default.
const WAV_PARTS_PER_STEP: usize = 6;
const CHAPTER_PAUSE: Duration = Duration::from_millis(2500);
const SCENE_PAUSE: Duration = Duration::from_millis(1500);

pub(super) struct SpeechStep {
    pub cx: JobContext,
}

struct Part {
    index: usize,
    /// The words that go to the provider.
    words: String,
    pause_after: Duration,
}

/// A part whose audio is in the store.
struct Recorded {
    recording: Recording,
    /// How long the provider took, unless the part was copied or an earlier step stored it.
    latency: Option<Duration>,
    was_wav: bool,
}

impl SpeechStep {
    pub(super) async fn run(&self, job: &Job, deadline: Timestamp) -> Result<(), JobError> {
        let (clock, provider) = (&self.cx.ports.clock, self.provider(job)?);
        let document = self.check_storage(job).await?;
        let parts = self.next_parts(job, &document).await?;

        let (has_failed, checked) = (&Cell::new(false), &Cell::new(None));
        let (mut in_flight, mut started) = (FuturesOrdered::new(), 0);
        let (mut latest, mut last_reply) = (job.clone(), clock.now());
        let mut error: Option<JobError> = None;
        loop {
            let at_once = latest.parts_at_once();
            let may_start = !has_failed.get()
                && in_flight.len() < at_once
                && (started < at_once || clock.now() < deadline)
                && !(latest.needs_wav && started >= WAV_PARTS_PER_STEP);
            if let Some(part) = parts.get(started).filter(|_| may_start) {
                if let Err(refusal) = self.cx.check_access(job, &document, checked).await {
                    has_failed.set(true);
                    error = Some(refusal);
                    continue;
                }
                let request = self.request(job, &latest, provider);
                in_flight.push_back(async move {
                    let recorded = self.record(job, &request, part).await;
                    (part, recorded.inspect_err(|_| has_failed.set(true)))
                });
                started += 1;
                continue;
            }
            let Some((part, recorded)) = in_flight.next().await else {
                return error.map_or(Ok(()), Err);
            };
            // After an error the parts in flight are still stored, and the next step finds them.
            let outcome = match recorded {
                Ok(recorded) if error.is_none() => {
                    let interval = clock.since(std::mem::replace(&mut last_reply, clock.now()));
                    let advanced = self.advance(job, part, &recorded, interval).await;
                    advanced.map(|job| latest = job)
                }
                other => other.map(drop),
            };
            if let Err(new) = outcome {
                has_failed.set(true);
                let new = self.note_failure(job, part, new).await;
                error = error.into_iter().chain([new]).reduce(JobError::and);
            }
        }
    }

    fn provider(&self, job: &Job) -> Result<&Provider, JobError> {
        let name = &job.speaker.provider;
        let provider = self.cx.config.narration.provider(name);
        provider
            .ok_or_else(|| JobError::permanent(format!("SPEECH_PROVIDERS no longer lists {name}.")))
    }

    /// Fails if the job has outgrown its reservation, which is only an estimate, and the limit.
    async fn check_storage(&self, job: &Job) -> Result<Document> {
        let check = |record: &mut UserDocuments| {
            record.resize(&job.id, |reserved| reserved.max(job.spoken.bytes));
            record.check_storage(&self.cx.config.narration)?;
            record.document(&job.document).cloned()
        };
        self.cx.user(job).update(check).await
    }

    async fn next_parts(&self, job: &Job, document: &Document) -> Result<Vec<Part>> {
        let user = &self.cx.user(job);
        let indexes = job.part_indexes().skip(job.spoken.parts);
        let indexes = Vec::from_iter(indexes.take(PARTS_PER_STEP));
        let words = parts::words(user, job, &indexes).await?;
        let chapters = Documents { user }.chapters(document).await?;
        let part = |(index, words): (usize, String)| Part {
            index,
            pause_after: if index + 1 == job.parts.end {
                Duration::ZERO
            } else if chapters
                .iter()
                .any(|chapter| chapter.parts.end == index + 1)
            {
                CHAPTER_PAUSE
            } else if split::ends_scene(&words) {
                SCENE_PAUSE
            } else {
                Duration::ZERO
            },
            words: job.options.pronounce(&words),
        };
        Ok(indexes.into_iter().zip(words).map(part).collect())
    }

    /// Makes a request for `job` from what its `latest` state shows of the provider.
    fn request<'a>(&self, job: &'a Job, latest: &Job, provider: &'a Provider) -> SpeechRequest<'a> {
        SpeechRequest {
            provider,
            speaker: &job.speaker,
            speed: job.options.speed,
            instructions: job.options.instructions.as_deref(),
            deadline: latest
                .provider_speed
                .deadline(self.cx.ports.limits.background_wait),
            asks_for_wav: latest.needs_wav,
            has_worked: latest.spoken.parts > 0,
        }
    }

    /// Remembers a timeout, and counts speech that was billed and lost against the daily limit.
    async fn note_failure(&self, job: &Job, part: &Part, error: JobError) -> JobError {
        if error.has_timed_out() {
            let note = |job: &mut Job| job.provider_speed.has_timed_out = true;
            // If the store is failing, recording the error itself will report that.
            let _ = Job::change(&self.cx.ports, &job.id, note).await;
        }
        if !error.is_billed() {
            return error;
        }
        let characters = part.words.chars().count() as u64;
        let limit = self.cx.config.narration.daily_characters;
        let add_billed =
            |record: &mut UserDocuments| Ok(record.charges.add_billed(&job.id, characters, limit));
        match self.cx.user(job).update(add_billed).await {
            Ok(false) => JobError::permanent(format!(
                "{} Another attempt would pass {DAILY_CHARACTERS}.",
                error.message
            )),
            _ => error,
        }
    }

    /// Speaks or copies, and stores, a part, unless that has been done.
    async fn record(
        &self,
        job: &Job,
        request: &SpeechRequest<'_>,
        part: &Part,
    ) -> Result<Recorded, JobError> {
        let ports = &self.cx.ports;
        if let Some(recording) = parts::recording(ports, &job.id, part.index).await? {
            return Ok(Recorded {
                recording,
                latency: None,
                was_wav: false,
            });
        }
        let ((mut clip, mut sound), latency, was_wav) = match job.reuse.source(part.index) {
            Some(source) => (reuse::copy(ports, source, part.index).await?, None, false),
            None => {
                let speech = provider::speak(ports, request, &part.words).await?;
                (
                    (speech.clip, speech.sound),
                    Some(speech.latency),
                    speech.was_wav,
                )
            }
        };
        clip.add_pause(&mut sound, part.pause_after);
        let (store, partition) = (&ports.store, partition(&job.id));
        let stored = async {
            let blob = store
                .put_blob(&partition, ports.random.id(), &sound)
                .await?;
            let recording = Recording { clip, blob };
            let key = part_key(&job.id, part.index);
            if store.insert_record(&key, &recording, None).await?.is_some() {
                return Ok(recording);
            }
            // A worker that had lost its lease, and did not know yet, was first.
            store.remove_blob(&partition, &recording.blob).await?;
            parts::recording(ports, &job.id, part.index)
                .await?
                .ok_or_else(missing_part)
        };
        Ok(Recorded {
            recording: stored.await?,
            latency,
            was_wav,
        })
    }

    /// Adds a part to the job's progress and returns the job, or discards a part that is defective.
    async fn advance(
        &self,
        job: &Job,
        part: &Part,
        recorded: &Recorded,
        interval: Duration,
    ) -> Result<Job, JobError> {
        let Recording { clip, blob } = &recorded.recording;
        let advance = |stored: &mut Option<Job>| {
            let Some(job) = stored.as_mut().filter(|job| !job.is_deleted) else {
                return Err(Error::not_found("The audiobook was deleted."));
            };
            if job.next_part() == Some(part.index) {
                let speed = job.options.speed_factor();
                if let Some(defect) = job.spoken.defect_of(&part.words, clip, speed) {
                    job.reuse.reject(part.index);
                    return Ok(Err(defect));
                }
                job.spoken.add(&part.words, &recorded.recording);
                job.attempts = Attempts::default();
                job.needs_wav |= recorded.was_wav;
                if let Some(latency) = recorded.latency {
                    job.provider_speed.record(&part.words, latency, interval);
                }
            }
            Ok(Ok(job.clone()))
        };
        let store = &self.cx.ports.store;
        let defect = match store.change_record(&key(&job.id, JOB), advance).await? {
            Ok(job) => return Ok(job),
            Err(defect) => defect,
        };
        let discard = async {
            store.take(&part_key(&job.id, part.index)).await?;
            store.remove_blob(&partition(&job.id), blob).await
        };
        discard.await.map_err(Error::from)?;
        Err(JobError::billed(format!(
            "The speech provider {} {defect}.",
            job.speaker.provider
        )))
    }
}
