//! Picks the few lines that are worth comparing with a book, from the tokens that the index stores.
//! For each way in which [`Entry::compare`](super::entry::Entry::compare) finds a match, a test here
//! passes at least the same lines. The shortlist therefore saves time and changes no answer.

mod line_set;
mod trigrams;
mod typed_words;

use std::cell::LazyCell;
use std::collections::HashMap;
use std::iter::once;

pub(super) use self::line_set::MAX_LINES;
use self::line_set::{Counts, LineSet, keep, positions};
use self::trigrams::Trigrams;
use self::typed_words::TypedWords;
use super::compare::{MIN_PERCENT, MIN_PERCENT_IF_CONTAINED};
use super::entry::AuthorWord;
use super::language::is_in_english;
use super::pasted::{MAX_TITLE_PARTS, PastedLine};
use super::series::Series;
use super::spelling::{allowed_errors, runs_like};
use crate::library::index::{Book, Facet};
use crate::library::sequence::Sequence;
use crate::library::title::vocabulary::{self as known, is_in, is_number};

const TEXT_SLOTS: usize = 1024;

/// An index of up to [`MAX_LINES`] lines.
pub(super) struct Shortlist<'a> {
    lines: &'a [PastedLine<'a>],
    all: LineSet,
    in_english: LineSet,
    /// The lines by the [`slot`] of their text, and by that of their code.
    by_text: Vec<LineSet>,
    words: TypedWords<'a>,
    trigrams: Trigrams,
    titles: [TypedTitles; MAX_TITLE_PARTS],
    /// The lines that name each series and each author met so far.
    by_series: HashMap<&'a str, LineSet>,
    by_author: HashMap<&'a str, LineSet>,
    /// The current book's tokens, each with the lines that have it. The buffer is kept to
    /// save an allocation for each book.
    tokens: Vec<(&'a str, LineSet)>,
}

/// What a book's title must have to be similar to the first, or the second, title in each line.
#[derive(Default)]
struct TypedTitles {
    words_needed: Counts,
    with_number: LineSet,
}

impl<'a> Shortlist<'a> {
    pub(super) fn new(lines: &'a [PastedLine]) -> Self {
        let (mut all, mut by_text) = (0, vec![0; TEXT_SLOTS]);
        let mut titles: [TypedTitles; _] = Default::default();
        for (at, pasted) in lines.iter().enumerate() {
            let line: LineSet = 1 << at;
            all |= line;
            for text in [pasted.text, &pasted.code] {
                by_text[slot(text)] |= line;
            }
            for ((part, _), titles) in pasted.titles.iter().zip(&mut titles) {
                for _ in 0..(part.len() * MIN_PERCENT).div_ceil(100) {
                    titles.words_needed.increment(line);
                }
                if pasted.line.tokens(part.clone()).any(is_number) {
                    titles.with_number |= line;
                }
            }
        }
        Self {
            lines,
            all,
            in_english: keep(all, |at| lines[at].looks_english),
            by_text,
            words: TypedWords::new(lines),
            trigrams: Trigrams::new(lines.iter().map(|pasted| &pasted.line)),
            titles,
            by_series: HashMap::new(),
            by_author: HashMap::new(),
            tokens: Vec::new(),
        }
    }

    /// Returns the positions of the lines that may mean `book`.
    pub(super) fn lines_for(&mut self, book: Book<'a>) -> impl Iterator<Item = usize> + use<> {
        let mut found = self.read_title(book);
        for text in book.codes().chain([book.title()]) {
            let is_text = |at: usize| self.lines[at].text == text || self.lines[at].code == text;
            found |= keep(self.by_text[slot(text)], is_text);
        }
        let mut with_author = self.matching_by_author(book);
        for name in once(0..self.tokens.len()).chain(book.part_names()) {
            let tokens = self.tokens.get(name).unwrap_or_default();
            let (by_words, by_words_and_author) = sharing_words(tokens, self.all);
            found |= by_words;
            with_author |= by_words_and_author;
            let tokens = tokens.iter().map(|(token, _)| *token);
            found |= spelling(tokens, self.all & !found, &mut self.trigrams, self.lines);
        }
        for key in book.place_keys() {
            found |= spelling(once(key), self.all & !found, &mut self.trigrams, self.lines);
        }
        for series in book.names(Facet::Series) {
            found |= self.naming_series(series);
        }
        if with_author & !found != 0 {
            for author in book.names(Facet::Authors) {
                found |= with_author & self.naming_author(author);
            }
        }
        positions(found)
    }

