//! A book's own chapter numbers, read from its list of titles, and finding a chapter in that list.
//! `docs/guide/progress.md` gives the rules.

mod label;
mod number_words;
mod numbering;
mod tokens;

use self::label::{Part, Request};
use self::numbering::Numbering;
use self::tokens::{Notation, Token, number_at, tokenize};
use super::normalize::{fold, nearest};
use crate::error::{Candidate, Code, Error, Result};

const MAX_CANDIDATES: usize = 20;
const MAX_NEAR_MISSES: usize = 5;
/// Parts nest at most this deep. "Volume 1, Book 2, Part 3" has three levels.
const MAX_PART_LEVELS: usize = 4;
/// An entry that begins with one of these is not a chapter.
const FRONT_AND_BACK_MATTER: &str = "credits intro introduction prologue prolog prologo prelude \
    preface foreword vorwort dedication epigraph copyright contents interlude epilogue epilog \
    afterword acknowledgments acknowledgements appendix outro";
/// A document also has these pages, which are not chapters. They are spelled as [`fold`] gives them.
const OTHER_PAGES: &str = "cover title titlepage halftitle tableofcontents authorsnote notes \
    abouttheauthor glossary bibliography index colophon";
/// A section with one of these names is outside the book's parts.
const CLOSING_SECTIONS: &str =
    "epilogue epilog epilogo epiloog эпилог afterword nachwort appendix credits";

/// The entries of a book: its chapters, and whatever else is listed, such as credits and prologues.
///
/// An `offset` counts entries from 0. The `chapter_index` of arguments and messages counts from 1.
pub struct TableOfContents<'a> {
    entries: Vec<Entry<'a>>,
    /// True if no title has a number, so that the entries are counted instead.
    is_counted: bool,
}

struct Entry<'a> {
    title: &'a str,
    tokens: Vec<Token>,
    number: Option<u32>,
    /// True if the title gives a chapter's number, and not that of a day, a track or a part.
    numbers_a_chapter: bool,
    /// The parts that the entry is in, outermost first.
    parts: Vec<Part>,
    /// True if the entry's own title names a part.
    names_part: bool,
    /// The offset of the heading, such as "Epilogue", after which the numbers started again.
    section: Option<usize>,
}

impl<'a> TableOfContents<'a> {
    pub fn new(titles: impl IntoIterator<Item = &'a str>) -> Self {
        let titles: Vec<_> = titles.into_iter().collect();
        let tokens: Vec<_> = titles.iter().map(|title| tokenize(title)).collect();
        let Numbering { labels, numbers } = Numbering::new(&tokens);
        let is_counted = numbers.is_none();
        let numbers = numbers.unwrap_or_else(|| (1..).map(Some).take(titles.len()).collect());

        let (mut entries, mut parts) = (Vec::new(), Vec::<Part>::new());
        let described = titles.into_iter().zip(tokens).zip(numbers).zip(labels);
        for (((title, tokens), number), label) in described {
            let names_part = !label.parts.is_empty();
            let numbers_a_chapter = label.numbers_a_chapter();
            // A part lasts until the next of its level, which also ends the parts inside it.
            for part in label.parts {
                let level = parts.iter().position(|open| open.word == part.word);
                parts.truncate(level.unwrap_or(MAX_PART_LEVELS - 1));
                parts.push(part);
            }
            entries.push(Entry {
                title,
                tokens,
                number,
                parts: parts.clone(),
                names_part,
                numbers_a_chapter,
                section: None,
            });
        }
        if parts.is_empty() {
            infer_parts(&mut entries);
        }
        mark_sections(&mut entries);
        Self {
            entries,
            is_counted,
        }
    }

    /// Reads a document's titles. If they have no numbers, only the chapters among them are counted.
    pub fn of_document(titles: impl IntoIterator<Item = &'a str>, has_title_page: bool) -> Self {
        let mut contents = Self::new(titles);
        if !contents.is_counted {
            return contents;
        }
        let is_other_page = |at: usize| {
            let title = fold(contents.entries[at].title);
            (at == 0 && has_title_page) || OTHER_PAGES.split(' ').any(|page| page == title)
        };
        let mut counted = Vec::from_iter(0..contents.entries.len());
        counted.retain(|at| !is_other_page(*at) && contents.is_chapter(*at));
        // A book may have parts and no chapters.
        let parts = contents.offsets(|entry| entry.names_part);
        if parts.len() > counted.len() {
            counted = parts;
        }
        if !counted.is_empty() {
            for (at, entry) in contents.entries.iter_mut().enumerate() {
                entry.number = counted.binary_search(&at).ok().map(|at| at as u32 + 1);
            }
        }
        contents
    }

    /// Returns the one entry whose title is `typed`, apart from the number before it.
    pub fn only_named(&self, typed: &str) -> Option<usize> {
        let tokens = tokenize(typed);
        let name = Request::new(&tokens).other_words;
        let found = self.offsets(|entry| {
            let mut pairs = entry.tokens.iter().rev().zip(tokens.iter().rev());
            !name.is_empty()
                && pairs.all(|(own, typed)| own.text == typed.text)
                && Request::new(&entry.tokens).other_words == name
        });
        found.first().copied().filter(|_| found.len() == 1)
    }

    /// Returns the book's own number for an entry. Credits, prologues and the like have none.
    pub fn number(&self, offset: usize) -> Option<u32> {
        self.entries.get(offset)?.number
    }

