//! The words of the pasted lines, filed so that those like a book's word are found in a few steps.

use std::collections::BTreeMap;

use super::line_set::{Counts, LineSet};
use crate::library::matcher::pasted::{MAX_TITLE_PARTS, PastedLine};
use crate::library::normalize::{MAX_ERRORS_IN_WORD, errors_in_word, is_alike};

/// Words are filed by a letter and a length, each modulo one of these.
const LETTERS: usize = 96;
const LENGTHS: usize = 16;

#[derive(Default)]
pub(super) struct TypedWord<'a> {
    pub text: &'a str,
    pub lines: LineSet,
    /// How often the word is in each of a line's [`PastedLine::titles`].
    pub in_titles: [Counts; MAX_TITLE_PARTS],
}

/// What two words must nearly share to be alike.
#[derive(Clone, Copy, Default)]
struct Shape {
    first: char,
    last: char,
    length: usize,
    /// The set of the word's letters, hashed.
    letters: u32,
}

impl Shape {
    fn of(word: &str) -> Self {
        let start = Self {
            first: word.chars().next().unwrap_or_default(),
            ..Self::default()
        };
        word.chars().fold(start, |shape, c| Self {
            last: c,
            length: shape.length + 1,
            letters: shape.letters | 1 << (u32::from(c) % u32::BITS),
            ..shape
        })
    }
}

/// A typed word, as it is filed for the words of one length.
#[derive(Clone)]
struct Filed {
    letters: u32,
    errors: u32,
    first: char,
    place: usize,
}

impl Filed {
    /// Returns false if either word has more letters of its own than errors can explain.
    fn may_be_like(&self, word: &Shape) -> bool {
        let [own, other] = [self.letters & !word.letters, word.letters & !self.letters];
        own.count_ones().max(other.count_ones()) <= self.errors
    }
}

/// Words that are alike share their first or their last letter. Each typed word is filed under
/// both, with every length that a word like it can have.
pub(super) struct TypedWords<'a> {
    words: Vec<TypedWord<'a>>,
    by_first: Vec<Vec<Filed>>,
    by_last: Vec<Vec<Filed>>,
}

fn slot(letter: char, length: usize) -> usize {
    letter as usize % LETTERS * LENGTHS + length % LENGTHS
}

impl<'a> TypedWords<'a> {
    pub(super) fn new(lines: &'a [PastedLine]) -> Self {
        let (mut words, mut places) = (Vec::new(), BTreeMap::new());
        for (position, PastedLine { line, titles, .. }) in lines.iter().enumerate() {
            for (at, text) in line.tokens(line.all()).enumerate() {
                let place = *places.entry(text).or_insert_with(|| {
                    words.push(TypedWord {
                        text,
                        ..TypedWord::default()
                    });
                    words.len() - 1
                });
                words[place].lines |= 1 << position;
                if let Some(part) = titles.iter().position(|(part, _)| part.contains(&at)) {
                    words[place].in_titles[part].increment(1 << position);
                }
            }
        }
        let [mut by_first, mut by_last] = [(); 2].map(|()| vec![Vec::new(); LETTERS * LENGTHS]);
        for (place, word) in words.iter().enumerate() {
            let shape = Shape::of(word.text);
            let has_digit = word.text.contains(|c: char| c.is_ascii_digit());
            let most = if has_digit { 0 } else { MAX_ERRORS_IN_WORD };
            for length in shape.length.saturating_sub(most)..=shape.length + most {
                let errors = errors_in_word(length.max(shape.length)).min(most);
                if length.abs_diff(shape.length) <= errors {
                    let filed = Filed {
                        letters: shape.letters,
                        errors: errors as u32,
                        first: shape.first,
                        place,
                    };
                    by_last[slot(shape.last, length)].extend((errors > 0).then(|| filed.clone()));
                    by_first[slot(shape.first, length)].push(filed);
                }
            }
        }
        Self {
            words,
            by_first,
            by_last,
        }
    }

    /// Calls `visit` once with each typed word that [`is_alike`] `word`, or is that word.
    pub(super) fn each_like(&self, word: &str, mut visit: impl FnMut(&TypedWord)) {
        let own = Shape::of(word);
        let ends = [
            (&self.by_first, own.first, true),
            (&self.by_last, own.last, false),
        ];
        for (table, letter, has_same_first) in ends {
            for filed in &table[slot(letter, own.length)] {
                if filed.may_be_like(&own)
                    && (filed.first == own.first) == has_same_first
                    && let typed = &self.words[filed.place]
                    && is_alike(typed.text, word)
                {
                    visit(typed);
                }
            }
        }
    }

    /// Returns the lines that have `word`, or a word like it.
    pub(super) fn lines_like(&self, word: &str) -> LineSet {
        let mut lines = 0;
        self.each_like(word, |typed| lines |= typed.lines);
        lines
    }
}
