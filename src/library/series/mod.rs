//! A series in reading order, with what is finished, what comes next and what is not owned.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ops::RangeInclusive;

use super::index::Book;
use super::marks::Part;
use super::normalize::{series_key, without_article};
use super::resolve::names::{NameKind, NameMatch, Resolution, resolve};
use super::sequence::{Sequence, span_order};
use super::series_names::{SeriesIdentity, first_of_same};
use super::title::Title;
use super::works::{Work, WorkCopy, creators, tenths, whole_span};
use crate::abs::Id;
use crate::abs::records::ProgressIndex;

/// A sequence of this size or more is a year or a catalogue number, and does not count from 1.
const FIRST_YEAR: u32 = 1000;
/// A larger sequence is a date or a code, and says nothing about gaps.
const MAX_NUMBER: f64 = 9999.0;

/// The books of one series across the libraries that were read, with the user's progress in them.
pub struct SeriesProgress<'a> {
    pub name: &'a str,
    /// Audiobookshelf's series that make up this one, by name and library.
    pub sources: Vec<(&'a str, &'a Id)>,
    /// The works of the series, numbered ones first.
    pub volumes: Vec<Volume<'a>>,
}

/// One work of a series, with all its editions and parts.
pub struct Volume<'a> {
    pub work: Work<'a>,
    /// The first and last number that the work holds. They differ in an omnibus.
    pub span: Option<(f64, f64)>,
    /// True if the work is finished here, in an omnibus or in a copy that is in no series.
    is_heard: bool,
}

impl Volume<'_> {
    /// Returns the whole numbers that the volume holds: none for `2.5`, and two for `2-3`.
    fn whole_numbers(&self) -> Option<RangeInclusive<u32>> {
        let (first, last) = self.span.filter(|(_, last)| *last <= MAX_NUMBER)?;
        Some(first.ceil() as u32..=last as u32)
    }

    /// Returns true for a prequel numbered 0, or a story between two books.
    fn is_side_story(&self) -> bool {
        self.whole_numbers()
            .is_some_and(|numbers| numbers.is_empty() || *numbers.end() == 0)
    }
}

/// Returns the series of these books, in the order of their names.
pub fn series_progress<'a>(
    books: impl Iterator<Item = Book<'a>>,
    progress: &ProgressIndex<'a>,
) -> Vec<SeriesProgress<'a>> {
    let mut sources = BTreeMap::<_, Vec<_>>::new();
    let mut finished_outside = HashSet::new();
    for book in books {
        let progress = progress.get(book.id());
        for (name, sequence) in book.places() {
            let copy = WorkCopy::new(book, sequence, progress);
            sources.entry((name, book.library)).or_default().push(copy);
        }
        if progress.is_some_and(|progress| progress.is_finished) && book.places().next().is_none() {
            let title = Title::of(book);
            if title.marks.part.is_none() && title.names_one_book(book) {
                finished_outside.extend(creators(book).map(|author| (title_key(book), author)));
            }
        }
    }
    let mut namesakes = BTreeMap::<_, Vec<_>>::new();
    for (source, copies) in sources {
        namesakes
            .entry(series_key(source.0))
            .or_default()
            .push((source, copies));
    }
    let series = namesakes.into_values().flat_map(|namesakes| {
        group_by_author(namesakes, |(_, copies)| {
            copies.iter().flat_map(|copy| creators(copy.book)).collect()
        })
    });
    let build = |series: Vec<(_, Vec<WorkCopy<'a>>)>| {
        let (sources, copies): (Vec<(&str, _)>, Vec<_>) = series.into_iter().unzip();
        let (mut copies, mut seen) = (copies.concat(), HashSet::new());
        // A book can be in the series under two spellings of its name.
        copies.retain(|copy| sources.len() == 1 || seen.insert(copy.book.id()));
        let name = sources
            .iter()
            .map(|(name, _)| *name)
            .min_by_key(|name| (Reverse(series_key(name).len()), name.len()));
        SeriesProgress {
            name: name.unwrap_or_default(),
            sources,
            volumes: volumes(copies, &finished_outside),
        }
    };
    join_variants(series.collect())
        .into_iter()
        .map(build)
        .collect()
}

/// One of Audiobookshelf's series, by name and library, with its books.
type Source<'a> = ((&'a str, &'a Id), Vec<WorkCopy<'a>>);

