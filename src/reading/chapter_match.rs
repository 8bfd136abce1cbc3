//! Decides which chapter of an ebook each chapter of a recording reads.
//!
//! Titles and numbers propose the pairs, and lengths check them: a narrator's pace is steady, so
//! the right pairs all have about the same one. Where titles say nothing, or a shop has numbered
//! every track as a chapter, the lengths alone may still tell.

use std::collections::{HashMap, HashSet};
use std::ops::{Range, RangeInclusive};

use crate::library::TableOfContents;

/// The paces at which people and voices read, in letters of speech per second.
pub(super) const PLAUSIBLE_PACES: RangeInclusive<f64> = 9.0..=27.0;
pub(super) const USUAL_PACE: f64 = 16.5;
/// Matching compares every chapter with every other, and longer lists are not matched.
const MAX_CHAPTERS: usize = 1500;
/// A shorter chapter is a heading or credits, whose pace means nothing.
const MIN_SECONDS: f64 = 60.0;
/// Pairs that only their numbers suggest may differ in pace by this much, on average.
const MAX_SCATTER: f64 = 0.2;
/// Lengths alone must explain this many chapters, and so many times better than chance.
const MIN_PAIRS_BY_LENGTH: usize = 6;
const MIN_GAIN_BY_LENGTH: f64 = 3.0;
/// Numbered chapters that are less of a book than this are not all of its story.
const MIN_STORY_SHARE: f64 = 0.6;
/// Either side may have this many more entries before the first chapter.
const MAX_SHIFT: isize = 12;

/// The chapters of a recording or of an ebook.
pub(super) struct Chapters<'a> {
    pub contents: TableOfContents<'a>,
    /// Each chapter's extent: in seconds for a recording, and in speech for an ebook.
    pub spans: Vec<Range<f64>>,
}

/// The offset of a recording's chapter, and that of the ebook's chapter that it reads.
pub(super) type Pair = (usize, usize);

pub(super) struct Matching {
    /// The pairs, in the order of both lists. There is at least one.
    pub pairs: Vec<Pair>,
    /// The median pace of the pairs.
    pub pace: f64,
    /// How much the pairs' paces differ from the median, as a mean of logarithms.
    scatter: f64,
}

impl Chapters<'_> {
    /// Returns the extent of the numbered chapters with their prologue and epilogue, or of all
    /// chapters if those are not most of the book.
    pub(super) fn story(&self) -> Range<f64> {
        let is_story = |at: &usize| {
            let is_frame = |word: &String| word.starts_with("prolog") || word.starts_with("epilog");
            self.contents.stated_number(*at).is_some()
                || self.contents.name_words(*at).iter().any(is_frame)
        };
        let whole = 0.0..self.spans.last().map_or(0.0, |span| span.end);
        let mut story = (0..self.spans.len()).filter(is_story);
        let ends = story.clone().next().zip(story.next_back());
        let story = ends.map(|(first, last)| self.spans[first].start..self.spans[last].end);
        let is_most = |story: &Range<f64>| story.end - story.start > whole.end * MIN_STORY_SHARE;
        story.filter(is_most).unwrap_or(whole)
    }

    fn length(&self, offset: usize) -> f64 {
        (self.spans[offset].end - self.spans[offset].start).max(1.0)
    }

    fn longer_than(&self, length: f64) -> Vec<usize> {
        Vec::from_iter((0..self.spans.len()).filter(|at| self.length(*at) >= length))
    }
}

pub(super) fn match_chapters(audio: &Chapters, ebook: &Chapters) -> Option<Matching> {
    if audio.spans.len().max(ebook.spans.len()) > MAX_CHAPTERS {
        return None;
    }
    let (pairs, num_names) = pairs_by_title(audio, ebook);
    let by_title = Matching::of(pairs, audio, ebook);
    let is_named = |found: &Matching| num_names >= 2 && num_names * 2 >= found.pairs.len();
    if by_title.as_ref().is_some_and(is_named) {
        return by_title;
    }
    let by_number = by_title.filter(|found| found.is_steady(audio));
    let is_better = |other: &Matching, best: &Matching| {
        other.scatter * 2.0 < best.scatter || other.pairs.len() > best.pairs.len()
    };
    let all = [by_number, in_order(audio, ebook), by_length(audio, ebook)];
    let all = all.into_iter().flatten();
    all.reduce(|best, other| {
        if is_better(&other, &best) {
            other
        } else {
            best
        }
    })
}

