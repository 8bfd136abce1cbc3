//! Compares one pasted line with one book. A new way to match needs its counterpart in
//! [`super::shortlist`], which decides what is compared.

use std::cmp::Reverse;
use std::ops::Range;

use super::coverage::{self, Coverage, Verdict};
use super::entry::Entry;
use super::pasted::PastedLine;
use super::related::SIMILAR;
use super::series::Series;
use super::spelling::{Bigrams, Fit, find};
use crate::library::index::Book;
use crate::library::normalize::is_alike;
use crate::library::title::vocabulary::{is_number, is_volume};

pub(super) const SOME_PARTS: &str = "The library has only some of its parts.";
pub(super) const ONLY_SERIES: &str = "The line names this book's series, but not its title.";

/// A similar title has this share of its words in common with the line's.
pub(super) const MIN_PERCENT: usize = 75;
/// This share will do if the book's title has every word of the line's.
pub(super) const MIN_PERCENT_IF_CONTAINED: usize = 30;

#[derive(Clone, Copy)]
pub struct Match<'a> {
    pub book: Book<'a>,
    /// The reason why the line may mean another book.
    pub doubt: Option<&'static str>,
    /// True if the line spells the title differently.
    pub has_typos: bool,
    /// Among matches of one kind, higher is closer.
    closeness: usize,
}

impl<'a> Match<'a> {
    pub(super) fn with_book(self, book: Book<'a>) -> Self {
        Self { book, ..self }
    }

    pub(super) fn order(&self) -> impl Ord + use<> {
        (self.doubt.is_some(), Reverse(self.closeness))
    }
}

impl<'a> Entry<'a> {
    pub(super) fn compare(&self, pasted: &PastedLine) -> Option<Match<'a>> {
        let found = |doubt, closeness| Match {
            book: self.book,
            doubt,
            has_typos: false,
            closeness,
        };
        if self.book.codes().any(|code| code == pasted.code) || pasted.text == self.book.title() {
            return Some(found(None, usize::MAX));
        }
        let is_other_part = pasted.part.zip(self.part).is_some_and(|(wanted, own)| {
            wanted.number != own.number && wanted.of.is_none_or(|of| own.of == Some(of))
        });
        if is_other_part {
            return None;
        }
        // In "Wren 4: The Stair", only the words after the number can still mean book 3.
        let is_other_volume = pasted.part.is_none()
            && self
                .series
                .iter()
                .any(|series| series.has_other_number(&pasted.line));
        let mut best: Option<Match> = None;
        for name in self.names.iter().filter(|name| !name.tokens.is_empty()) {
            let source = name.source(&self.title);
            for (fit, range) in find(&pasted.line, source, name.tokens.clone())
                .into_iter()
                .take(4)
            {
                if range.start > 0 && !pasted.line.part_of(range.start).separator.can_begin_title()
                {
                    continue;
                }
                let is_ruled_out = is_other_volume && range.start == 0;
                let length = pasted.line.key(range.clone()).len();
                let mut coverage = Coverage::new(&pasted.line, range, self.book);
                let matched = name.place.is_none().then(|| name.tokens.clone());
                let doubt = match coverage.verdict(&self.title, matched, name.is_unmarked, fit) {
                    Verdict::Same if name.is_unmarked && self.part.is_some() => Some(SOME_PARTS),
                    Verdict::Same => None,
                    Verdict::Doubt(_) if is_ruled_out => continue,
                    // Neither the title nor the rest is right.
                    Verdict::Doubt(doubt)
                        if fit > Fit::Typo
                            && doubt != coverage::SPELLING
                            && !coverage.names_author =>
                    {
                        continue;
                    }
                    Verdict::Doubt(doubt) => Some(doubt),
                    Verdict::Other => continue,
                };
                let closeness = 1000
                    * (1 + usize::from(coverage.names_author) + usize::from(fit == Fit::Exact));
                let candidate = Match {
                    has_typos: fit != Fit::Exact,
                    ..found(doubt, closeness + length)
                };
                best = best.into_iter().chain([candidate]).min_by_key(Match::order);
            }
        }
        if best.is_some() {
            return best;
        }
        let similar = self.similarity(pasted, is_other_volume);
        let similar = similar.map(|percent| found(Some(SIMILAR), percent));
        let in_series = || {
            let series = self.named_series(pasted).filter(|_| !is_other_volume)?;
            Some(found(
                Some(ONLY_SERIES),
                usize::from(series.begins_with_this_book()),
            ))
        };
        let related = || {
            let (doubt, closeness) = self.relation(pasted).filter(|_| !is_other_volume)?;
            Some(found(Some(doubt), closeness))
        };
        let loose = similar.or_else(related).or_else(in_series);
        loose.filter(|_| !Coverage::has_other_author(&pasted.line, self.book, &self.title))
    }

    /// Returns the book's series, if the line has it in place of a title: "Mistborn by Brandon
    /// Sanderson".
    fn named_series(&self, pasted: &PastedLine) -> Option<&Series> {
        let line = &pasted.line;
        self.series.iter().find(|series| {
            let parts = pasted.titles.iter();
            let mut ranges = parts.filter_map(|(part, _)| series.named_at(line, part.start));
            ranges.any(|range| {
                let is_numbered = range.end < line.len() && is_volume(line.token(range.end));
                let mut coverage = Coverage::new(line, range, self.book);
                !is_numbered
                    && !matches!(
                        coverage.verdict(&self.title, None, false, Fit::Exact),
                        Verdict::Other
                    )
            })
        })
    }

    /// Returns the percentage of words in common, as between "Wizard of Oz" and "The Wonderful
    /// Wizard of Oz".
    fn similarity(&self, pasted: &PastedLine, skips_first_part: bool) -> Option<usize> {
        let title = self.title.tokens(self.title.all());
        let similarity = |(part, bigrams): &(Range<usize>, Bigrams)| {
            if bigrams.pairs_not_in(self.bigrams) * 3 > bigrams.pairs() {
                return None;
            }
            let typed = pasted.line.tokens(part.clone());
            if typed
                .clone()
                .any(|typed| is_number(typed) && title.clone().all(|word| word != typed))
            {
                return None;
            }
            let shared = typed
                .filter(|typed| title.clone().any(|word| is_alike(typed, word)))
                .count();
            let percent = 100 * shared / part.len().max(self.title.len());
            let is_contained = shared == part.len()
                && pasted.line.key(part.clone()).len() >= 5
                && percent >= MIN_PERCENT_IF_CONTAINED;
            (is_contained || percent >= MIN_PERCENT).then_some(percent)
        };
        let parts = pasted.titles.iter().skip(usize::from(skips_first_part));
        parts.filter_map(similarity).max()
    }
}
