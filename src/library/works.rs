//! Which books are one work. A work has editions, an edition may come in parts, and two copies of
//! the same part of the same edition are duplicates.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::edition::Edition;
use super::index::{Book, Facet};
use super::marks::Part;
use super::normalize::series_key;
use super::people::short_key;
use super::sequence::{Sequence, span_order};
use super::title::{Title, identity};
use crate::abs::records::{Progress, ProgressIndex};

/// One library item of a work.
#[derive(Clone, Copy)]
pub struct WorkCopy<'a> {
    pub book: Book<'a>,
    pub edition: Edition,
    pub part: Option<Part>,
    /// The copy's sequence as written, in the series that is being looked at.
    pub sequence: Option<&'a str>,
    pub progress: Option<&'a Progress>,
}

impl<'a> WorkCopy<'a> {
    pub(super) fn new(
        book: Book<'a>,
        sequence: Option<&'a str>,
        progress: Option<&'a Progress>,
    ) -> Self {
        let marks = Title::of(book).marks;
        Self {
            book,
            edition: Edition::with_marks(book, marks),
            part: marks.part.or_else(|| Sequence::parse(sequence?)?.part),
            sequence,
            progress,
        }
    }

    pub(super) fn of(book: Book<'a>, progress: Option<&'a Progress>) -> Self {
        Self::new(
            book,
            book.places().find_map(|(_, sequence)| sequence),
            progress,
        )
    }

    pub fn is_finished(&self) -> bool {
        self.progress.is_some_and(|progress| progress.is_finished)
    }

    pub fn is_in_progress(&self) -> bool {
        self.progress.is_some_and(Progress::is_in_progress)
    }

    pub(super) fn is_begun(&self) -> bool {
        self.is_finished() || self.is_in_progress()
    }
}

pub struct Work<'a> {
    /// The copies, sorted by edition and then by part.
    pub copies: Vec<WorkCopy<'a>>,
}

impl<'a> Work<'a> {
    pub(super) fn new(mut copies: Vec<WorkCopy<'a>>) -> Self {
        copies.sort_by_key(|copy| (copy.edition, copy.part.map(|part| part.number)));
        Self { copies }
    }

    pub(super) fn of(books: Vec<Book<'a>>, progress: &ProgressIndex<'a>) -> Self {
        let copy = |book: Book<'a>| WorkCopy::of(book, progress.get(book.id()));
        Self::new(books.into_iter().map(copy).collect())
    }

    /// Returns each way to get through the work: one whole copy, or the parts of one edition.
    fn readings(&self) -> impl Iterator<Item = &[WorkCopy<'a>]> {
        self.copies
            .chunk_by(|a, b| a.edition == b.edition && a.part.is_some() && b.part.is_some())
    }

    pub fn is_begun(&self) -> bool {
        self.copies.iter().any(WorkCopy::is_begun)
    }

    /// Returns true if a whole copy is finished, or every part of one edition.
    pub fn is_finished(&self) -> bool {
        self.readings()
            .any(|reading| is_all_of_it(reading, WorkCopy::is_finished))
    }

    /// Returns true if the library has the files of all of it.
    pub fn is_complete(&self) -> bool {
        self.readings()
            .any(|reading| is_all_of_it(reading, |copy| !copy.book.is_broken()))
    }