impl Matching {
    fn of(pairs: Vec<Pair>, audio: &Chapters, ebook: &Chapters) -> Option<Self> {
        // A pair reaches to the next, since either side may split its chapter or join others to it.
        let pace = |speech: f64, seconds: f64| speech.max(1.0) / seconds.max(1.0);
        let paces = pairs.windows(2).map(|two| {
            let speech = ebook.spans[two[1].1].start - ebook.spans[two[0].1].start;
            pace(
                speech,
                audio.spans[two[1].0].start - audio.spans[two[0].0].start,
            )
        });
        let last = pairs.last().filter(|_| pairs.len() < 3);
        let last = last.map(|pair| pace(ebook.length(pair.1), audio.length(pair.0)));
        let (pace, scatter) = median_and_scatter(paces.chain(last))?;
        Some(Self {
            pairs,
            pace,
            scatter,
        })
    }

    /// True if the pairs have one pace that a narrator could have, and span most of the recording.
    fn is_steady(&self, audio: &Chapters) -> bool {
        let (first, last) = (self.pairs[0].0, self.pairs[self.pairs.len() - 1].0);
        let spanned = audio.spans[last].end - audio.spans[first].start;
        let total = audio.spans.last().map_or(0.0, |span| span.end);
        PLAUSIBLE_PACES.contains(&self.pace) && self.scatter <= MAX_SCATTER && spanned * 2.0 > total
    }
}

/// Returns the median of positive values, and their mean distance from it on a logarithmic scale.
fn median_and_scatter(values: impl Iterator<Item = f64>) -> Option<(f64, f64)> {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    let median = *values.get(values.len() / 2)?;
    // One wrong pair counts for no more than a doubling.
    let distances = (values.iter()).map(|value| (value / median).ln().abs().min(2_f64.ln()));
    Some((median, distances.sum::<f64>() / values.len() as f64))
}

/// Pairs the numbered chapters in order, if both sides have equally many. One side may count on
/// where the other starts again in each part.
fn in_order(audio: &Chapters, ebook: &Chapters) -> Option<Matching> {
    let [tracks, chapters] = [audio, ebook].map(|side| {
        let is_numbered = |at: &usize| side.contents.stated_number(*at).is_some();
        Vec::from_iter((0..side.spans.len()).filter(is_numbered))
    });
    (tracks.len() == chapters.len()).then_some(())?;
    let found = Matching::of(tracks.into_iter().zip(chapters).collect(), audio, ebook);
    found.filter(|found| found.is_steady(audio))
}

/// Pairs the two lists one to one, at the shift at which their lengths rise and fall together.
fn by_length(audio: &Chapters, ebook: &Chapters) -> Option<Matching> {
    let tracks = audio.longer_than(MIN_SECONDS);
    let chapters = ebook.longer_than(MIN_SECONDS * USUAL_PACE);
    let (_, by_chance) = median_and_scatter(tracks.iter().map(|at| audio.length(*at)))?;
    let shifted = |shift: isize| {
        let pair = |at: usize| Some((tracks[at], *chapters.get(at.checked_add_signed(shift)?)?));
        Matching::of((0..tracks.len()).filter_map(pair).collect(), audio, ebook)
    };
    let is_convincing = |found: &Matching| {
        found.pairs.len() >= MIN_PAIRS_BY_LENGTH.max(tracks.len() * 4 / 5)
            && found.scatter * MIN_GAIN_BY_LENGTH < by_chance
            && found.is_steady(audio)
    };
    let all = (-MAX_SHIFT..=MAX_SHIFT).filter_map(shifted);
    (all.filter(is_convincing)).min_by(|a, b| a.scatter.total_cmp(&b.scatter))
}

/// What a title says about its chapter.
struct Label {
    number: Option<u32>,
    part: Option<u32>,
    /// An id for each of its other words.
    words: Vec<usize>,
    /// The logarithm of its length in seconds.
    size: f64,
}

impl Label {
    fn has_name_of(&self, other: &Self) -> bool {
        let shared = (self.words.iter()).filter(|word| other.words.contains(word));
        let (shared, lengths) = (shared.count(), [self.words.len(), other.words.len()]);
        shared > 0 && shared * 3 >= lengths[0] + lengths[1] && lengths.contains(&shared)
    }

    /// Returns the evidence that two labels are of one chapter, or 0 if there is none.
    fn score(&self, other: &Self) -> f64 {
        let is_same = |a: Option<u32>, b| f64::from(a.is_some() && a == b);
        let score = 3.0 * f64::from(self.has_name_of(other)) + is_same(self.number, other.number);
        if score == 0.0 {
            return 0.0;
        }
        // Where numbers start again in each part, the part and the length tell them apart.
        let likeness = 1.0 / (1.0 + (self.size - other.size).abs());
        score + (is_same(self.part, other.part) + likeness) / 4.0
    }
}

