//! Finds and copies speech that another audiobook of the same document already has. Each audiobook
//! keeps its own copy, so deleting one leaves the other whole.

use std::ops::Range;

use futures_util::TryStreamExt;
use serde::{Deserialize, Serialize};

use super::audio::{Clip, Recording};
use super::job::error::JobError;
use super::job::parts;
use super::job::record::{Job, partition};
use super::user_documents::Document;
use super::user_store::UserStore;
use crate::error::{Error, Result};
use crate::ports::Ports;

/// Only this many of a document's newest audiobooks are searched, since each costs a read.
const MAX_SOURCES: usize = 100;

/// The parts of a job that are copied instead of spoken.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Reuse {
    runs: Vec<Run>,
    /// The parts whose copies did not fit the rest of the audiobook. The provider speaks them.
    rejected: Vec<usize>,
}

/// Consecutive parts that come from one audiobook.
#[derive(Clone, Serialize, Deserialize)]
struct Run {
    audiobook: String,
    parts: Range<usize>,
    /// Where the parts are in the job's own count of characters.
    characters: Range<u64>,
}

impl Reuse {
    /// Returns the id of the audiobook that a part is copied from.
    pub(super) fn source(&self, part: usize) -> Option<&str> {
        let run = self.runs.iter().find(|run| run.parts.contains(&part))?;
        (!self.rejected.contains(&part)).then_some(&run.audiobook)
    }

    pub(super) fn reject(&mut self, part: usize) {
        if self.source(part).is_some() {
            self.rejected.push(part);
        }
    }

    /// Returns how many of the characters after the first `done` are copied.
    pub(super) fn characters_after(&self, done: u64) -> u64 {
        let left = |run: &Run| {
            run.characters
                .end
                .saturating_sub(run.characters.start.max(done))
        };
        self.runs.iter().map(left).sum()
    }

    fn add(&mut self, audiobook: &str, part: usize, characters: Range<u64>) {
        match self.runs.last_mut() {
            Some(run) if run.audiobook == audiobook && run.parts.end == part => {
                (run.parts.end, run.characters.end) = (part + 1, characters.end);
            }
            _ => self.runs.push(Run {
                audiobook: audiobook.into(),
                parts: part..part + 1,
                characters,
            }),
        }
    }
}

/// Decides which of the job's remaining parts are copied, and from where.
pub(super) async fn plan(user: &UserStore, document: &Document, job: &mut Job) -> Result<()> {
    let mut sources = Vec::new();
    for (id, _) in document.audiobooks.iter().rev().take(MAX_SOURCES) {
        // A record that cannot be read, such as a newer release's, must not stop this audiobook.
        let other = Job::load(&user.ports, id).await.ok().flatten();
        sources.extend(other.filter(|other| {
            other.id != job.id
                && !other.is_deleted
                && other.speaker == job.speaker
                && other.options == job.options
        }));
    }
    let mut reuse = Reuse {
        runs: Vec::new(),
        rejected: job.reuse.rejected.clone(),
    };
    let words = match sources.is_empty() {
        true => Vec::new(),
        false => parts::all_spoken_words(user, job).await?,
    };
    let mut end = 0;
    for (part, words) in Vec::from_iter(job.part_indexes()).into_iter().zip(words) {
        let characters = end..end + words.chars().count() as u64;
        end = characters.end;
        let has_it = |other: &&Job| other.has_part(part) && other.has_spoken(&(part..part + 1));
        let is_wanted = match job.has_spoken(&(part..part + 1)) {
            true => job.reuse.source(part).is_some(),
            false => !reuse.rejected.contains(&part),
        };
        if let Some(source) = sources.iter().find(has_it).filter(|_| is_wanted) {
            job.needs_wav |= source.needs_wav;
            reuse.add(&source.id, part, characters);
        }
    }
    job.reuse = reuse;
    Ok(())
}

/// Returns a part of another audiobook without its pause. If the part has gone, the job fails,
/// because nobody has agreed to pay for it.
pub(super) async fn copy(
    ports: &Ports,
    audiobook: &str,
    part: usize,
) -> Result<(Clip, Vec<u8>), JobError> {
    let Some(Recording { mut clip, blob }) = parts::recording(ports, audiobook, part).await? else {
        return Err(JobError::permanent(format!(
            "Audiobook {audiobook} was deleted before its speech had been copied, so those \
             chapters need new speech."
        )));
    };
    let chunks = ports
        .store
        .clone()
        .read_blob(&partition(audiobook), &blob, 0..blob.length);
    let mut sound = chunks
        .map_ok(Vec::from)
        .try_concat()
        .await
        .map_err(Error::from)?;
    clip.remove_pause(&mut sound);
    Ok((clip, sound))
}
