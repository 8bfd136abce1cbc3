//! The step that speaks the next few parts.

use std::cell::Cell;
use std::future::ready;
use std::pin::pin;

use futures_util::{StreamExt, stream};
use jiff::Timestamp;

use super::context::JobContext;
use super::error::JobError;
use super::record::{Attempts, BOOK, JOB, Job, Spoken, Status, key, partition};
use crate::config::{DAILY_CHARACTERS, Provider};
use crate::error::{Error, Result};
use crate::narration::audio::{Clip, Recording, Track};
use crate::narration::documents::Documents;
use crate::narration::finished::FinishedAudiobook;
use crate::narration::pace::Pace;
use crate::narration::provider;
use crate::narration::user_documents::UserDocuments;
use crate::ports::Key;

pub(super) const PARTS_AT_ONCE: usize = 3;
/// A Worker on the free plan may make 50 requests in one invocation.
const PARTS_PER_STEP: usize = 30;
pub(super) const PART: &str = "part-";

pub(super) struct SpeechStep {
    pub cx: JobContext,
}

impl SpeechStep {
    pub(super) async fn run(&self, job: &Job, deadline: Timestamp) -> Result<(), JobError> {
        let next = job.parts.start + job.spoken.parts;
        if next == job.parts.end {
            return Ok(self.finish(job).await?);
        }
        let provider = self
            .cx
            .config
            .narration
            .provider(&job.speaker.provider)
            .ok_or_else(|| {
                JobError::permanent(format!(
                    "SPEECH_PROVIDERS no longer lists {}.",
                    job.speaker.provider
                ))
            })?;
        let user = self.cx.user(job);
        // The reserved storage is only an estimate.
        let stay_within_limit = |record: &mut UserDocuments| {
            record.resize(&job.id, |set_aside| set_aside.max(job.spoken.bytes));
            record.check_storage(&self.cx.config.narration)?;
            record.document(&job.document).cloned()
        };
        let document = &user.update(stay_within_limit).await?;
        let parts = Documents { user: &user }
            .parts(
                &job.document,
                next..job.parts.end.min(next + PARTS_PER_STEP),
            )
            .await?;

        let (has_stopped, checked) = (&Cell::new(false), &Cell::new(None));
        let is_in_time =
            |index| index < next + PARTS_AT_ONCE || self.cx.ports.clock.now() < deadline;
        let recordings = stream::iter((next..).zip(&parts))
            .take_while(|(index, _)| ready(!has_stopped.get() && is_in_time(*index)))
            .then(|(index, words)| async move {
                let access = self.cx.check_access(job, document, checked).await;
                // Set at once, because the next part would rely on this check.
                (index, words, access.inspect_err(|_| has_stopped.set(true)))
            })
            .map(|(index, words, access)| async move {
                let recording = match access {
                    Ok(()) => self.record(job, provider, index, words).await,
                    Err(error) => Err(error),
                };
                (
                    index,
                    words,
                    recording.inspect_err(|_| has_stopped.set(true)),
                )
            })
            .buffered(PARTS_AT_ONCE);
        let mut recordings = pin!(recordings);
        // After an error the parts in flight are still stored, and the next step finds them.
        let mut error: Option<JobError> = None;
        while let Some((index, words, recording)) = recordings.next().await {
            let outcome = match recording {
                Ok(recording) if error.is_none() => {
                    self.advance(job, index, words, &recording).await
                }
                other => other.map(drop),
            };
            if let Err(new) = outcome {
                has_stopped.set(true);
                let new = self.count_billed_failure(job, words, new).await;
                error = error.into_iter().chain([new]).reduce(JobError::and);
            }
        }
        error.map_or(Ok(()), Err)
    }

