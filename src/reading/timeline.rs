//! Converts between a time in a recording and a place in its text, and says how far off that may be.
//!
//! A place in the text is given as speech: see [`super::book_text::BookText::speech_at`].

use std::ops::Range;

use super::chapter_match::{Chapters, Matching, PLAUSIBLE_PACES, Pair, USUAL_PACE};

/// A chapter's mark may be this far from its first word, because of a pause, music or a preamble.
const CHAPTER_SLACK: f64 = 25.0;
/// Credits may take this long at either end of a recording.
const CREDITS_SLACK: f64 = 60.0;
/// Without chapters, this share of a recording may be something that the ebook lacks, or the reverse.
const UNMATCHED_SHARE: f64 = 0.03;
/// The pace before a place may differ by this share from the pace after it.
const DRIFT: f64 = 0.2;
/// An abridgement or a dramatization leaves out more in some places than in others.
const ADAPTED_DRIFT: f64 = 1.0;
/// A chapter's length may differ by this share from what its words need, through its pace alone.
const PACE_TOLERANCE: f64 = 0.08;
/// A text that would take this many times longer than the time left goes on past the recording.
const MAX_OVERRUN: f64 = 1.3;

/// A moment whose place in the text is known, to within `slack` seconds.
#[derive(Clone, Copy, Debug)]
pub(super) struct Anchor {
    pub seconds: f64,
    pub speech: f64,
    pub slack: f64,
}

pub(super) struct Timeline {
    /// At least two anchors, in the order of both their times and their places.
    anchors: Vec<Anchor>,
    pace: f64,
    drift: f64,
}

impl Timeline {
    /// Spreads `speech` evenly over `seconds`. `slacks` are those of the start and of the end.
    fn even(seconds: f64, speech: Range<f64>, slacks: [f64; 2]) -> Self {
        let anchor = |seconds, speech, slack| Anchor {
            seconds,
            speech,
            slack,
        };
        let start = anchor(0.0, speech.start, slacks[0]);
        let end = anchor(seconds, speech.end, slacks[1]);
        Self::through(vec![start, end], (speech.end - speech.start) / seconds)
    }

    /// The times at which a narrator would read a text that has no recording.
    pub(super) fn nominal(speech: f64) -> Self {
        Self::even(speech / USUAL_PACE, 0.0..speech, [0.0; 2])
    }

    /// Estimates from the whole length. Returns `None` if nobody reads at the pace that this needs.
    pub(super) fn by_length(seconds: f64, ebook: &Chapters) -> Option<Self> {
        let (story, end) = (ebook.story(), ebook.spans.last()?.end);
        let pace = (story.end - story.start) / seconds;
        // A preface or an afterword is usually not read, but it may be.
        let slack = |extra: f64| CREDITS_SLACK + seconds * UNMATCHED_SHARE + extra / pace;
        let slacks = [story.start, end - story.end].map(slack);
        (PLAUSIBLE_PACES.contains(&pace)).then(|| Self::even(seconds, story, slacks))
    }

    /// Anchors each matched chapter.
    pub(super) fn by_chapters(
        seconds: f64,
        audio: &Chapters,
        ebook: &Chapters,
        Matching { pairs, pace, .. }: &Matching,
    ) -> Self {
        let pace = pace.clamp(*PLAUSIBLE_PACES.start(), *PLAUSIBLE_PACES.end());
        let anchor = |pair: &Pair, side: fn(&Range<f64>) -> f64| Anchor {
            seconds: side(&audio.spans[pair.0]),
            speech: side(&ebook.spans[pair.1]),
            slack: CHAPTER_SLACK,
        };
        let misfit = |from: Anchor, to: Anchor| {
            ((to.speech - from.speech) / pace - (to.seconds - from.seconds)).abs()
        };
        // The recording starts and ends with whichever of the ebook's chapters fits its length.
        let outer = |known: Anchor, seconds: f64, places: &mut dyn Iterator<Item = f64>| {
            let anchors = places.map(|speech| Anchor {
                seconds,
                speech,
                slack: CREDITS_SLACK,
            });
            let nearest = anchors.min_by(|a, b| misfit(known, *a).total_cmp(&misfit(known, *b)));
            nearest.unwrap_or(known)
        };
        let (first, last) = (pairs[0], pairs[pairs.len() - 1]);
        let mut starts = ebook.spans[..=first.1].iter().map(|span| span.start);
        let mut opening = outer(anchor(&first, |span| span.start), 0.0, &mut starts);
        let last_start = anchor(&last, |span| span.start);
        let mut ends = ebook.spans[last.1..].iter().map(|span| span.end);
        let mut closing = outer(last_start, seconds, &mut ends);
        let time_left = seconds - last_start.seconds;
        if closing.speech - last_start.speech > (time_left + CREDITS_SLACK) * pace * MAX_OVERRUN {
            closing.speech = last_start.speech + time_left * pace;
            closing.slack += time_left * DRIFT;
        }
        // Unmatched tracks that lead to the text's own edge are bounded by it. Others only by the pace.
        let share = |is_edge: bool| if is_edge { UNMATCHED_SHARE } else { DRIFT };
        let text_end = ebook.spans[ebook.spans.len() - 1].end;
        opening.slack += audio.spans[first.0].start * share(opening.speech == 0.0);
        closing.slack += (seconds - audio.spans[last.0].end) * share(closing.speech == text_end);

        let mut anchors = vec![opening];
        for (at, pair) in pairs.iter().enumerate() {
            let (mut start, end) = (anchor(pair, |it| it.start), anchor(pair, |it| it.end));
            // A first chapter that starts the recording includes the credits.
            start.slack = start.slack.max(CREDITS_SLACK - start.seconds * 2.0);
            let next = pairs.get(at + 1);
            let next = next.map_or(closing, |next| anchor(next, |span| span.start));
            anchors.push(start);
            // What follows on either side is an extra, unless the chapter fits far better with it.
            let tolerance = (end.seconds - start.seconds) * PACE_TOLERANCE;
            if misfit(start, end) <= (misfit(start, next) + CHAPTER_SLACK).max(tolerance) {
                anchors.push(end);
            }
        }
        anchors.push(closing);
        Self::through(anchors, pace)
    }

