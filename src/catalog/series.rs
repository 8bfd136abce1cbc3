//! A series in reading order, with what is finished, what comes next and what is not owned.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::Book;
use crate::abs::Id;
use crate::abs::records::{Progress, ProgressIndex};

/// From here on a sequence is a year or a catalogue number, and does not count from 1.
const FIRST_YEAR: u32 = 1000;
/// A larger one is a date or a code, and says nothing of gaps.
const MAX_NUMBER: f64 = 9999.0;

/// The books of one series in one library.
pub struct Run<'a> {
    pub name: &'a str,
    pub library: &'a Id,
    /// Numbered ones first.
    pub volumes: Vec<Volume<'a>>,
}

pub struct Volume<'a> {
    pub book: Book<'a>,
    pub sequence: Option<&'a str>,
    pub progress: Option<&'a Progress>,
    /// The first and last number that it holds. They differ in an omnibus.
    pub span: Option<(f64, f64)>,
}

impl Volume<'_> {
    pub fn is_finished(&self) -> bool {
        self.progress.is_some_and(|progress| progress.is_finished)
    }

    fn is_in_progress(&self) -> bool {
        self.progress.is_some_and(Progress::is_in_progress)
    }

    /// `2.5` holds none, and `2-3` two.
    fn whole_numbers(&self) -> Option<RangeInclusive<u32>> {
        let (first, last) = self.span.filter(|(_, last)| *last <= MAX_NUMBER)?;
        Some(first.ceil() as u32..=last as u32)
    }
}

/// Sorts as a series is read: by number, and books without one last.
pub fn reading_place(sequence: Option<&str>) -> (u64, u64) {
    // Numbers that are not negative sort as their bits do.
    let (first, last) = sequence.and_then(span).unwrap_or((f64::INFINITY, 0.0));
    (first.to_bits(), last.to_bits())
}

pub fn runs<'a>(
    books: impl Iterator<Item = Book<'a>>,
    progress: &ProgressIndex<'a>,
) -> Vec<Run<'a>> {
    let mut series = BTreeMap::<_, Vec<_>>::new();
    for book in books {
        for (name, sequence) in book.places() {
            series
                .entry((name, book.library))
                .or_default()
                .push(Volume {
                    book,
                    sequence,
                    progress: progress.get(book.id()),
                    span: sequence.and_then(span),
                });
        }
    }
    let run = |((name, library), mut volumes): (_, Vec<Volume<'a>>)| {
        volumes.sort_by_cached_key(|volume| {
            let year = volume.book.year().unwrap_or(u16::MAX);
            (
                reading_place(volume.sequence),
                year,
                volume.book.title_words(),
            )
        });
        Run {
            name,
            library,
            volumes,
        }
    };
    series.into_iter().map(run).collect()
}

/// Reads `2`, `02`, `2.5`, `2,5`, `Book 2`, `2-3` and `1 & 2`.
pub(super) fn span(sequence: &str) -> Option<(f64, f64)> {
    let sequence = sequence.replace(", ", " ").replace(',', ".");
    let pieces = sequence.split(|c: char| !c.is_ascii_digit() && c != '.');
    let mut numbers = pieces.filter_map(|piece| piece.trim_end_matches('.').parse::<f64>().ok());
    let first = numbers.next()?;
    let is_a_part = sequence.contains('/') || sequence.contains(" of ");
    let last = numbers.next_back().filter(|_| !is_a_part);
    Some((first, last.map_or(first, |last| last.max(first))))
}

impl<'a> Run<'a> {
    pub fn is_begun(&self) -> bool {
        let mut volumes = self.volumes.iter();
        volumes.any(|volume| volume.is_finished() || volume.is_in_progress())
    }

    /// The first that has not been heard, in this copy, another one or an omnibus.
    pub fn next(&self) -> Option<&Volume<'a>> {
        let finished: Vec<_> = self.volumes.iter().filter(|v| v.is_finished()).collect();
        let is_heard = |volume: &Volume| {
            let holds = |number| {
                let mut held = finished.iter().filter_map(|other| other.whole_numbers());
                held.any(|numbers| numbers.contains(&number))
            };
            match volume.whole_numbers().filter(|numbers| !numbers.is_empty()) {
                _ if volume.is_finished() => true,
                Some(mut numbers) => numbers.all(holds),
                None => finished.iter().any(|other| {
                    other.span == volume.span
                        && other.book.title_words() == volume.book.title_words()
                }),
            }
        };
        let mut unheard = self.volumes.iter().filter(|volume| !is_heard(volume));
        let first = unheard.next()?;
        let start = |volume: &Volume| volume.span.map(|(first, _)| first);
        let mut rivals = unheard.take_while(|other| start(other) == start(first));
        let begun = rivals.find(|other| other.is_in_progress() && !first.is_in_progress());
        Some(begun.unwrap_or(first))
    }

    /// The whole numbers up to the highest that no book with files holds.
    pub fn gaps(&self) -> Vec<RangeInclusive<u32>> {
        let mut gaps = Vec::new();
        let mut expected = 1;
        let playable = self
            .volumes
            .iter()
            .filter(|volume| !volume.book.is_broken());
        for numbers in playable.filter_map(Volume::whole_numbers) {
            let first = *numbers.start();
            if first > expected && (first < FIRST_YEAR || expected >= FIRST_YEAR) {
                gaps.push(expected..=first - 1);
            }
            expected = expected.max(numbers.end() + 1);
        }
        gaps
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::abs::lenient::parse;
    use crate::abs::records::User;
    use crate::catalog::index::tests::index_of;

    /// The next book's sequence and the missing numbers. A `*` marks a finished book.
    fn outline(sequences: &[&str]) -> (Option<String>, Vec<u32>) {
        let book = |sequence: &&str| {
            let place = format!("Saga #{}", sequence.trim_end_matches('*'));
            json!({"title": sequence, "seriesName": place.trim_end_matches(" #")})
        };
        let index = index_of(sequences.iter().map(book));
        let finished = index.books().filter(|book| book.title().ends_with('*'));
        let records: Vec<_> = finished
            .map(|book| json!({"id": "p", "libraryItemId": book.id(), "isFinished": true}))
            .collect();
        let user: User = parse(&json!({"id": "u", "mediaProgress": records}).to_string()).unwrap();
        let run = &runs(index.books(), &user.progress_index())[0];
        let next = run
            .next()
            .map(|next| next.sequence.unwrap_or("none").to_owned());
        (next, run.gaps().into_iter().flatten().collect())
    }

    #[test]
    fn the_next_book_and_the_gaps_follow_the_numbers() {
        for (sequences, next, missing) in [
            (
                &["10", "", "2.5", "1*", "02*", "4"][..],
                Some("2.5"),
                &[3, 5, 6, 7, 8, 9][..],
            ),
            (&["1*", "2-3", "4"], Some("2-3"), &[]),
            (&["1-3*", "2", "Book 5"], Some("Book 5"), &[4]),
            (&["1*", "2*", "1-2", "1", ""], Some("none"), &[]),
            (&["1*", "3,5*"], None, &[2, 3]),
            (&["0.5", "3 of 7"], Some("0.5"), &[1, 2]),
            (&["2019", "2021", "20210405"], Some("2019"), &[2020]),
        ] {
            let expected = (next.map(String::from), missing.to_vec());
            assert_eq!(outline(sequences), expected, "{sequences:?}");
        }
    }
}