    async fn count_billed_failure(&self, job: &Job, words: &str, error: JobError) -> JobError {
        if !error.is_billed() {
            return error;
        }
        let (characters, limit) = (
            words.chars().count() as u64,
            self.cx.config.narration.daily_characters,
        );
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

    /// Speaks and stores a part, unless that has been done.
    async fn record(
        &self,
        job: &Job,
        provider: &Provider,
        index: usize,
        words: &str,
    ) -> Result<Recording, JobError> {
        if let Some(recording) = self.recording(job, index).await? {
            return Ok(recording);
        }
        let (clip, sound) = provider::speak(&self.cx.ports, provider, &job.speaker, words).await?;
        let (store, partition) = (&self.cx.ports.store, partition(&job.id));
        let stored = async {
            let blob = store
                .put_blob(&partition, self.cx.ports.random.id(), &sound)
                .await?;
            let recording = Recording { clip, blob };
            if store
                .insert_record(&part_key(job, index), &recording, None)
                .await?
                .is_some()
            {
                return Ok(recording);
            }
            // A worker that had lost its lease, and did not know yet, was first.
            store.remove_blob(&partition, &recording.blob).await?;
            self.recording(job, index).await?.ok_or_else(missing_part)
        };
        Ok(stored.await?)
    }

    async fn recording(&self, job: &Job, index: usize) -> Result<Option<Recording>> {
        let stored = self
            .cx
            .ports
            .store
            .get_record(&part_key(job, index))
            .await?;
        Ok(stored.map(|stored| stored.record))
    }

    async fn advance(
        &self,
        job: &Job,
        index: usize,
        words: &str,
        recording: &Recording,
    ) -> Result<(), JobError> {
        let Recording { clip, blob } = recording;
        let advance = |stored: &mut Option<Job>| {
            let Some(job) = stored.as_mut().filter(|job| !job.is_deleted) else {
                return Err(Error::not_found("The document was deleted."));
            };
            let spoken = &mut job.spoken;
            if job.parts.start + spoken.parts != index {
                return Ok(None);
            }
            let defect = spoken.defect_of(words, clip);
            if defect.is_none() {
                spoken.add(words, recording);
                job.attempts = Attempts::default();
            }
            Ok(defect)
        };
        let store = &self.cx.ports.store;
        let Some(defect) = store.change_record(&key(&job.id, JOB), advance).await? else {
            return Ok(());
        };
        let discard = async {
            store.take(&part_key(job, index)).await?;
            store.remove_blob(&partition(&job.id), blob).await
        };
        discard.await.map_err(Error::from)?;
        Err(JobError::billed(format!(
            "The speech provider {} {defect}.",
            job.speaker.provider
        )))
    }

    async fn finish(&self, job: &Job) -> Result<()> {
        let user = self.cx.user(job);
        let document = user.load().await?.document(&job.document)?.clone();
        let mut tracks = Vec::new();
        for chapter in (Documents { user: &user }).chapters(&document).await? {
            if job.parts.contains(&chapter.parts.start) {
                let mut recordings = Vec::new();
                for index in chapter.parts {
                    recordings.push(self.recording(job, index).await?.ok_or_else(missing_part)?);
                }
                tracks.push(Track {
                    title: chapter.title,
                    recordings,
                });
            }
        }
        let words = Documents { user: &user }
            .parts(&job.document, job.parts.clone())
            .await?;
        if let Some(spoken) = Spoken::before_short_part(&words, &tracks) {
            let rewind =
                |job: &mut Job| (job.spoken, job.attempts) = (spoken.clone(), Attempts::default());
            return Job::change(&self.cx.ports, &job.id, rewind).await.map(drop);
        }
        let title = match (job.chapter, tracks.first()) {
            (Some(_), Some(track)) => format!("{}: {}", document.title, track.title),
            _ => document.title,
        };
        let book = FinishedAudiobook {
            title,
            author: document.author,
            tracks,
        };
        let store = &self.cx.ports.store;
        store
            .insert_record(&key(&job.id, BOOK), &book, None)
            .await?;
        let recordings = book.tracks.iter().flat_map(|track| &track.recordings);
        let blobs = recordings.map(|recording| &recording.blob);
        store.keep_only_blobs(&partition(&job.id), blobs).await?;
        self.cx.settle(job, 0).await?;
        let finish =
            |job: &mut Job| (job.status, job.attempts) = (Status::Ready, Attempts::default());
        Job::change(&self.cx.ports, &job.id, finish).await?;
        self.cx.log(&job.id, "ready", None);
        Ok(())
    }
}

impl Spoken {
    /// Returns the progress just before the first part that is too short for the pace of the later
    /// ones. It has that pace, so the next step rejects the part like any other and keeps the rest.
    fn before_short_part(words: &[String], tracks: &[Track]) -> Option<Self> {
        let recordings = tracks.iter().flat_map(|track| &track.recordings);
        let parts = Vec::from_iter(words.iter().zip(recordings));
        let (mut pace, mut first_short) = (Pace::default(), None);
        for (index, (words, Recording { clip, .. })) in parts.iter().enumerate().rev() {
            let milliseconds = clip.format.milliseconds(clip.frames);
            if pace.is_under_half(words, milliseconds) {
                first_short = Some((index, pace));
            } else {
                pace.record(words, milliseconds);
            }
        }
        let (index, pace) = first_short?;
        let mut spoken = Self::default();
        for (words, recording) in &parts[..index] {
            spoken.add(words, recording);
        }
        let format = Some(parts[index].1.clip.format);
        Some(Self {
            pace,
            format,
            ..spoken
        })
    }

    /// Describes what the provider did wrong, if `clip` cannot be the next part.
    fn defect_of(&self, words: &str, clip: &Clip) -> Option<String> {
        if self.format.is_some_and(|format| format != clip.format) {
            return Some("changed its sample rate or channels in the middle of the book".into());
        }
        let milliseconds = clip.format.milliseconds(clip.frames);
        self.pace.is_too_short(words, milliseconds).then(|| {
            format!(
                "gave {:.1} seconds of speech for {} characters, which is too short to hold every \
                 word. Check that the voice speaks the text's language, at no more than twice \
                 the normal speed",
                milliseconds as f64 / 1000.0,
                words.chars().count()
            )
        })
    }

    fn add(&mut self, words: &str, Recording { clip, blob }: &Recording) {
        self.parts += 1;
        self.characters += words.chars().count() as u64;
        self.bytes += blob.length;
        self.frames += clip.frames;
        self.format = Some(clip.format);
        self.pace
            .record(words, clip.format.milliseconds(clip.frames));
    }
}

fn part_key(job: &Job, index: usize) -> Key {
    key(&job.id, &format!("{PART}{index}"))
}

fn missing_part() -> Error {
    Error::not_found(
        "A spoken part is missing from the server's state. Delete the document and add it again.",
    )
}