/// Joins the series that are one under a longer and a shorter name.
fn join_variants<'a>(series: Vec<Vec<Source<'a>>>) -> Vec<Vec<Source<'a>>> {
    let outline = |sources: &Vec<Source<'a>>| {
        let copies = || sources.iter().flat_map(|(_, copies)| copies);
        let numbered = |copy: &WorkCopy| {
            let span = whole_span(Sequence::parse(copy.sequence?)?.span, copy.part);
            Some((span_order(Some(span)), title_key(copy.book)))
        };
        SeriesIdentity {
            name: sources[0].0.0,
            authors: copies().flat_map(|copy| creators(copy.book)).collect(),
            books: copies().filter_map(numbered).collect(),
        }
    };
    let firsts = first_of_same(&Vec::from_iter(series.iter().map(outline)));
    let mut joined = BTreeMap::<_, Vec<_>>::new();
    for (first, sources) in firsts.into_iter().zip(series) {
        joined.entry(first).or_default().extend(sources);
    }
    joined.into_values().collect()
}

/// Returns every name of the series that `typed` means. `None` if it fits none, or several that
/// differ.
pub(super) fn resolve_series<'a>(
    typed: &str,
    all_series: &[SeriesProgress<'a>],
) -> Option<Vec<&'a str>> {
    let names = all_series
        .iter()
        .enumerate()
        .flat_map(|(at, series)| series.names().map(move |name| (at, name)));
    let found = match resolve(
        NameKind::Series,
        typed,
        names,
        |(_, name)| name,
        NameMatch::Partial,
    ) {
        Resolution::Found(found) => found,
        Resolution::Ambiguous(found) if found.iter().all(|(at, _)| *at == found[0].0) => found,
        _ => return None,
    };
    let mut names = Vec::from_iter(found.iter().flat_map(|(at, _)| all_series[*at].names()));
    names.sort_unstable();
    names.dedup();
    Some(names)
}

/// Joins series of one name if they share an author, or if one names no author.
pub(super) fn group_by_author<T>(
    series: Vec<T>,
    authors: impl Fn(&T) -> HashSet<String>,
) -> Vec<Vec<T>> {
    if series.len() == 1 {
        return vec![series];
    }
    let mut groups = Vec::<(HashSet<String>, Vec<T>)>::new();
    for one in series {
        let mut own = authors(&one);
        let is_same = |(known, _): &mut (HashSet<String>, _)| {
            known.is_empty() || own.is_empty() || !known.is_disjoint(&own)
        };
        let same: Vec<_> = groups
            .extract_if(.., is_same)
            .take(if own.is_empty() { 1 } else { usize::MAX })
            .collect();
        let mut members = Vec::new();
        for (known, others) in same {
            own.extend(known);
            members.extend(others);
        }
        members.push(one);
        groups.push((own, members));
    }
    groups.into_iter().map(|(_, members)| members).collect()
}

fn title_key(book: Book) -> String {
    without_article(book.base_words().unwrap_or(book.title_words())).replace(' ', "")
}

/// Returns each copy with the numbers of its work. `1.1` and `1.2` are the parts of book 1, unless
/// the series has a book 1: then they are stories that follow it.
fn with_spans(copies: Vec<WorkCopy>) -> Vec<(Option<(f64, f64)>, WorkCopy)> {
    let span = |copy: &WorkCopy| Some(whole_span(Sequence::parse(copy.sequence?)?.span, copy.part));
    let mut copies: Vec<_> = copies.into_iter().map(|copy| (span(&copy), copy)).collect();
    let single = |span: (f64, f64)| (span.0 == span.1).then(|| (span.0 as u64, tenths(span)));
    let numbers: HashSet<_> = copies
        .iter()
        .filter_map(|(span, _)| single((*span)?))
        .collect();
    for (span, copy) in &mut copies {
        if let Some((book, Some(number))) = span.and_then(single)
            && copy.part.is_none()
            && !numbers.contains(&(book, None))
            && (1..=number.max(2)).all(|earlier| numbers.contains(&(book, Some(earlier))))
        {
            *span = Some((book as f64, book as f64));
            copy.part = Some(Part { number, of: None });
        }
    }
    copies
}