    /// Returns the number of the innermost part that an entry is in.
    pub fn part(&self, offset: usize) -> Option<u32> {
        Some(self.entries.get(offset)?.parts.last()?.number)
    }

    pub fn title(&self, offset: usize) -> Option<&'a str> {
        Some(self.entries.get(offset)?.title)
    }

    /// Returns an entry's number only if its title gives it as a chapter's, which "Track 3" and a
    /// counted entry do not.
    pub fn stated_number(&self, offset: usize) -> Option<u32> {
        let entry = self.entries.get(offset)?;
        entry
            .number
            .filter(|_| entry.numbers_a_chapter && !self.is_counted)
    }

    /// Returns the words of an entry's title that are neither its number nor its part.
    pub fn name_words(&self, offset: usize) -> Vec<String> {
        Request::new(&self.entries[offset].tokens).other_words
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

    /// Forgets the entries from `length` on. The others keep their numbers.
    pub fn truncate(&mut self, length: usize) {
        self.entries.truncate(length);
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
                    .any(|word| word.is_in(FRONT_AND_BACK_MATTER))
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

    /// Returns false for credits, a prologue, a part's heading and the like.
    fn is_chapter(&self, offset: usize) -> bool {
        let entry = &self.entries[offset];
        let neighbours = [offset.checked_sub(1), Some(offset + 1)];
        let mut neighbours = neighbours
            .into_iter()
            .filter_map(|at| self.entries.get(at?));
        // Where every chapter repeats the name of its part, none is a heading.
        let is_heading = entry.names_part
            && !neighbours.any(|other| other.names_part && other.parts == entry.parts);
        let mut words = entry
            .tokens
            .iter()
            .skip_while(|token| token.is_in("the opening end closing"));
        !is_heading
            && !words
                .next()
                .is_some_and(|word| word.is_in(FRONT_AND_BACK_MATTER))
    }

    fn find(&self, typed: &str) -> Result<usize> {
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
    fn matches(&self, typed: &str) -> Vec<usize> {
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
            let has_word = |word: &String| words.clone().any(|token| token.text == *word);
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
            [article, rest @ ..] if article.text == "the" => rest,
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

    fn offsets(&self, fits: impl Fn(&Entry) -> bool) -> Vec<usize> {
        let offsets = 0..self.entries.len();
        offsets.filter(|at| fits(&self.entries[*at])).collect()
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

impl Entry<'_> {
    /// Returns the nesting level that `wanted` refers to. "Part Two" also names a "Book II", unless
    /// the book has parts as well.
    fn level_of(&self, wanted: &Part) -> Option<usize> {
        let has_word = self.parts.iter().any(|part| part.word == wanted.word);
        let fits = |part: &Part| !has_word || part.word == wanted.word;
        let mut parts = self.parts.iter();
        parts.position(|part| fits(part) && part.number == wanted.number)
    }

    fn is_in(&self, part: &Part) -> bool {
        self.level_of(part).is_some()
    }

    /// Returns how many levels of parts it takes to reach the innermost of `wanted`.
    fn depth_of(&self, wanted: &[Part]) -> usize {
        let levels = wanted.iter().filter_map(|part| self.level_of(part));
        levels.max().map_or(0, |level| level + 1)
    }

    /// Returns true if the title has `words` and then `value` in any notation, as "Tyrion II" has.
    /// Of joined numbers, as in "Interlude I-2", the last counts.
    fn has_label(&self, words: &[String], value: u32) -> bool {
        let tokens = &self.tokens;
        let is_label = |end: usize| {
            let is_joined = tokens[end].gap == "-" || tokens[end].gap == ".";
            let is_compound = is_joined && tokens.get(end + 1).is_some_and(Token::is_digits);
            let before = tokens[end - words.len()..end].iter();
            before.map(|token| &token.text).eq(words)
                && number_at(tokens, end + usize::from(is_compound))
                    .is_some_and(|number| number.value == value)
        };
        !words.is_empty() && (words.len()..tokens.len()).any(is_label)
    }

    fn contains(&self, phrase: &[Token]) -> bool {
        let is_phrase = |run: &[Token]| run.iter().zip(phrase).all(|(a, b)| a.text == b.text);
        !phrase.is_empty() && self.tokens.windows(phrase.len()).any(is_phrase)
    }
}

/// Starts a new part each time that the numbers start again, for lists in which no title names a
/// part.
fn infer_parts(entries: &mut [Entry]) {
    let (mut number, mut last) = (1, None);
    for entry in entries.iter_mut().filter(|entry| entry.number.is_some()) {
        number += u32::from(entry.number < last && entry.number <= Some(1));
        last = entry.number;
        let word = String::new();
        entry.parts.push(Part { word, number });
    }
    if number == 1 {
        entries.iter_mut().for_each(|entry| entry.parts.clear());
    }
}

/// Gives a heading the chapters that are numbered anew after it, and takes an epilogue out of the
/// part before it.
fn mark_sections(entries: &mut [Entry]) {
    let is_closing = |entry: &Entry| {
        // "Chapter 30: Epilogue" is a chapter of its part.
        let mut opening = entry
            .tokens
            .iter()
            .take(if entry.number.is_some() { 1 } else { 3 });
        !entry.names_part && opening.any(|word| word.is_in(CLOSING_SECTIONS))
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

#[cfg(test)]
mod tests;
