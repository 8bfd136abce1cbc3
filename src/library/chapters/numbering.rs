//! Decides, from a whole list of titles, which of their numbers are the book's chapter numbers.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::iter::{once, once_with};

use super::label::{Bare, Label};
use super::tokens::{Notation, Number, Token};

/// A sequence may skip two numbers, for chapters that share an entry or lack one.
const MAX_STEP: u32 = 3;
/// A bare number of this size or more is a year, unless the list is that long.
const FIRST_YEAR: usize = 1000;

/// A number for each entry that has one.
type Numbers = Vec<Option<Number>>;

pub(super) struct Numbering {
    pub labels: Vec<Label>,
    /// Each entry's chapter number, or `None` if the titles carry no chapter numbers.
    pub numbers: Option<Vec<Option<u32>>>,
}

impl Numbering {
    pub(super) fn new(titles: &[Vec<Token>]) -> Self {
        // A file's number may stand before the book's own: "004 - 2. The Carpet-Bag".
        if has_file_numbers(titles) {
            let rest = Self::read(titles.iter().map(|tokens| &tokens[1..]));
            if rest.numbers.as_deref().is_some_and(|all| count(all) >= 2) {
                return rest;
            }
        }
        Self::read(titles.iter().map(Vec::as_slice))
    }

    fn read<'a>(titles: impl Iterator<Item = &'a [Token<'a>]>) -> Self {
        let labels: Vec<_> = titles.map(Label::of_title).collect();
        let stated = whole_values(&stated_numbers(&labels));
        let in_order = chapters_in_order(&labels);
        let is_readable = count(&stated) * 2 >= count(&in_order) && !outruns_number_words(&labels);
        let best = if is_readable || in_order.is_empty() {
            stated
        } else {
            in_order
        };
        let mut schemes = once(best).chain(once_with(|| parts_as_chapters(&labels)));
        let numbers = schemes.find(|numbers| count(numbers) > 0);
        Self { labels, numbers }
    }
}

fn count<T>(numbers: &[Option<T>]) -> usize {
    numbers.iter().flatten().count()
}

fn has_file_numbers(titles: &[Vec<Token>]) -> bool {
    let leading = |tokens: &[Token]| tokens.first()?.digits();
    titles.len() > 1
        && titles.windows(2).all(|pair| {
            let numbers = leading(&pair[0]).zip(leading(&pair[1]));
            numbers.is_some_and(|(this, next)| next.checked_sub(this) == Some(1))
        })
}

/// Returns the numbers after the word for "chapter", and bare numbers that do not conflict with
/// those.
fn stated_numbers(labels: &[Label]) -> Numbers {
    let named: Numbers = labels.iter().map(|label| label.chapter).collect();
    let mut taken = Vec::from_iter(named.iter().flatten().map(|number| number.value));
    taken.sort_unstable();
    let bare = bare_numbers(labels);
    let competes = bare.iter().zip(&named).any(|(bare, named)| {
        bare.is_some_and(|bare| named.is_some() || taken.binary_search(&bare.value).is_ok())
    });
    if competes && count(&named) >= 2 {
        return named;
    }
    let merged = bare.into_iter().zip(named);
    merged.map(|(bare, named)| bare.or(named)).collect()
}

/// Returns the longest sequence of numbers that are written alike: "1.", "2.", or "Track 01",
/// "Track 02".
fn bare_numbers(labels: &[Label]) -> Numbers {
    let mut alike: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (index, label) in labels.iter().enumerate() {
        let Some(bare) = &label.bare else { continue };
        let is_year = bare.number.value as usize >= FIRST_YEAR.max(labels.len() + 1);
        if !is_year {
            let key = (&bare.prefix, bare.number.notation);
            alike.entry(key).or_default().push((index, bare));
        }
    }
    let sequences = alike.into_values().map(in_sequence).filter(|entries| {
        let is_half = entries.len() * 2 >= labels.len();
        // A few of "Interlude 1", or of "One Fine Day" and "Two Brothers", number nothing.
        let is_clear = |(_, bare): &(usize, &Bare)| {
            bare.prefix.is_empty() && (bare.is_set_off || entries.len() >= 3)
        };
        is_half || entries.iter().all(is_clear)
    });
    let mut numbers = vec![None; labels.len()];
    for (index, bare) in sequences.max_by_key(Vec::len).unwrap_or_default() {
        numbers[index] = Some(bare.number);
    }
    numbers
}