    /// Returns the copy to hear next in each edition: begun editions first, and then in a
    /// listener's order of preference.
    pub fn next_copies(&self) -> Vec<&WorkCopy<'a>> {
        let mut next_copies = Vec::new();
        for reading in self.readings() {
            let parts =
                reading.chunk_by(|a, b| a.part.map(|p| p.number) == b.part.map(|p| p.number));
            let mut unheard = parts.filter(|copies| !copies.iter().any(WorkCopy::is_finished));
            let is_begun = reading.iter().any(WorkCopy::is_begun);
            next_copies.extend(
                unheard
                    .next()
                    .into_iter()
                    .flatten()
                    .map(|copy| (is_begun, copy)),
            );
        }
        next_copies.sort_by_key(|(is_begun, copy)| {
            (!copy.is_in_progress(), !is_begun, copy.book.is_broken())
        });
        next_copies.into_iter().map(|(_, copy)| copy).collect()
    }

    /// Returns the copy with which to go on in each edition that is begun and not finished.
    pub(super) fn copies_to_resume(&self) -> impl Iterator<Item = &WorkCopy<'a>> {
        self.readings()
            .filter(|reading| reading.iter().any(WorkCopy::is_begun))
            .filter(|reading| !is_all_of_it(reading, WorkCopy::is_finished))
            .filter_map(|reading| reading.iter().find(|copy| !copy.is_finished()))
    }

    /// Returns true if `copy` is a later part whose predecessor has not been finished.
    pub(super) fn skips_a_part(&self, copy: &WorkCopy) -> bool {
        copy.part.is_some_and(|part| {
            let is_before = |other: &WorkCopy| {
                other
                    .part
                    .is_some_and(|other| other.number == part.number - 1)
            };
            part.number > 1
                && !self
                    .copies
                    .iter()
                    .any(|other| other.is_finished() && is_before(other))
        })
    }
}

/// Returns true if the copies of one reading that pass `test` make up the whole work.
fn is_all_of_it<'a>(reading: &[WorkCopy<'a>], test: impl Fn(&WorkCopy<'a>) -> bool) -> bool {
    let Some(highest) = reading.last().and_then(|copy| copy.part) else {
        return reading.iter().all(test);
    };
    let passed: Vec<_> = reading
        .iter()
        .filter(|copy| test(copy))
        .filter_map(|copy| copy.part)
        .collect();
    match highest {
        // A lone "Part 1" or "Part 2" may be a book of its own, as Shakespeare's are.
        Part { of: None, .. } if reading.len() == 1 => !passed.is_empty(),
        _ => Part::are_all(&passed) && passed.iter().any(|part| part.number == highest.number),
    }
}

/// A key that two books of one work have in common.
#[derive(PartialEq, Eq, Hash)]
enum WorkKey<'a> {
    Code(&'a str),
    TitleAndAuthor(&'a str, String),
    TitleAndSeconds(&'a str, u64),
}

/// Groups the books by work. Groups and their books keep the order of `books`.
pub(super) fn works<'a>(books: &[Book<'a>]) -> Vec<Vec<Book<'a>>> {
    let mut uses = HashMap::<&str, usize>::new();
    for title in books.iter().flat_map(|book| book.title_keys()) {
        *uses.entry(title).or_default() += 1;
    }

    // A union-find: each book points to an earlier copy, or to itself.
    let mut earlier: Vec<_> = (0..books.len()).collect();
    let mut first_with = HashMap::new();
    for (at, book) in books.iter().enumerate() {
        let mut evidence: Vec<_> = book.codes().map(WorkKey::Code).collect();
        for title in book.title_keys().filter(|title| uses[title] > 1) {
            evidence.extend(creators(*book).map(|key| WorkKey::TitleAndAuthor(title, key)));
            let seconds = book.duration().map(|seconds| seconds.round() as u64);
            evidence.extend(seconds.map(|seconds| WorkKey::TitleAndSeconds(title, seconds)));
        }
        for evidence in evidence {
            let other = *first_with.entry(evidence).or_insert(at);
            let [a, b] = [at, other].map(|at| first_copy(&mut earlier, at));
            earlier[a.max(b)] = a.min(b);
        }
    }
    let mut groups = vec![Vec::new(); books.len()];
    for (at, book) in books.iter().enumerate() {
        groups[first_copy(&mut earlier, at)].push(*book);
    }
    let groups = groups.into_iter().filter(|group| !group.is_empty());
    groups.flat_map(by_volume).flat_map(by_subtitle).collect()
}

pub(super) fn is_one_work(books: &[Book]) -> bool {
    works(books).len() == 1
}