fn volumes<'a>(
    copies: Vec<WorkCopy<'a>>,
    finished_outside: &HashSet<(String, String)>,
) -> Vec<Volume<'a>> {
    let copies: Vec<_> = with_spans(copies)
        .into_iter()
        .map(|(span, copy)| (span, title_key(copy.book), copy))
        .collect();
    // The span of each title, or `None` for a title that several volumes have.
    let mut spans = HashMap::new();
    for (span, title, _) in copies.iter().filter(|(span, ..)| span.is_some()) {
        let known = spans.entry(title.clone()).or_insert(*span);
        *known = known.filter(|known| Some(*known) == *span);
    }
    let mut works = BTreeMap::<_, (_, bool, Vec<_>)>::new();
    for (span, title, copy) in copies {
        let span_of_title = spans.get(&title).copied();
        let span = span.or(span_of_title.flatten().filter(|_| copy.sequence.is_none()));
        let is_heard = !finished_outside.is_empty()
            && span_of_title != Some(None)
            && creators(copy.book)
                .any(|author| finished_outside.contains(&(title.clone(), author)));
        // Several stories may be numbered 2.5, but there is only one book 2.
        let is_whole_number = span.is_some_and(|(first, _)| first >= 1.0 && first.fract() == 0.0);
        let unread = copy.sequence.filter(|_| span.is_none());
        let key = (
            span_order(span),
            unread,
            (!is_whole_number).then_some(title),
        );
        let work = works.entry(key).or_insert((span, false, Vec::new()));
        work.1 |= is_heard;
        work.2.push(copy);
    }
    let volume = |(span, is_heard, copies): (_, bool, _)| {
        let work = Work::new(copies);
        Volume {
            is_heard: is_heard || work.is_finished(),
            work,
            span,
        }
    };
    let mut volumes: Vec<_> = works.into_values().map(volume).collect();
    volumes.sort_by_cached_key(|volume| {
        let years = volume
            .work
            .copies
            .iter()
            .filter_map(|copy| copy.book.year());
        (span_order(volume.span), years.min().unwrap_or(u16::MAX))
    });
    let heard = volumes.iter().filter(|volume| volume.is_heard);
    let heard: HashSet<u32> = heard.filter_map(Volume::whole_numbers).flatten().collect();
    for volume in &mut volumes {
        let numbers = volume
            .whole_numbers()
            .filter(|numbers| !numbers.is_empty() && *numbers.end() > 0);
        volume.is_heard |=
            numbers.is_some_and(|mut numbers| numbers.all(|number| heard.contains(&number)));
    }
    volumes
}

