//! Finds the entry that a person means by a number, a part or words of a title.

use super::entry::Entry;
use super::label::Request;
use super::tokens::{Notation, Token, tokenize};
use super::{FRONT_AND_BACK_MATTER, TableOfContents};
use crate::error::{Candidate, Code, Error, Result};
use crate::library::normalize::{fold, nearest};

const MAX_CANDIDATES: usize = 20;
const MAX_NEAR_MISSES: usize = 5;

impl TableOfContents<'_> {
    /// Returns the one entry whose title is `typed`, apart from the number before it.
    pub fn only_named(&self, typed: &str) -> Option<usize> {
        let tokens = tokenize(typed);
        let name = Request::new(&tokens).other_words;
        let found = self.offsets(|entry| {
            let mut pairs = entry.tokens.iter().rev().zip(tokens.iter().rev());
            !name.is_empty()
                && pairs.all(|(own, typed)| own.is_same_word(typed))
                && Request::new(&entry.tokens).other_words == name
        });
        found.first().copied().filter(|_| found.len() == 1)
    }

    /// Returns the offset after the last entry that `typed` names, given its `first`. A part has
    /// several entries, and so has a chapter that is split.
    pub fn end_of(&self, typed: &str, first: usize) -> usize {
        let request = Request::new(&tokenize(typed));
        let is_part =
            request.number.is_none() && request.other_words.is_empty() && !request.parts.is_empty();
        let is_named = |at: &usize| match is_part {
            true => (request.parts.iter()).all(|part| self.entries[*at].is_in(part)),
            false => self.continues(*at),
        };
        first + 1 + (first + 1..self.entries.len()).take_while(is_named).count()
    }

    /// Returns the offset that a tool's `chapter` and `chapter_index` name, if it was given either.
    pub fn resolve(&self, chapter: Option<&str>, index: Option<usize>) -> Result<Option<usize>> {
        let length = self.entries.len();
        match (chapter, index) {
            (None, None) => Ok(None),
            _ if length == 0 => Err(Error::invalid("This item has no chapters.")),
            (Some(typed), None) => self.find(typed).map(Some),
            (_, Some(index)) if !(1..=length).contains(&index) => Err(Error::invalid(format!(
                "chapter_index must be from 1 to {length}: this item lists {length} chapters."
            ))),
            (Some(typed), Some(index)) if !self.matches(typed).contains(&(index - 1)) => Err(
                Error::invalid("chapter and chapter_index name different entries. Give only one."),
            ),
            (_, Some(index)) => Ok(Some(index - 1)),
        }
    }

    /// Returns what to tell the user if the number in `typed` is not plainly the book's own.
    pub fn counting_note(&self, typed: &str) -> Option<String> {
        let request = Request::new(&tokenize(typed));
        let number = request.number?.value;
        let offset = self.find(typed).ok()?;
        let entry = &self.entries[offset];
        if !self.is_counted {
            let is_by_number = entry.number == Some(number) && request.other_words.is_empty();
            return self
                .numbering_doubt(offset, number)
                .filter(|_| is_by_number);
        }
        if entry.number != Some(number)
            || fold(entry.title) == fold(typed)
            || entry.has_label(&request.other_words, number)
        {
            return None;
        }
        let mut chapters = (0..self.entries.len()).filter(|at| {
            self.is_chapter(*at)
                && request
                    .parts
                    .iter()
                    .all(|part| self.entries[*at].is_in(part))
        });
        let without = "Without credits, prologue and part headings,";
        let other = match chapters.nth(number as usize - 1) {
            Some(at) if at == offset => String::new(),
            Some(at) => format!(
                " {without} chapter {number} is {:?}: for that, call again with chapter_index={}.",
                self.entries[at].title,
                at + 1
            ),
            None => format!(" {without} there is no chapter {number}."),
        };
        Some(format!(
            "This item's chapters have no numbers, so its entries were counted, and this is entry {number}.{other}"
        ))
    }

    /// Returns the reason why an entry's `number` may not be that of the printed book's chapter.
    fn numbering_doubt(&self, offset: usize, number: u32) -> Option<String> {
        let entry = &self.entries[offset];
        let is_numbered_extra = |at: usize| {
            self.entries[at].number.is_some_and(|number| number > 0)
                && self.entries[at]
                    .tokens
                    .iter()
                    .skip(1)
                    .take(2)
                    .any(|word| word.is_in(&FRONT_AND_BACK_MATTER))
        };
        let is_only_position = |(entry, position): (&Entry, u32)| {
            entry.number == Some(position)
                && entry.tokens.len() <= 2
                && entry.tokens.last().is_some_and(Token::is_digits)
        };
        let reason = if !entry.numbers_a_chapter {
            "This item's titles do not number chapters"
        } else if (0..=offset).any(is_numbered_extra) {
            "This item numbers its credits or introduction too"
        } else if self.entries.iter().zip(1..).all(is_only_position) {
            "This item numbers every entry, including any credits"
        } else {
            return None;
        };
        Some(format!(
            "{reason}. {:?} was taken for chapter {number}, and may not be the printed book's.",
            entry.title
        ))
    }

    pub(super) fn find(&self, typed: &str) -> Result<usize> {
        let mut found = self.matches(typed);
        // A chapter that is split over several entries starts at the first of them.
        let all = found.clone();
        // "Day Three - Morning" and "Day Three - Evening" are not one chapter 3.
        let is_number_alone = Request::new(&tokenize(typed)).other_words.is_empty();
        let is_one_chapter = |at: usize| {
            !is_number_alone
                || self.entries[at].numbers_a_chapter
                || self.entries[at].title == self.entries[at - 1].title
        };
        found.retain(|&at| {
            !(self.continues(at) && is_one_chapter(at) && all.binary_search(&(at - 1)).is_ok())
        });
        let error = match found[..] {
            [only] => return Ok(only),
            [] => {
                found = self.near_misses(typed);
                self.no_such(typed)
            }
            _ => Error::new(
                Code::Ambiguous,
                format!(
                    "{typed:?} fits {} chapters. Call again with a candidate's chapter_index, or \
                     name the part too, as in \"Part 2, Chapter 3\".",
                    found.len()
                ),
            ),
        };
        let candidates = found.into_iter().take(MAX_CANDIDATES);
        Err(error.with_candidates(candidates.map(|at| self.candidate(at)).collect()))
    }

    /// Returns the offsets of the entries that fit the most exact reading of `typed`, in order.
    pub(super) fn matches(&self, typed: &str) -> Vec<usize> {
        let (tokens, folded) = (tokenize(typed), fold(typed));
        let request = Request::new(&tokens);
        let whole_number = request.number.filter(|number| !number.is_subdivided);
        let is_only_numbers = request.other_words.is_empty();

        let by_title = self.offsets(|entry| fold(entry.title) == folded);
        let mut by_number = self.offsets(|entry| {
            let heading = entry
                .section
                .iter()
                .flat_map(|at| &self.entries[*at].tokens);
            let words = entry.tokens.iter().chain(heading);
            let has_word = |word: &String| words.clone().any(|token| token.is(word));
            let has_number = whole_number.map(|number| entry.number == Some(number.value));
            has_number.unwrap_or(request.number.is_none() && !request.parts.is_empty())
                && request.parts.iter().all(|part| entry.is_in(part))
                && request.other_words.iter().all(has_word)
        });
        if request.number.is_none() && is_only_numbers {
            // A part alone means its first entry.
            let parts = |at: usize| self.entries[at].parts.iter().map(|part| part.number);
            let depth = |at: usize| self.entries[at].depth_of(&request.parts);
            by_number.dedup_by(|a, b| parts(*a).take(depth(*a)).eq(parts(*b).take(depth(*b))));
        }
        // "12" must not find "Interlude 12", but a year may find "Paris, 1944".
        let is_plain_number = is_only_numbers && whole_number.is_some_and(|n| n.value < 1000);
        let phrase = match &tokens[..] {
            [article, rest @ ..] if article.is("the") => rest,
            all => all,
        };
        let by_words = self.offsets(|entry| !is_plain_number && entry.contains(phrase));

        let by_label = self.offsets(|entry| {
            whole_number.is_some_and(|number| entry.has_label(&request.other_words, number.value))
                && request.parts.iter().all(|part| entry.is_in(part))
        });

        let is_digits = whole_number.is_some_and(|number| number.notation == Notation::Digits);
        let readings = if !is_only_numbers {
            vec![by_title, by_words, by_label, by_number]
        } else if request.parts.is_empty() && (is_digits || !self.is_counted) {
            vec![by_number, by_title, by_words]
        } else {
            vec![by_title, by_number, by_words]
        };
        let mut readings = readings.into_iter();
        readings.find(|found| !found.is_empty()).unwrap_or_default()
    }

    /// Returns true if an entry is more of the same chapter as the entry before it.
    fn continues(&self, offset: usize) -> bool {
        let [.., before, entry] = &self.entries[..=offset] else {
            return false;
        };
        (entry.number.is_some() || entry.title == before.title)
            && entry.number == before.number
            && entry.parts == before.parts
    }

    fn near_misses(&self, typed: &str) -> Vec<usize> {
        let request = Request::new(&tokenize(typed));
        let Some(wanted) = request.number.filter(|_| request.other_words.is_empty()) else {
            let entries = self.entries.iter().enumerate();
            let nearest = nearest(typed, entries, |(_, entry)| entry.title, MAX_NEAR_MISSES);
            return nearest.into_iter().map(|(offset, _)| offset).collect();
        };
        let mut numbered = self.offsets(|entry| entry.number.is_some());
        numbered.sort_by_key(|at| self.number(*at).map(|n| n.abs_diff(wanted.value)));
        numbered.truncate(MAX_NEAR_MISSES);
        numbered
    }

    fn no_such(&self, typed: &str) -> Error {
        if self.is_counted {
            return Error::invalid(format!(
                "There is no chapter {typed:?}. This item lists {} entries without chapter \
                 numbers. Give words of a title, or chapter_index.",
                self.entries.len()
            ));
        }
        let numbers = || self.entries.iter().filter_map(|entry| entry.number);
        Error::invalid(format!(
            "There is no chapter {typed:?}. This item lists {} chapters, whose own numbers run \
             from {} to {}.",
            self.entries.len(),
            numbers().min().unwrap_or_default(),
            numbers().max().unwrap_or_default(),
        ))
    }

    fn candidate(&self, offset: usize) -> Candidate {
        let part = self.part(offset).map(|part| format!(", in part {part}"));
        let section = self.entries[offset].section;
        let part = part.or_else(|| Some(format!(", in {}", self.entries[section?].title)));
        let detail = format!("chapter_index {}{}", offset + 1, part.unwrap_or_default());
        Candidate {
            id: None,
            name: self.entries[offset].title.to_owned(),
            detail: Some(detail),
        }
    }
}
