//! Finds a few seconds of transcript in the ebook.

use std::borrow::Cow;
use std::collections::HashMap;

use super::tokens::{key, keys, tokens};

/// Words are compared in runs of this many, which are rare enough and survive a misheard word.
const RUN: usize = 3;
const MIN_SHARED_RUNS: usize = 4;
/// A transcript may drop or add this many words along the way.
const MAX_SLIPPAGE: usize = 8;

/// A run of words that the transcript and the text share.
#[derive(Clone, Copy)]
struct Shared {
    /// The position of its last word in the transcript, and in the text.
    heard: usize,
    written: usize,
}

impl Shared {
    /// Runs of one passage all have about the same difference.
    fn difference(self) -> isize {
        self.written as isize - self.heard as isize
    }
}

/// Returns the time and the offset in `text` of the first and of the last word of `heard` that is
/// surely in the text. Of passages that fit equally well, it takes the first, which spoils nothing.
pub(super) fn locate(heard: &[(f64, &str)], text: &str) -> Option<[(f64, usize); 2]> {
    let heard = heard.iter();
    let heard = heard.flat_map(|(time, word)| keys(word).map(|key| (*time, key)));
    let (times, heard): (Vec<_>, Vec<_>) = heard.unzip();
    let ranges = Vec::from_iter(tokens(text));
    let written = Vec::from_iter(ranges.iter().map(|range| key(&text[range.clone()])));

    let mut shared = shared_runs(&heard, &written);
    shared.sort_by_key(|run| run.difference());
    let passages = (0..shared.len()).map(|first| {
        let limit = shared[first].difference() + MAX_SLIPPAGE as isize;
        &shared[first..shared.partition_point(|run| run.difference() <= limit)]
    });
    let passage = passages.rev().max_by_key(|runs| runs.len())?;
    if passage.len() < MIN_SHARED_RUNS.max(heard.len() / 6) {
        return None;
    }
    // A run alone may be chance, such as "one of the".
    let continues = |run: &&Shared| {
        (passage.iter()).any(|it| (it.heard + 1, it.written + 1) == (run.heard, run.written))
    };
    let sure = passage.iter().filter(continues);
    let ends = [
        sure.clone().min_by_key(|run| run.heard)?,
        sure.max_by_key(|run| run.heard)?,
    ];
    Some(ends.map(|run| (times[run.heard], ranges[run.written].start)))
}

/// Returns the runs of `written` that `heard` has exactly once.
fn shared_runs(heard: &[Cow<str>], written: &[Cow<str>]) -> Vec<Shared> {
    let mut runs = HashMap::new();
    for (run, last) in heard.windows(RUN).zip(RUN - 1..) {
        runs.entry(run)
            .and_modify(|at| *at = None)
            .or_insert(Some(last));
    }
    let shared = |(run, written)| {
        let heard = (*runs.get(run)?)?;
        Some(Shared { heard, written })
    };
    (written.windows(RUN).zip(RUN - 1..).filter_map(shared)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "The Time Traveller was expounding a recondite matter to us. His grey eyes \
        shone and twinkled, and his usually pale face was flushed and animated. The fire burned \
        brightly, and the soft radiance of the lights caught the bubbles in our glasses.";

    fn located(heard: &str) -> Option<(f64, &'static str)> {
        let heard = Vec::from_iter((0..).map(f64::from).zip(heard.split(' ')));
        locate(&heard, TEXT).map(|[_, (time, offset)]| (time, &TEXT[offset..offset + 7]))
    }

    #[test]
    fn a_transcript_with_mistakes_is_found_up_to_its_last_sure_word() {
        let heard = "a wreck and dight matter to us his gray eyes shone and twinkled and his \
            usually pale face was flushed Thanks for watching! And the soft";
        assert_eq!(located(heard), Some((19.0, "flushed")));
    }

    #[test]
    fn other_words_are_not_found() {
        let credits = "This has been The Time Traveller, and the soft music was by one of the band";
        assert_eq!(located(credits), None);
    }
}