/// Returns the ids of the unfinished `shown` books whose work is finished in another copy.
pub fn finished_in_another_copy<'a>(
    shown: &[Book<'a>],
    all: impl Iterator<Item = Book<'a>>,
    progress: &ProgressIndex<'a>,
) -> HashSet<&'a str> {
    let is_finished = |book: &Book| progress.get(book.id()).is_some_and(|own| own.is_finished);
    let mut books = Vec::from_iter(shown.iter().copied().filter(|book| !is_finished(book)));
    let authors: HashSet<_> = books.iter().copied().flat_map(creators).collect();
    let finished = all.filter(is_finished);
    books.extend(finished.filter(|book| creators(*book).any(|own| authors.contains(&own))));
    let heard = works(&books)
        .into_iter()
        .filter(|work| work.len() > 1 && Work::of(work.clone(), progress).is_finished());
    let unfinished = heard.flatten().filter(|book| !is_finished(book));
    unfinished.map(|book| book.id()).collect()
}

/// Returns groups of two or more copies of the same edition and part, each in the order of `books`.
pub fn duplicates<'a>(books: &[Book<'a>]) -> Vec<Vec<Book<'a>>> {
    let mut groups = Vec::new();
    for work in works(books).into_iter().filter(|work| work.len() > 1) {
        let mut alike = BTreeMap::<_, Vec<_>>::new();
        for book in work {
            let WorkCopy { edition, part, .. } = WorkCopy::of(book, None);
            alike
                .entry((edition, part.map(|part| part.number)))
                .or_default()
                .push(book);
        }
        groups.extend(alike.into_values().filter(|copies| copies.len() > 1));
    }
    groups
}

/// Returns a key for each author or, in an anthology without one, for each editor.
pub(super) fn creators(book: Book) -> impl Iterator<Item = String> {
    let has_author = book.names(Facet::Authors).next().is_some();
    let editors = book.contributors().filter(move |_| !has_author);
    book.names(Facet::Authors).chain(editors).map(short_key)
}

fn first_copy(earlier: &mut [usize], mut at: usize) -> usize {
    while earlier[at] != at {
        earlier[at] = earlier[earlier[at]];
        at = earlier[at];
    }
    at
}

/// Splits a group by volume number, because different volumes of one series can share a title.
fn by_volume(group: Vec<Book>) -> Vec<Vec<Book>> {
    if group.len() == 1 {
        return vec![group];
    }
    let series = group.iter().find_map(|book| book.places().next());
    let series = series.map(|(name, _)| series_key(name));
    let volume = |book: Book<'_>| {
        let marks = Title::of(book).marks;
        let place = book
            .places()
            .find(|(name, _)| Some(series_key(name)) == series);
        let Some(text) = place.and_then(|(_, sequence)| sequence) else {
            return marks
                .volume
                .map(|volume| Ok(span_order(Some((volume, volume)))));
        };
        let span = Sequence::parse(text).map(|sequence| whole_span(sequence.span, marks.part));
        Some(
            span.map(|span| span_order(Some(span)))
                .ok_or_else(|| text.to_owned()),
        )
    };
    // "Diary" beside "Diary, Volume 2" may be the first volume or all of them, so it is kept apart.
    let has_later_volume = group
        .iter()
        .any(|book| !Title::of(*book).names_one_book(*book));
    split(group, |book| {
        volume(book).or_else(|| has_later_volume.then(|| Err(String::new())))
    })
}

/// Returns the span of the whole book, where the sequence `1.2` only repeats the title's "2 of 3".
pub(super) fn whole_span(span: (f64, f64), part: Option<Part>) -> (f64, f64) {
    match (part, tenths(span)) {
        (Some(part), Some(tenths)) if part.number == tenths => (span.0.floor(), span.0.floor()),
        _ => span,
    }
}

/// Returns the digit after the decimal point, such as the 2 of `1.2`.
pub(super) fn tenths((first, last): (f64, f64)) -> Option<u32> {
    let tenths = first.fract() * 10.0;
    let is_one_digit = first == last && first >= 1.0 && (tenths - tenths.round()).abs() < 1e-6;
    Some(tenths.round() as u32).filter(|tenths| is_one_digit && *tenths > 0)
}

