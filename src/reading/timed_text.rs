//! A recording's stored transcripts as one text that can be searched.

use std::ops::Range;

use crate::error::Result;
use crate::ports::Ports;
use crate::transcription::{self, Recording};

pub(super) struct TimedText {
    pub text: String,
    /// The times that the text covers.
    pub covered: Vec<Range<f64>>,
    /// The offset at which each phrase starts, and its times.
    phrases: Vec<(usize, Range<f64>)>,
}

impl TimedText {
    /// Loads all that has been transcribed before the time `limit`.
    pub(super) async fn stored(ports: &Ports, recording: &Recording, limit: f64) -> Result<Self> {
        let transcript = transcription::stored(ports, recording, limit).await?;
        let (mut text, mut phrases) = (String::new(), Vec::new());
        let mut ends = transcript.covered.iter().map(|times| times.end).peekable();
        for segment in &transcript.segments {
            // A passage must not read as if two distant stretches were one.
            if ends.next_if(|end| *end <= segment.start).is_some() {
                text.push_str("[…]\n");
            }
            phrases.push((text.len(), segment.start..segment.end));
            text.extend([segment.text.trim(), " "]);
        }
        Ok(Self {
            text,
            covered: transcript.covered,
            phrases,
        })
    }

    pub(super) fn seconds_at(&self, offset: usize) -> f64 {
        let next = self.phrases.partition_point(|(start, _)| *start <= offset);
        let end = self.phrases.get(next).map_or(self.text.len(), |it| it.0);
        self.phrases[..next].last().map_or(0.0, |(start, times)| {
            let share = (offset - start) as f64 / (end - start) as f64;
            times.start + (times.end - times.start) * share
        })
    }
}
