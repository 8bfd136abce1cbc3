//! The step that speaks the next few parts.

use std::cell::Cell;
use std::future::ready;

use futures_util::{StreamExt, stream};
use jiff::Timestamp;

use super::{Attempts, BOOK, Job, Setback, Status, Worker, key, partition};
use crate::config::{DAILY_CHARACTERS, Provider};
use crate::error::{Error, Result};
use crate::narration::audio::Recording;
use crate::narration::{Book, Shelf, Track, provider};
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
        let stay_within_limit = |shelf: &mut Shelf| {
            shelf.resize(&job.id, |set_aside| set_aside.max(job.spoken.bytes));
            shelf.check_storage(&self.config.narration)
        };
        narrator.change_shelf(stay_within_limit).await?;
        let parts = narrator
            .parts(
                &job.document,
                next..job.parts.end.min(next + PARTS_PER_STEP),
            )
            .await?;

        let has_stopped = &Cell::new(false);
        let is_in_time = |index| index < next + PARTS_AT_ONCE || self.ports.clock.now() < deadline;
        let mut recordings = stream::iter((next..).zip(&parts))
            .take_while(|(index, _)| ready(!has_stopped.get() && is_in_time(*index)))
            .map(|(index, words)| async move {
                let recording = self.record(job, provider, index, words).await;
                (
                    index,
                    words,
                    recording.inspect_err(|_| has_stopped.set(true)),
                )
            })
            .buffered(PARTS_AT_ONCE);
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
        let surcharge = |shelf: &mut Shelf| Ok(shelf.surcharge(&job.id, characters, limit));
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
        let advance = |job: &mut Job| {
            let spoken = &mut job.spoken;
            if job.parts.start + spoken.parts == index
                && *spoken.format.get_or_insert(clip.format) == clip.format
            {
                spoken.parts += 1;
                spoken.characters += words.chars().count() as u64;
                spoken.bytes += blob.length;
                spoken.frames += clip.frames;
                job.attempts = Attempts::default();
            }
        };
        match Job::change(&self.ports, &job.id, advance).await? {
            Some(job) if !job.is_deleted && job.spoken.format == Some(clip.format) => Ok(()),
            Some(job) if !job.is_deleted => {
                let store = &self.ports.store;
                store
                    .take(&part_key(&job, index))
                    .await
                    .map_err(Error::from)?;
                store
                    .remove_blob(&partition(&job.id), blob)
                    .await
                    .map_err(Error::from)?;
                Err(Setback::wasteful("The speech provider changed its sample rate or channels in the middle of the book.".into()))
            }
            _ => Err(Setback::lasting("The document was deleted.".into())),
        }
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

fn part_key(job: &Job, index: usize) -> Key {
    key(&job.id, &format!("{PART}{index}"))
}

fn missing_part() -> Error {
    Error::not_found(
        "A spoken part is missing from the server's state. Delete the document and add it again.",
    )
}