/// Returns the pairs in order with the most evidence, and how many names they agree in.
fn pairs_by_title(audio: &Chapters, ebook: &Chapters) -> (Vec<Pair>, usize) {
    let mut ids = HashMap::new();
    let mut labels = |chapters: &Chapters, pace: f64| {
        let label = |at| {
            let id = |word| {
                let next = ids.len();
                *ids.entry(word).or_insert(next)
            };
            Label {
                number: chapters.contents.stated_number(at),
                part: chapters.contents.part(at),
                words: Vec::from_iter(chapters.contents.name_words(at).into_iter().map(id)),
                size: (chapters.length(at) / pace).ln(),
            }
        };
        Vec::from_iter((0..chapters.spans.len()).map(label))
    };
    let (mut tracks, chapters) = (labels(audio, 1.0), labels(ebook, USUAL_PACE));
    let is_repeated = |words: &Vec<usize>| {
        let mut neighbours = chapters.windows(2);
        neighbours.any(|two| two[0].words == *words && two[1].words == *words)
    };
    // Only the first track of a chapter that is split over several can start it.
    for at in (1..tracks.len()).rev() {
        let (before, own) = (&tracks[at - 1], &tracks[at]);
        let is_same = match own.number {
            Some(_) => (own.number, own.part) == (before.number, before.part),
            None => own.words == before.words && !is_repeated(&own.words),
        };
        if is_same {
            (tracks[at].number, tracks[at].words) = (None, Vec::new());
        }
    }
    let score = |track: usize, chapter: usize| tracks[track].score(&chapters[chapter]);
    let pairs = best_alignment(tracks.len(), chapters.len(), score);
    let named = (pairs.iter()).filter(|pair| tracks[pair.0].has_name_of(&chapters[pair.1]));
    // A name that every title repeats, such as the book's own, is evidence only once.
    let num_names = HashSet::<_>::from_iter(named.map(|pair| &chapters[pair.1].words)).len();
    (pairs, num_names)
}

/// Returns the increasing pairs of a row and a column whose scores have the greatest sum.
fn best_alignment(rows: usize, columns: usize, score: impl Fn(usize, usize) -> f64) -> Vec<Pair> {
    #[derive(Clone, Copy)]
    enum Step {
        Pair,
        SkipRow,
        SkipColumn,
    }
    let mut steps = vec![Step::SkipRow; rows * columns];
    // `best[column]` is the greatest sum from this row and that column on.
    let mut best = vec![0.0_f64; columns + 1];
    for row in (0..rows).rev() {
        let mut diagonal = 0.0;
        for column in (0..columns).rev() {
            let (own, below, right) = (score(row, column), best[column], best[column + 1]);
            (best[column], steps[row * columns + column]) = match diagonal + own {
                paired if own > 0.0 && paired >= below.max(right) => (paired, Step::Pair),
                _ if below >= right => (below, Step::SkipRow),
                _ => (right, Step::SkipColumn),
            };
            diagonal = below;
        }
    }
    let (mut pairs, mut row, mut column) = (Vec::new(), 0, 0);
    while row < rows && column < columns {
        match steps[row * columns + column] {
            Step::Pair => {
                pairs.push((row, column));
                (row, column) = (row + 1, column + 1);
            }
            Step::SkipRow => row += 1,
            Step::SkipColumn => column += 1,
        }
    }
    pairs
}

#[cfg(test)]
mod tests {
    use super::*;

    const MINUTES: [f64; 8] = [12.0, 31.0, 9.0, 22.0, 40.0, 15.0, 27.0, 11.0];

