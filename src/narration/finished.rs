//! The record that a finished job leaves.

use serde::{Deserialize, Serialize};

use super::audio::{AudioFile, Id3Tags, Track};
use super::job::record::{self as job, Job};
use super::metadata::BookMetadata;
use crate::storage::{Blob, Record};

const MAX_FILE_NAME_CHARS: usize = 50;

/// A finished audiobook.
#[derive(Clone, Serialize, Deserialize)]
pub struct FinishedAudiobook {
    pub title: String,
    /// The first author.
    pub author: Option<String>,
    /// Releases up to 0.3.0 stored neither this nor `metadata`, and their files stay as they were.
    pub(super) narrator: Option<String>,
    #[serde(default)]
    pub(super) metadata: BookMetadata,
    pub tracks: Vec<Track>,
}

impl Record for FinishedAudiobook {
    const FORMAT: u32 = 1;
}

impl FinishedAudiobook {
    pub fn file(&self, job: &Job) -> AudioFile {
        AudioFile::new(&job::partition(&job.id), &self.tags(), &self.tracks)
    }

    pub(super) fn tags(&self) -> Id3Tags<'_> {
        let metadata = &self.metadata;
        let series = metadata.series.first();
        Id3Tags {
            book: &self.title,
            authors: match metadata.authors.is_empty() {
                true => self.author.as_slice(),
                false => &metadata.authors,
            },
            subtitle: metadata.subtitle.as_deref(),
            publisher: metadata.publisher.as_deref(),
            genres: &metadata.genres,
            narrator: self.narrator.as_deref(),
            description: metadata.description.as_deref(),
            series: series.map(|(name, place)| (&**name, place.as_deref())),
            year: metadata.year,
            language: metadata.language.as_deref(),
            cover: metadata.cover.as_ref(),
            track: None,
        }
    }

    /// Returns everything that the book keeps in the store: its audio and its cover.
    pub(super) fn blobs(&self) -> impl Iterator<Item = &Blob> {
        let recordings = self.tracks.iter().flat_map(|track| &track.recordings);
        let cover = self.metadata.cover.iter().map(|cover| &cover.blob);
        recordings.map(|recording| &recording.blob).chain(cover)
    }

    pub fn file_name(&self) -> String {
        format!("{}.mp3", safe_name(&self.title))
    }
}

/// Returns a name that every file system takes, and that Audiobookshelf's own cleaning leaves as it
/// is.
pub(super) fn safe_name(title: &str) -> String {
    let is_safe = |c: char| !c.is_ascii() || c.is_ascii_alphanumeric() || "-,'!&()".contains(c);
    let words = title
        .chars()
        .take(MAX_FILE_NAME_CHARS)
        .map(|c| if is_safe(c) { c } else { ' ' });
    let name = crate::text::clean(&words.collect::<String>());
    if name.is_empty() {
        "Audiobook".into()
    } else {
        name
    }
}