    /// Looks up the tokens of the book's title, and returns the lines whose title may be similar.
    fn read_title(&mut self, book: Book<'a>) -> LineSet {
        let mut shared = [Counts::default(); MAX_TITLE_PARTS];
        let mut sharing_a_number = 0;
        self.tokens.clear();
        for token in book.title_tokens() {
            let mut lines = 0;
            self.words.each_like(token, |typed| {
                for (shared, own) in shared.iter_mut().zip(&typed.in_titles) {
                    shared.add(own);
                }
                if typed.text == token {
                    lines = typed.lines;
                }
            });
            if is_number(token) {
                sharing_a_number |= lines;
            }
            self.tokens.push((token, lines));
        }
        let least = (self.tokens.len() * MIN_PERCENT_IF_CONTAINED).div_ceil(100);
        let similar = shared.iter().zip(&self.titles).map(|(shared, titles)| {
            shared.at_least(least)
                & !shared.below(&titles.words_needed)
                & (sharing_a_number | !titles.with_number)
        });
        similar.fold(0, |all, lines| all | lines)
    }

    /// Returns the lines to which the book's author alone would offer it, as a collection or as a
    /// translation.
    fn matching_by_author(&self, book: Book) -> LineSet {
        let mut sequences = book.places().filter_map(|(_, own)| Sequence::parse(own?));
        let mut tokens = self.tokens.iter();
        if tokens.any(|(token, _)| is_in(known::COLLECTIONS, token))
            || sequences.any(|own| own.span.0 < own.span.1)
        {
            self.all
        } else if is_in_english(book) {
            self.all & !self.in_english
        } else {
            self.in_english
        }
    }

    fn naming_series(&mut self, name: &'a str) -> LineSet {
        *self.by_series.entry(name).or_insert_with(|| {
            let series = Series::new(name, None);
            let mut lines = self.trigrams.lines_near([&*series.stem], |_| 0, self.all);
            for word in series.name.tokens(series.name.all()) {
                lines |= self.words.lines_like(word);
            }
            keep(lines, |at| {
                series.is_mentioned(&self.lines[at].line, &self.lines[at].series_mentions)
            })
        })
    }

    fn naming_author(&mut self, name: &'a str) -> LineSet {
        *self.by_author.entry(name).or_insert_with(|| {
            AuthorWord::all_of(name).fold(0, |found, own| {
                let possessive = [&own.word, "s"].concat();
                let lines = self.words.lines_like(&own.word) | self.words.lines_like(&possessive);
                found | keep(lines, |at| own.is_in(&self.lines[at]))
            })
        })
    }
}

/// Hashes a text by its length and its last byte, which is enough to tell most from a few lines.
fn slot(text: &str) -> usize {
    let last = text.bytes().next_back().unwrap_or_default();
    (text.len() % 64 * 31 + usize::from(last)) % TEXT_SLOTS
}

/// Returns the lines `among` these that spell the `tokens` of a name, with or without typing errors.
fn spelling<'a>(
    tokens: impl Iterator<Item = &'a str> + Clone,
    among: LineSet,
    trigrams: &mut Trigrams,
    lines: &[PastedLine],
) -> LineSet {
    let near = trigrams.lines_near(tokens.clone(), allowed_errors, among);
    let key = LazyCell::new(|| String::from_iter(tokens));
    keep(near, |at| runs_like(&lines[at].line, &key).next().is_some())
}

/// Returns the lines that have enough of a name's `tokens` in any order, and those that have enough
/// only together with the author.
fn sharing_words(tokens: &[(&str, LineSet)], all: LineSet) -> (LineSet, LineSet) {
    let (mut with_each, mut lacking_one) = (all, 0);
    for (token, lines) in tokens {
        lacking_one = (lacking_one & lines) | if is_number(token) { 0 } else { with_each };
        with_each &= lines;
    }
    match tokens.len() {
        0 => (0, 0),
        1 => (0, with_each),
        2 => (with_each, 0),
        3 => (with_each, lacking_one),
        _ => (with_each | lacking_one, 0),
    }
}

#[cfg(test)]
mod tests;
