//! One entry of a table of contents, and the parts and sections that the list puts it in.

use super::label::Part;
use super::tokens::{Token, number_at};
use super::word_list::WordList;

/// A section with one of these names is outside the book's parts.
const CLOSING_SECTIONS: WordList =
    WordList::new("epilogue epilog epilogo epiloog эпилог afterword nachwort appendix credits");

pub(super) struct Entry<'a> {
    pub title: &'a str,
    pub tokens: Vec<Token<'a>>,
    pub number: Option<u32>,
    /// True if the title gives a chapter's number, and not that of a day, a track or a part.
    pub numbers_a_chapter: bool,
    /// The parts that the entry is in, outermost first.
    pub parts: Vec<Part>,
    /// True if the entry's own title names a part.
    pub names_part: bool,
    /// The offset of the heading, such as "Epilogue", after which the numbers started again.
    pub section: Option<usize>,
}

impl Entry<'_> {
    /// Returns the nesting level that `wanted` refers to. "Part Two" also names a "Book II", unless
    /// the book has parts as well.
    fn level_of(&self, wanted: &Part) -> Option<usize> {
        let has_word = self.parts.iter().any(|part| part.word == wanted.word);
        let fits = |part: &Part| !has_word || part.word == wanted.word;
        let mut parts = self.parts.iter();
        parts.position(|part| fits(part) && part.number == wanted.number)
    }

    pub(super) fn is_in(&self, part: &Part) -> bool {
        self.level_of(part).is_some()
    }

    /// Returns how many levels of parts it takes to reach the innermost of `wanted`.
    pub(super) fn depth_of(&self, wanted: &[Part]) -> usize {
        let levels = wanted.iter().filter_map(|part| self.level_of(part));
        levels.max().map_or(0, |level| level + 1)
    }

    /// Returns true if the title has `words` and then `value` in any notation, as "Tyrion II" has.
    /// Of joined numbers, as in "Interlude I-2", the last counts.
    pub(super) fn has_label(&self, words: &[String], value: u32) -> bool {
        let tokens = &self.tokens;
        let is_label = |end: usize| {
            let is_joined = tokens[end].gap.joins_numbers();
            let is_compound = is_joined && tokens.get(end + 1).is_some_and(Token::is_digits);
            let mut before = tokens[end - words.len()..end].iter().zip(words);
            before.all(|(token, word)| token.is(word))
                && number_at(tokens, end + usize::from(is_compound))
                    .is_some_and(|number| number.value == value)
        };
        !words.is_empty() && (words.len()..tokens.len()).any(is_label)
    }

    pub(super) fn contains(&self, phrase: &[Token]) -> bool {
        let is_phrase = |run: &[Token]| run.iter().zip(phrase).all(|(a, b)| a.is_same_word(b));
        !phrase.is_empty() && self.tokens.windows(phrase.len()).any(is_phrase)
    }
}

/// Starts a new part each time that the numbers start again, for lists in which no title names a
/// part.
pub(super) fn infer_parts(entries: &mut [Entry]) {
    let (mut number, mut last) = (1, None);
    for entry in entries.iter_mut().filter(|entry| entry.number.is_some()) {
        number += u32::from(entry.number < last && entry.number <= Some(1));
        last = entry.number;
        entry.parts.push(Part { word: "", number });
    }
    if number == 1 {
        entries.iter_mut().for_each(|entry| entry.parts.clear());
    }
}

/// Gives a heading the chapters that are numbered anew after it, and takes an epilogue out of the
/// part before it.
pub(super) fn mark_sections(entries: &mut [Entry]) {
    let is_closing = |entry: &Entry| {
        // "Chapter 30: Epilogue" is a chapter of its part.
        let mut opening = entry
            .tokens
            .iter()
            .take(if entry.number.is_some() { 1 } else { 3 });
        !entry.names_part && opening.any(|word| word.is_in(&CLOSING_SECTIONS))
    };
    let (mut heading, mut section, mut last) = (None, None, None);
    for at in 0..entries.len() {
        let entry = &entries[at];
        if entry.names_part {
            (heading, section, last) = (None, None, entry.number);
        } else if entry.number.is_none() {
            heading = Some(at);
        } else {
            if entry.number <= Some(1)
                && (entry.number < last || (entry.number == last && heading.is_some()))
            {
                section = heading;
            }
            (heading, last) = (None, entry.number);
            entries[at].section = section;
        }
        if is_closing(&entries[at]) || section.is_some_and(|at| is_closing(&entries[at])) {
            entries[at].parts.clear();
        }
    }
}
