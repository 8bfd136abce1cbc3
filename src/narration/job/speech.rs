//! The step that speaks the next few parts.

use std::cell::Cell;
use std::future::ready;
use std::pin::pin;

use futures_util::{StreamExt, stream};
use jiff::Timestamp;

use super::{Attempts, BOOK, JOB, Job, Setback, Spoken, Status, Worker, key, partition};
use crate::config::{DAILY_CHARACTERS, Provider};
use crate::error::{Error, Result};
use crate::narration::audio::{Clip, Recording};
use crate::narration::pace::Pace;
use crate::narration::{Book, Track, UserDocuments, provider};
use crate::ports::Key;

pub(super) const PARTS_AT_ONCE: usize = 3;
/// A Worker on the free plan may make 50 requests in one invocation.
const PARTS_PER_STEP: usize = 30;
pub(super) const PART: &str = "part-";

impl Worker {
    pub(super) async fn speak(&self, job: &Job, deadline: Timestamp) -> Result<(), Setback> {
        let next = job.parts.start + job.spoken.parts;
        if next == job.parts.end {
            return Ok(self.finish(job).await?);
        }
        let provider = self
            .config
            .narration
            .provider(&job.speaker.provider)
            .ok_or_else(|| {
                Setback::lasting(format!(
                    "SPEECH_PROVIDERS no longer lists {}.",
                    job.speaker.provider
                ))
            })?;
        let narrator = self.narrator(job);
        // The space that was set aside is an estimate.
        let stay_within_limit = |shelf: &mut UserDocuments| {
            shelf.resize(&job.id, |set_aside| set_aside.max(job.spoken.bytes));
            shelf.check_storage(&self.config.narration)?;
            shelf.document(&job.document).cloned()
        };
        let document = &narrator.change_shelf(stay_within_limit).await?;
        let parts = narrator
            .parts(
                &job.document,
                next..job.parts.end.min(next + PARTS_PER_STEP),
            )
            .await?;

        let (has_stopped, checked) = (&Cell::new(false), &Cell::new(None));
        let is_in_time = |index| index < next + PARTS_AT_ONCE || self.ports.clock.now() < deadline;
        let recordings = stream::iter((next..).zip(&parts))
            .take_while(|(index, _)| ready(!has_stopped.get() && is_in_time(*index)))
            .then(|(index, words)| async move {
                let access = self.check_access(job, document, checked).await;
                // Set at once, because the next part would rely on this check.
                (index, words, access.inspect_err(|_| has_stopped.set(true)))
            })
            .map(|(index, words, access)| async move {
                let recording = match access {
                    Ok(()) => self.record(job, provider, index, words).await,
                    Err(setback) => Err(setback),
                };
                (
                    index,
                    words,
                    recording.inspect_err(|_| has_stopped.set(true)),
                )
            })
            .buffered(PARTS_AT_ONCE);
        let mut recordings = pin!(recordings);
        // After a setback the parts in flight still land, and the next step finds them stored.
        let mut setback: Option<Setback> = None;
        while let Some((index, words, recording)) = recordings.next().await {
            let outcome = match recording {
                Ok(recording) if setback.is_none() => {
                    self.advance(job, index, words, &recording).await
                }
                other => other.map(drop),
            };
            if let Err(new) = outcome {
                has_stopped.set(true);
                let new = self.count_waste(job, words, new).await;
                setback = setback.into_iter().chain([new]).reduce(Setback::and);
            }
        }
        setback.map_or(Ok(()), Err)
    }

    async fn count_waste(&self, job: &Job, words: &str, setback: Setback) -> Setback {
        if !setback.is_wasteful() {
            return setback;
        }
        let (characters, limit) = (
            words.chars().count() as u64,
            self.config.narration.daily_characters,
        );
        let surcharge = |shelf: &mut UserDocuments| Ok(shelf.surcharge(&job.id, characters, limit));
        match self.narrator(job).change_shelf(surcharge).await {
            Ok(false) => Setback::lasting(format!(
                "{} Another attempt would pass {DAILY_CHARACTERS}.",
                setback.message
            )),
            _ => setback,
        }
    }

    /// Speaks and stores a part, unless that has been done.
    async fn record(
        &self,
        job: &Job,
        provider: &Provider,
        index: usize,
        words: &str,
    ) -> Result<Recording, Setback> {
        if let Some(recording) = self.recording(job, index).await? {
            return Ok(recording);
        }
        let (clip, sound) = provider::speak(&self.ports, provider, &job.speaker, words).await?;
        let (store, partition) = (&self.ports.store, partition(&job.id));
        let stored = async {
            let blob = store
                .put_blob(&partition, self.ports.random.id(), &sound)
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
        let stored = self.ports.store.get_record(&part_key(job, index)).await?;
        Ok(stored.map(|stored| stored.record))
    }

    async fn advance(
        &self,
        job: &Job,
        index: usize,
        words: &str,
        recording: &Recording,
    ) -> Result<(), Setback> {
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
        let store = &self.ports.store;
        let Some(defect) = store.change_record(&key(&job.id, JOB), advance).await? else {
            return Ok(());
        };
        let discard = async {
            store.take(&part_key(job, index)).await?;
            store.remove_blob(&partition(&job.id), blob).await
        };
        discard.await.map_err(Error::from)?;
        Err(Setback::wasteful(format!(
            "The speech provider {} {defect}.",
            job.speaker.provider
        )))
    }

    async fn finish(&self, job: &Job) -> Result<()> {
        let narrator = self.narrator(job);
        let document = narrator.shelf().await?.document(&job.document)?.clone();
        let mut tracks = Vec::new();
        for chapter in narrator.chapters(&document).await? {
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
        let words = narrator.parts(&job.document, job.parts.clone()).await?;
        if let Some(spoken) = Spoken::before_short_part(&words, &tracks) {
            let rewind =
                |job: &mut Job| (job.spoken, job.attempts) = (spoken.clone(), Attempts::default());
            return Job::change(&self.ports, &job.id, rewind).await.map(drop);
        }
        let title = match (job.chapter, tracks.first()) {
            (Some(_), Some(track)) => format!("{}: {}", document.title, track.title),
            _ => document.title,
        };
        let book = Book {
            title,
            author: document.author,
            tracks,
        };
        let store = &self.ports.store;
        store
            .insert_record(&key(&job.id, BOOK), &book, None)
            .await?;
        let recordings = book.tracks.iter().flat_map(|track| &track.recordings);
        let blobs = recordings.map(|recording| &recording.blob);
        store.keep_only_blobs(&partition(&job.id), blobs).await?;
        self.settle(job, 0).await?;
        let finish =
            |job: &mut Job| (job.status, job.attempts) = (Status::Ready, Attempts::default());
        Job::change(&self.ports, &job.id, finish).await?;
        self.log(&job.id, "ready", None);
        Ok(())
    }
}

impl Spoken {
    /// The progress just before the first part that is too short for the pace of the later ones.
    /// It has that pace, so the next step rejects the part like any other and keeps the rest.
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

    /// What the provider did wrong, if `clip` cannot be the next part.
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