impl<'a> SeriesProgress<'a> {
    /// Returns the name of each source.
    pub fn names(&self) -> impl Iterator<Item = &'a str> {
        self.sources.iter().map(|(name, _)| *name)
    }

    /// Returns every book, in reading order.
    pub fn copies(&self) -> impl Iterator<Item = &WorkCopy<'a>> {
        self.volumes.iter().flat_map(|volume| &volume.work.copies)
    }

    pub fn is_begun(&self) -> bool {
        self.volumes
            .iter()
            .any(|volume| volume.is_heard || volume.work.is_begun())
    }

    pub fn num_finished(&self) -> usize {
        self.volumes.iter().filter(|volume| volume.is_heard).count()
    }

    fn unheard(&self) -> impl Iterator<Item = &Volume<'a>> {
        let is_open = |volume: &&Volume| !volume.is_heard && !volume.work.next_copies().is_empty();
        self.volumes.iter().filter(is_open)
    }

    /// Returns the last number of each heard work.
    fn heard_numbers(&self) -> impl Iterator<Item = f64> {
        let heard = self.volumes.iter().filter(|volume| volume.is_heard);
        heard.filter_map(|volume| Some(volume.span?.1))
    }

    /// Splits the unheard works into the side stories that the listener has gone past and the rest.
    /// Once no other numbered work is left, those stories are among the rest.
    fn skipped_and_ahead(&self) -> (Vec<&Volume<'a>>, Vec<&Volume<'a>>) {
        let begun = self.volumes.iter().filter(|volume| volume.work.is_begun());
        let begun = begun.filter_map(|volume| Some(volume.span?.0));
        let furthest = self.heard_numbers().chain(begun).fold(0.0, f64::max);
        let (skipped, ahead): (Vec<_>, Vec<_>) = self.unheard().partition(|volume| {
            volume.is_side_story()
                && !volume.work.is_begun()
                && volume.span.is_some_and(|(first, _)| first < furthest)
        });
        if ahead.iter().any(|volume| volume.span.is_some()) {
            (skipped, ahead)
        } else {
            (Vec::new(), [skipped, ahead].concat())
        }
    }

    /// Returns a copy of each unheard prequel or side story that [`Self::next`] passes over.
    pub fn skipped(&self) -> impl Iterator<Item = &WorkCopy<'a>> {
        let skipped = self.skipped_and_ahead().0.into_iter();
        skipped.filter_map(|volume| volume.work.next_copies().first().copied())
    }

    /// Returns the numbers that the library lacks between the next work and the heard one before
    /// it.
    pub(super) fn gaps_before_next(&self) -> Vec<RangeInclusive<u32>> {
        let Some((next, _)) = self.next_volume().and_then(|volume| volume.span) else {
            return Vec::new();
        };
        let earlier = self.heard_numbers().filter(|number| *number < next);
        let first = (earlier.fold(0.0, f64::max) as u32).saturating_add(1);
        let last = (next.ceil() as u32).saturating_sub(1);
        let gaps = self.gaps().into_iter();
        let between = gaps.map(|gap| first.max(*gap.start())..=last.min(*gap.end()));
        between.filter(|gap| !gap.is_empty()).collect()
    }

    /// Returns the first unheard work that is not skipped. A begun omnibus goes before the book
    /// that opens it.
    pub(super) fn next_volume(&self) -> Option<&Volume<'a>> {
        let mut unheard = self.skipped_and_ahead().1.into_iter();
        let first = unheard.next()?;
        let start = |volume: &Volume| volume.span.map(|(first, _)| first);
        let mut rivals = unheard.take_while(|other| start(other) == start(first));
        let begun = rivals.find(|other| other.work.is_begun() && !first.work.is_begun());
        Some(begun.unwrap_or(first))
    }

    /// Returns the copy or part to hear next.
    pub fn next(&self) -> Option<&WorkCopy<'a>> {
        self.next_volume()?.work.next_copies().first().copied()
    }

    /// Returns the copy to hear next from the furthest work that is begun or heard, if
    /// [`Self::next`] goes back before that work. The inner `None` means that nothing follows it.
    pub fn next_from_furthest(&self) -> Option<Option<&WorkCopy<'a>>> {
        let start = |volume: &Volume| volume.span.map(|(first, _)| first);
        let reached = self.volumes.iter();
        let reached = reached.filter(|volume| volume.is_heard || volume.work.is_begun());
        let furthest = reached.filter_map(start).reduce(f64::max)?;
        (start(self.next_volume()?)? < furthest).then(|| {
            let onward = self.unheard().find(|own| start(own) >= Some(furthest))?;
            onward.work.next_copies().first().copied()
        })
    }

    /// Returns the copy with which to go on in each half-heard edition of a work that is already
    /// heard in another.
    pub fn also_begun(&self) -> impl Iterator<Item = &WorkCopy<'a>> {
        let heard = self.volumes.iter().filter(|volume| volume.is_heard);
        heard.flat_map(|volume| volume.work.copies_to_resume())
    }

    /// Returns the missing numbers that `namesakes` hold.
    fn gaps_held_by(&self, namesakes: &[&Self]) -> BTreeSet<u32> {
        let gaps = self.gaps();
        let volumes = namesakes.iter().flat_map(|series| &series.volumes);
        let complete = volumes.filter(|volume| volume.work.is_complete());
        let numbers = complete.filter_map(Volume::whole_numbers).flatten();
        numbers
            .filter(|number| gaps.iter().any(|gap| gap.contains(number)))
            .collect()
    }

    /// Returns the whole numbers up to the highest that the library has no complete copy of.
    pub fn gaps(&self) -> Vec<RangeInclusive<u32>> {
        let mut gaps = Vec::new();
        let mut expected = 1;
        let mut skip_to = |first: u32, next: u32| {
            if first > expected && (first < FIRST_YEAR || expected >= FIRST_YEAR) {
                gaps.push(expected..=first - 1);
            }
            expected = expected.max(next);
        };
        let mut highest = 0;
        for volume in &self.volumes {
            let Some(numbers) = volume.whole_numbers() else {
                continue;
            };
            if volume.work.is_complete() {
                skip_to(*numbers.start(), numbers.end() + 1);
            } else if volume.work.copies.iter().any(|copy| copy.part.is_some()) {
                highest = highest.max(*numbers.end());
            }
        }
        // The last book may lack a part.
        skip_to(highest + 1, 0);
        gaps
    }
}

/// For each series, the missing numbers that a series of the same name by other authors holds.
/// Another author may have continued a series, or may only have used the same name.
pub struct GapsHeldByNamesakes<'a> {
    /// A series' first source belongs to no other series.
    by_first_source: HashMap<(&'a str, &'a Id), BTreeSet<u32>>,
}

impl<'a> GapsHeldByNamesakes<'a> {
    pub fn new(all_series: &[SeriesProgress<'a>]) -> Self {
        let mut by_name = HashMap::<_, Vec<_>>::new();
        for series in all_series {
            let namesakes = by_name.entry(series_key(series.name)).or_default();
            namesakes.push(series);
        }
        let mut by_first_source = HashMap::new();
        for namesakes in by_name.values().filter(|namesakes| namesakes.len() > 1) {
            for series in namesakes {
                by_first_source.insert(series.sources[0], series.gaps_held_by(namesakes));
            }
        }
        Self { by_first_source }
    }

    pub fn get(&self, series: &SeriesProgress<'a>) -> Option<&BTreeSet<u32>> {
        let numbers = self.by_first_source.get(&series.sources[0]);
        numbers.filter(|numbers| !numbers.is_empty())
    }
}

#[cfg(test)]
mod tests;
