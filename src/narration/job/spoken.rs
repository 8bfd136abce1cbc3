//! A job's progress, and the checks that a part must pass to count towards it.

use serde::{Deserialize, Serialize};

use crate::narration::audio::{Clip, Format, Recording, Track};
use crate::narration::pace::Pace;

/// The parts that are stored, from the first and without a gap.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Spoken {
    pub(crate) parts: usize,
    pub characters: u64,
    pub bytes: u64,
    frames: u64,
    format: Option<Format>,
    #[serde(default)]
    pace: Pace,
}

impl Spoken {
    pub(super) fn milliseconds(&self) -> u64 {
        self.format
            .map_or(0, |format| format.milliseconds(self.frames))
    }

    /// Returns the progress just before the first part that is too short for the pace of the later
    /// ones. It has that pace, so the next step rejects the part like any other and keeps the rest.
    pub(super) fn before_short_part(words: &[String], tracks: &[Track]) -> Option<Self> {
        let recordings = tracks.iter().flat_map(|track| &track.recordings);
        let parts = Vec::from_iter(words.iter().zip(recordings));
        let (mut pace, mut first_short) = (Pace::default(), None);
        for (index, (words, Recording { clip, .. })) in parts.iter().enumerate().rev() {
            if pace.is_under_half(words, clip.speech_milliseconds()) {
                first_short = Some((index, pace));
            } else {
                pace.record(words, clip.speech_milliseconds());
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
    pub(super) fn defect_of(&self, words: &str, clip: &Clip, speed: f64) -> Option<String> {
        if self.format.is_some_and(|format| format != clip.format) {
            return Some("changed its sample rate or channels in the middle of the book".into());
        }
        let milliseconds = clip.speech_milliseconds();
        self.pace.is_too_short(words, milliseconds, speed).then(|| {
            format!(
                "gave {:.1} seconds of speech for {} characters, which is too short to hold every \
                 word. Check that the voice speaks the text's language, and that the provider's \
                 own setting is no more than twice the normal speed",
                milliseconds as f64 / 1000.0,
                words.chars().count()
            )
        })
    }

    pub(super) fn add(&mut self, words: &str, Recording { clip, blob }: &Recording) {
        self.parts += 1;
        self.characters += words.chars().count() as u64;
        self.bytes += blob.length;
        self.frames += clip.frames;
        self.format = Some(clip.format);
        self.pace.record(words, clip.speech_milliseconds());
    }
}