/// Keeps the entries whose number follows or leads to that of a neighbour.
fn in_sequence(mut entries: Vec<(usize, &Bare)>) -> Vec<(usize, &Bare)> {
    if entries.iter().filter(|(_, bare)| bare.is_set_off).count() * 2 > entries.len() {
        entries.retain(|(_, bare)| bare.is_set_off || bare.number.value > 1);
    }
    let runs = entries.chunk_by(|(_, a), (_, b)| a.number.value == b.number.value);
    let runs: Vec<_> = runs.collect();
    let steps_up = |from: usize, to: usize| {
        let value = |at: usize| Some(runs.get(at)?[0].1.number.value);
        let step = value(to).zip(value(from)).map(|(b, a)| b.saturating_sub(a));
        step.is_some_and(|step| (1..=MAX_STEP).contains(&step))
    };
    // The neighbour may be two away, past a title such as "40 Days".
    let has_neighbour = |at: &usize| {
        (1..=2).any(|away| steps_up(*at, at + away) || (*at >= away && steps_up(at - away, *at)))
    };
    let kept = (0..runs.len()).filter(has_neighbour);
    kept.flat_map(|at| runs[at]).copied().collect()
}

/// Returns each entry's whole chapter number. "1.1" and "1.2" make up chapter 1, but "12.5" after a
/// "12" is a chapter of its own.
fn whole_values(numbers: &Numbers) -> Vec<Option<u32>> {
    let mut last_whole = None;
    let value = |number: &Option<Number>| {
        let number = (*number)?;
        if !number.is_subdivided {
            last_whole = Some(number.value);
        } else if last_whole == Some(number.value) {
            return None;
        }
        Some(number.value)
    };
    numbers.iter().map(value).collect()
}

/// Returns true if the chapters are numbered in words, of which only the first are known here.
fn outruns_number_words(labels: &[Label]) -> bool {
    let mut read = labels.iter().filter_map(|label| label.chapter).peekable();
    // Every English number is known, so "Chapter Notes" is none.
    let mut phrases = labels
        .iter()
        .filter_map(|label| label.chapter_phrase.as_ref());
    read.peek().is_some()
        && read.all(|number| number.notation == Notation::Words)
        && phrases.any(|phrase| !phrase.starts_with("chapter"))
}

/// Counts the entries that say "chapter", on from the last number that could be read. Words that
/// come again, as in a later part, have the number that they had before.
fn chapters_in_order(labels: &[Label]) -> Vec<Option<u32>> {
    let (mut last, mut seen) = (0_u32, HashMap::new());
    let mut numbers = Vec::new();
    for label in labels {
        let counted = || {
            let phrase = label.chapter_phrase.as_ref()?;
            Some(*seen.entry(phrase).or_insert(last.saturating_add(1)))
        };
        let number = label.chapter.map(|number| number.value).or_else(counted);
        last = number.unwrap_or(last);
        numbers.push(number);
    }
    if count(&numbers) >= 2 {
        numbers
    } else {
        Vec::new()
    }
}

/// Uses part numbers as chapter numbers in a list that is mostly "Part 1", "Part 2" and so on.
fn parts_as_chapters(labels: &[Label]) -> Vec<Option<u32>> {
    let number = |label: &Label| Some(label.parts.last()?.number);
    let numbers: Vec<_> = labels.iter().map(number).collect();
    let distinct: HashSet<_> = numbers.iter().flatten().collect();
    if distinct.len() * 2 >= labels.len() {
        numbers
    } else {
        Vec::new()
    }
}
