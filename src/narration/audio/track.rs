//! The stored audio of parts and chapters.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::mp3::Clip;
use crate::storage::{Blob, Record};

/// One spoken part.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recording {
    pub clip: Clip,
    pub blob: Blob,
}

impl Record for Recording {
    const FORMAT: u32 = 1;
}

impl Recording {
    /// Returns the index of the bit rate, if every frame of `recordings` has the same one.
    pub fn constant_bit_rate<'a>(mut recordings: impl Iterator<Item = &'a Self>) -> Option<u8> {
        let first = recordings.next()?.clip.bit_rate;
        first.filter(|_| recordings.all(|other| other.clip.bit_rate == first))
    }
}

/// One spoken chapter.
#[derive(Clone, Serialize, Deserialize)]
pub struct Track {
    pub title: String,
    pub recordings: Vec<Recording>,
}

impl Track {
    /// Returns where each track starts and ends, in milliseconds.
    pub fn spans(tracks: &[Self]) -> Vec<Range<u64>> {
        let (mut frames, mut end) = (0, 0);
        let span = |track: &Self| {
            let start = end;
            for Recording { clip, .. } in &track.recordings {
                frames += clip.frames;
                end = clip.format.milliseconds(frames);
            }
            start..end
        };
        tracks.iter().map(span).collect()
    }
}
