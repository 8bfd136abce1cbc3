//! The record that a finished job leaves.

use serde::{Deserialize, Serialize};

use super::audio::{AudioFile, Id3Tags, Track};
use super::job::record::{self as job, Job};
use crate::storage::Record;

const MAX_FILE_NAME_CHARS: usize = 50;

/// A finished audiobook.
#[derive(Serialize, Deserialize)]
pub struct FinishedAudiobook {
    pub title: String,
    pub author: Option<String>,
    pub tracks: Vec<Track>,
}

impl Record for FinishedAudiobook {
    const FORMAT: u32 = 1;
}

impl FinishedAudiobook {
    pub fn file(&self, job: &Job) -> AudioFile {
        let tags = Id3Tags {
            book: &self.title,
            author: self.author.as_deref(),
            track: None,
        };
        AudioFile::new(&job::partition(&job.id), &tags, &self.tracks)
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
