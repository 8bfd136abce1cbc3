//! The audio files of a book or an episode, on one timeline.

use std::ops::Range;

use crate::abs::Id;
use crate::abs::records::{AudioFile, Episode, Item};
use crate::strings::digest;

/// Transcripts are shared between users, so holding a `Recording` is the permission to read them.
/// Make one only from a record that the caller has just read from Audiobookshelf.
pub struct Recording {
    pub(super) item: Id,
    pub(super) tracks: Vec<Track>,
    /// The store's partition for what is known about this audio.
    pub(super) partition: String,
}

pub(super) struct Track {
    pub file: AudioFile,
    /// The file's place on the timeline, in seconds.
    pub span: Range<f64>,
}

impl Recording {
    /// Returns `None` if the book has no audio. The item must be an expanded one.
    pub fn of_book(item: &Item) -> Option<Self> {
        Self::new(&item.id, "", &item.media.tracks)
    }

    pub fn of_episode(item: &Id, episode: &Episode) -> Option<Self> {
        Self::new(item, &episode.id, episode.audio_file.as_slice())
    }

    fn new(item: &Id, episode: &str, files: &[AudioFile]) -> Option<Self> {
        let mut tracks: Vec<Track> = Vec::new();
        // Other audio gets another partition. New tags change a file's size, and a move its inode,
        // so neither of those is part of the name.
        let mut identity = String::new();
        for file in files {
            if let Some(seconds) = file.duration.filter(|seconds| *seconds > 0.0) {
                let start = tracks.last().map_or(0.0, |track| track.span.end);
                identity += &format!("{}/{seconds:.1}/", file.metadata.filename);
                tracks.push(Track {
                    file: file.clone(),
                    span: start..start + seconds,
                });
            }
        }
        (!tracks.is_empty()).then(|| Self {
            item: item.clone(),
            tracks,
            partition: format!("transcript-{}", digest(&[item, episode, &identity])),
        })
    }

    /// The length in seconds.
    pub fn duration(&self) -> f64 {
        self.tracks.last().map_or(0.0, |track| track.span.end)
    }
}