/// Splits a group by subtitle, because volumes may differ in nothing else.
fn by_subtitle(group: Vec<Book>) -> Vec<Vec<Book>> {
    let is_in_all = |code| group.iter().all(|book| book.codes().any(|own| own == code));
    if group.len() == 1 || group[0].codes().any(is_in_all) {
        return vec![group];
    }
    split(group, |book| {
        Some(identity(&Title::of(book)).1).filter(|subtitle| !subtitle.is_empty())
    })
}

/// Keeps the group whole unless two of its books have different keys.
fn split<'a, K: Ord>(
    group: Vec<Book<'a>>,
    key: impl Fn(Book<'a>) -> Option<K>,
) -> Vec<Vec<Book<'a>>> {
    let mut keyed = BTreeMap::<_, Vec<_>>::new();
    for book in &group {
        keyed.entry(key(*book)).or_default().push(*book);
    }
    if keyed.keys().flatten().count() > 1 {
        keyed.into_values().collect()
    } else {
        vec![group]
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::library::index::tests::index_of;

    #[test]
    fn copies_are_grouped_and_namesakes_and_volumes_are_not() {
        let index = index_of([
            json!({"title": "The Time Machine", "authorName": "H. G. Wells"}),
            json!({"title": "Time Machine (Unabridged)", "authorName": "HG Wells"}),
            json!({"title": "The Time Machine", "authorName": "Ann Other"}),
            json!({"title": "Saga", "authorName": "B", "seriesName": "Saga #1"}),
            json!({"title": "Saga", "authorName": "B", "seriesName": "Saga #2"}),
            json!({"title": "Diary", "subtitle": "Volume 1", "authorName": "C", "isbn": "0"}),
            json!({"title": "Diary", "subtitle": "Volume 2", "authorName": "C", "isbn": "0"}),
            json!({"title": "Northern Lights", "isbn": "978-0-00-000001-9"}),
            json!({"title": "The Golden Compass", "isbn": "9780000000019"}),
            json!({"title": "Radiance (1 of 5)", "authorName": "D"}),
            json!({"title": "Radiance (2 of 5)", "authorName": "D"}),
            json!({"title": "Mistborn", "subtitle": "The Final Empire", "authorName": "D"}),
            json!({"title": "Mistborn", "subtitle": "The Well of Ascension", "authorName": "D"}),
            json!({"title": "Saga", "authorName": "B", "seriesName": "Saga #Book 2.0"}),
            json!({"title": "Burrow, Book 2", "authorName": "B. Marsh", "seriesName": "Wren #2"}),
            json!({"title": "Burrow: A Novel", "authorName": "Bo Marsh"}),
            json!({"title": "Burrow (Dramatized)", "authorName": "Bo Marsh"}),
            json!({"title": "Burrow", "authorName": "Bo Marsh", "abridged": true}),
            json!({"title": "Poems", "authorName": "E, Dee Lamb - translator"}),
            json!({"title": "Poems", "authorName": "F, Dee Lamb - translator"}),
            json!({"title": "Helm", "authorName": "G", "seriesName": "Helms #1a"}),
            json!({"title": "Helm", "authorName": "G", "seriesName": "Helms #1b"}),
            json!({"title": "Diver: A LitRPG Adventure", "authorName": "H"}),
            json!({"title": "Diver, Book 2", "authorName": "H"}),
            json!({"title": "Wren: Glass Stair", "authorName": "I", "seriesName": "Wren #2"}),
            json!({"title": "Wren: Glass Stair", "authorName": "I"}),
            json!({"title": "Glass Stair (Wren Book 2)", "authorName": "I"}),
            json!({"title": "Annals", "authorName": "J"}),
            json!({"title": "Annals, Volume 1", "authorName": "J"}),
            json!({"title": "Annals, Volume 2", "authorName": "J"}),
        ]);
        let groups = duplicates(&Vec::from_iter(index.books()));
        let ids: Vec<Vec<_>> = groups
            .iter()
            .map(|group| group.iter().map(|book| book.id()).collect())
            .collect();
        let ids: Vec<_> = ids.iter().map(|ids| ids.join(" ")).collect();
        assert_eq!(ids, ["0 1", "4 13", "7 8", "14 15", "24 25 26"]);
    }
}