    fn chapters(entries: &[(String, f64)], pace: f64) -> Chapters<'_> {
        let mut end = 0.0;
        let span = |(at, (_, minutes)): (usize, &(_, f64))| {
            // No narrator is perfectly steady.
            let wobble = if pace == 1.0 {
                [0.96, 1.04][at % 2]
            } else {
                1.0
            };
            let start = end;
            end += minutes * 60.0 * pace * wobble;
            start..end
        };
        Chapters {
            contents: TableOfContents::new(entries.iter().map(|(title, _)| &**title)),
            spans: entries.iter().enumerate().map(span).collect(),
        }
    }

    /// Eight chapters between two extras.
    fn list(first: (&str, f64), title: impl Fn(usize) -> String) -> Vec<(String, f64)> {
        let chapters = (1..).zip(MINUTES).map(|(n, minutes)| (title(n), minutes));
        let first = [(first.0.to_owned(), first.1)].into_iter();
        (first.chain(chapters).chain([("The End".into(), 0.2)])).collect()
    }

    fn pairs(audio: &[(String, f64)], ebook: &[(String, f64)]) -> Option<Vec<Pair>> {
        let found = match_chapters(&chapters(audio, 1.0), &chapters(ebook, 15.0))?;
        Some(Vec::from_iter(found.pairs.into_iter().take(8)))
    }

    #[test]
    fn chapters_are_matched_however_each_side_titles_them() {
        let names = ["Loomings", "The Bag", "The Inn", "The Quilt", "Breakfast"];
        let name = |n: usize| names.get(n - 1).unwrap_or(&"Ahab").to_string();
        let roman = ["I", "II", "III", "IV", "V", "VI", "VII", "VIII"];
        let ebook = list(("Introduction", 50.0), |n| {
            format!("{}: {}", roman[n - 1], name(n))
        });
        let credits = ("Opening Credits", 0.5);
        for audio in [
            list(credits, |n| format!("Chapter {n}")),
            list(credits, name),
            list(("01 - Credits", 0.5), |n| {
                format!("{:02} - {n}. {}", n + 1, name(n))
            }),
            list(("Track 01", 0.5), |n| format!("Track {:02}", n + 1)),
            // A shop has numbered the credits too, so every number is one too high.
            list(("Chapter 1", 0.5), |n| format!("Chapter {}", n + 1)),
        ] {
            let expected = Vec::from_iter((1..=8).map(|at| (at, at)));
            assert_eq!(pairs(&audio, &ebook), Some(expected), "{}", audio[1].0);
        }
    }

    #[test]
    fn numbers_that_start_again_in_each_part_are_matched() {
        let ebook = list(("Preface", 3.0), |n| format!("Chapter {}", (n - 1) % 4 + 1));
        let continuous = list(("Credits", 0.5), |n| format!("Chapter {n}"));
        let expected = Vec::from_iter((1..=8).map(|at| (at, at)));
        assert_eq!(pairs(&continuous, &ebook), Some(expected));
        let second_part = vec![(0, 5), (1, 6), (2, 7), (3, 8)];
        assert_eq!(pairs(&ebook[5..9], &ebook), Some(second_part));
    }

    #[test]
    fn a_track_may_hold_half_a_chapter_or_two() {
        let names = [
            "Scandal", "League", "Identity", "Valley", "Pips", "Lip", "Band", "Thumb",
        ];
        let ebook = list(("Preface", 3.0), |n| format!("{n}: The {}", names[n - 1]));
        let halves = (0..16).map(|at| {
            let title = format!("The {} - Part {}", names[at / 2], at % 2 + 1);
            (title, MINUTES[at / 2] * [0.2, 0.8][at % 2])
        });
        let expected = Vec::from_iter((0..8).map(|at| (at * 2, at + 1)));
        assert_eq!(pairs(&Vec::from_iter(halves), &ebook), Some(expected));

        let doubles = [1, 3, 5, 7].map(|n| {
            (
                format!("Chapters {n}-{}", n + 1),
                MINUTES[n - 1] + MINUTES[n],
            )
        });
        let expected = vec![(0, 1), (1, 3), (2, 5), (3, 7)];
        assert_eq!(pairs(&doubles, &ebook), Some(expected));
    }

    #[test]
    fn parts_are_matched_to_chapters_that_count_on_even_if_all_are_equally_long() {
        let ebook = Vec::from_iter((1..=6).map(|n| (format!("Chapter {n}"), 12.0)));
        let part = |name: &str| [&[(format!("Part {name}"), 0.1)], &ebook[..3]].concat();
        let expected = vec![(1, 0), (2, 1), (3, 2), (5, 3), (6, 4), (7, 5)];
        assert_eq!(
            pairs(&[part("One"), part("Two")].concat(), &ebook),
            Some(expected)
        );
    }

    #[test]
    fn tracks_of_equal_length_are_not_taken_for_chapters() {
        let ebook = list(("Preface", 3.0), |n| format!("Chapter {n}"));
        let untitled = list(("Preface", 3.0), |_| "Moby Dick".into());
        for (word, ebook) in [
            ("Track", &ebook),
            ("Chapter", &ebook),
            ("Moby Dick", &untitled),
        ] {
            let audio = Vec::from_iter((1..=10).map(|n| (format!("{word} {n}"), 17.0)));
            assert_eq!(pairs(&audio, ebook), None, "{word}");
        }
    }
}