    /// Joins `anchors`, which are not empty. One that lies before an earlier one moves up to it.
    pub(super) fn through(mut anchors: Vec<Anchor>, pace: f64) -> Self {
        anchors.extend(anchors.last().copied());
        for at in 1..anchors.len() {
            anchors[at].seconds = anchors[at].seconds.max(anchors[at - 1].seconds);
            anchors[at].speech = anchors[at].speech.max(anchors[at - 1].speech);
        }
        Self {
            anchors,
            pace,
            drift: DRIFT,
        }
    }

    /// Widens the margins, for a recording that does not follow the text word for word.
    pub(super) fn adapted(self) -> Self {
        Self {
            drift: ADAPTED_DRIFT,
            ..self
        }
    }

    /// Adds an anchor, and removes those that contradict it.
    pub(super) fn pin(&mut self, pin: Anchor) {
        let all = self.anchors.iter().copied();
        let before = |it: &Anchor| it.seconds < pin.seconds && it.speech <= pin.speech;
        let after = |it: &Anchor| it.seconds > pin.seconds && it.speech >= pin.speech;
        let anchors = all.clone().filter(before).chain([pin, pin]);
        self.anchors = anchors.chain(all.filter(after)).collect();
    }

    /// Letters of speech per second.
    pub(super) fn pace(&self) -> f64 {
        self.pace
    }

    /// The part of the text that the recording reads.
    pub(super) fn extent(&self) -> Range<f64> {
        self.anchors[0].speech..self.anchors[self.anchors.len() - 1].speech
    }

    /// Returns the anchors on each side of `value`, and its share of the way between them.
    fn around(&self, value: f64, axis: fn(&Anchor) -> f64) -> (Anchor, Anchor, f64) {
        let after = self.anchors.partition_point(|anchor| axis(anchor) <= value);
        let after = after.clamp(1, self.anchors.len() - 1);
        let (from, to) = (self.anchors[after - 1], self.anchors[after]);
        let share = (value - axis(&from)) / (axis(&to) - axis(&from)).max(f64::MIN_POSITIVE);
        (from, to, share.clamp(0.0, 1.0))
    }

    pub(super) fn speech_at(&self, seconds: f64) -> f64 {
        let (from, to, share) = self.around(seconds, |anchor| anchor.seconds);
        from.speech + (to.speech - from.speech) * share
    }

    pub(super) fn seconds_at(&self, speech: f64) -> f64 {
        let (from, to, share) = self.around(speech, |anchor| anchor.speech);
        from.seconds + (to.seconds - from.seconds) * share
    }

    /// Returns the time at which the words before `speech` have been said. It differs from
    /// [`Self::seconds_at`] where the recording has something that the text lacks.
    pub(super) fn seconds_until(&self, speech: f64) -> f64 {
        self.seconds_at(speech - 0.001)
    }

    /// Returns by how many seconds the place for this time may be off.
    pub(super) fn margin_at(&self, seconds: f64) -> f64 {
        let (from, to, share) = self.around(seconds, |anchor| anchor.seconds);
        let length = to.seconds - from.seconds;
        // Time that the words do not explain may all come first, and unread words may all come last.
        let surplus = length - (to.speech - from.speech) / self.pace;
        let unexplained = (surplus.abs() - length * PACE_TOLERANCE).max(0.0);
        let exposure = if surplus > 0.0 { 1.0 - share } else { share };
        from.slack * (1.0 - share)
            + to.slack * share
            + self.drift * length * share * (1.0 - share)
            + unexplained * exposure
    }

    /// Returns the furthest place that has surely been heard at this time.
    pub(super) fn heard_by(&self, seconds: f64) -> f64 {
        let (from, ..) = self.around(seconds, |anchor| anchor.seconds);
        let earlier = self.speech_at(seconds - self.margin_at(seconds));
        earlier.max(from.speech)
    }
}
