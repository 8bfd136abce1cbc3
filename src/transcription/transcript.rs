//! Timed words, and how the clips that were transcribed at different times fit together.

use std::ops::Range;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// A provider may time a word this much too early.
const TIMING_ERROR_SECONDS: f64 = 3.0;
/// A clip's edge may have cut a word of any segment that is this close to it.
const EDGE_SECONDS: f64 = 1.0;
/// A longer segment is not transcribed again for the sake of one cut word.
const MAX_OVERLAP_SECONDS: f64 = 12.0;
const MAX_PAUSE_SECONDS: f64 = 1.5;

/// A phrase, with its times in seconds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Segment {
    pub start: f64,
    pub end: f64,
    pub text: String,
}

#[derive(Debug, Default)]
pub struct Transcript {
    pub segments: Vec<Segment>,
    /// The stretches that have been transcribed, silence included, in order.
    pub covered: Vec<Range<f64>>,
}

impl Transcript {
    pub fn text(&self) -> String {
        Vec::from_iter(self.segments.iter().map(|segment| &*segment.text)).join(" ")
    }

    /// Returns each word with its start, which is interpolated within its segment.
    pub fn words(&self) -> impl Iterator<Item = (f64, &str)> {
        self.segments.iter().flat_map(|segment| {
            let seconds_per_byte = (segment.end - segment.start) / segment.text.len() as f64;
            segment.text.split(' ').scan(0, move |offset, word| {
                let start = segment.start + *offset as f64 * seconds_per_byte;
                *offset += word.len() + 1;
                Some((start, word))
            })
        })
    }
}

/// The result of one request to the provider.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct ClipTranscript {
    pub made: Timestamp,
    pub span: Range<f64>,
    pub segments: Vec<Segment>,
}

/// The clips of a recording, merged. Where two overlap, the newer one's segments are kept.
#[derive(Default)]
pub(super) struct Timeline {
    entries: Vec<Entry>,
    covered: Vec<Range<f64>>,
}

struct Entry {
    segment: Segment,
    /// A listener who has reached this time has heard all of the segment.
    heard_by: f64,
}

impl Timeline {
    pub(super) fn of(mut clips: Vec<ClipTranscript>) -> Self {
        clips.sort_by_key(|clip| clip.made);
        let mut timeline = Self::default();
        clips.into_iter().for_each(|clip| timeline.add(clip));
        timeline
    }

    pub(super) fn add(&mut self, ClipTranscript { span, segments, .. }: ClipTranscript) {
        let middle = |entry: &Entry| entry.segment.start.midpoint(entry.segment.end);
        // A provider often gives the last, cut word no length, so its segment can lie on the edge.
        let first = self
            .entries
            .partition_point(|old| middle(old) <= span.start);
        let replaced = self.entries[first..].partition_point(|old| middle(old) < span.end);
        let entries = segments.into_iter().map(|segment| Entry {
            heard_by: span.end.min(segment.end + TIMING_ERROR_SECONDS),
            segment,
        });
        self.entries.splice(first..first + replaced, entries);

        let first = self.covered.partition_point(|old| old.end < span.start);
        let touched = self.covered[first..].partition_point(|old| old.start <= span.end);
        let touched = first..first + touched;
        let joined = self.covered[touched.clone()].iter();
        let joined = joined.fold(span, |all, old| {
            all.start.min(old.start)..all.end.max(old.end)
        });
        self.covered.splice(touched, [joined]);
    }

    /// Returns the parts of `stretch` that no clip covers.
    pub(super) fn gaps(&self, stretch: Range<f64>) -> Vec<Range<f64>> {
        let ends = self.covered.iter().map(|span| span.end);
        let starts = self.covered.iter().map(|span| span.start);
        let between = [f64::MIN].into_iter().chain(ends);
        let between = between.zip(starts.chain([f64::MAX]));
        let gaps = between.filter_map(|(start, end)| intersection(&(start..end), &stretch));
        gaps.collect()
    }

    /// Widens a gap, inside `bounds`, over the segments beside it. The clips that those came from
    /// may have been cut in the middle of a word, which the new clip then hears whole.
    pub(super) fn with_overlap(&self, gap: &Range<f64>, bounds: &Range<f64>) -> Range<f64> {
        let segments = || self.entries.iter().map(|entry| &entry.segment);
        let mut earlier =
            (segments().rev()).skip_while(|it| it.start >= gap.start - EDGE_SECONDS / 2.0);
        let start = earlier
            .next()
            .filter(|it| it.end > gap.start - EDGE_SECONDS)
            .map(|cut| {
                // Whisper times the first word after a pause too late, so the clip takes in the pause.
                let pause_start = earlier.next().map_or(cut.start, |previous| previous.end);
                pause_start
                    .max(cut.start - MAX_PAUSE_SECONDS)
                    .max(bounds.start)
            });
        let start =
            start.filter(|start| (gap.start - MAX_OVERLAP_SECONDS..gap.start).contains(start));
        let later = segments().find(|it| it.end > gap.end + EDGE_SECONDS / 2.0);
        let end = later
            .filter(|it| it.start < gap.end + EDGE_SECONDS)
            .map(|cut| cut.end);
        let end = end.filter(|end| *end <= bounds.end.min(gap.end + MAX_OVERLAP_SECONDS));
        start.unwrap_or(gap.start)..end.unwrap_or(gap.end)
    }

    /// Returns the segments that overlap `stretch`, up to the first that may reach past `limit`.
    pub(super) fn into_transcript(self, mut stretch: Range<f64>, limit: f64) -> Transcript {
        stretch.end = stretch.end.min(limit);
        let mut segments = Vec::new();
        for Entry { segment, heard_by } in self.entries {
            if heard_by > limit || segment.start > stretch.end {
                stretch.end = stretch.end.min(segment.start);
                break;
            }
            if segment.end > stretch.start {
                segments.push(segment);
            }
        }
        let covered = self.covered.iter();
        let covered = covered.filter_map(|span| intersection(span, &stretch));
        Transcript {
            segments,
            covered: covered.collect(),
        }
    }
}

pub(super) fn intersection(a: &Range<f64>, b: &Range<f64>) -> Option<Range<f64>> {
    Some(a.start.max(b.start)..a.end.min(b.end)).filter(|shared| !shared.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_overlap_starts_with_the_pause_before_the_cut_phrase_and_stays_in_its_file() {
        let segment = |(start, end)| Segment {
            start,
            end,
            text: "Words.".into(),
        };
        let timeline = Timeline::of(vec![ClipTranscript {
            made: Timestamp::UNIX_EPOCH,
            span: 0.0..10.0,
            segments: [(0.0, 6.0), (7.0, 10.0)].map(segment).into(),
        }]);
        assert_eq!(
            timeline.with_overlap(&(10.0..20.0), &(0.0..30.0)),
            6.0..20.0
        );
        assert_eq!(
            timeline.with_overlap(&(10.0..20.0), &(10.0..30.0)),
            10.0..20.0
        );
    }
}
