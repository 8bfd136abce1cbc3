//! A book's own chapter numbers, read from its list of titles, and finding a chapter in that list.
//! `docs/guide/progress.md` gives the rules.

mod entry;
mod label;
mod lookup;
mod number_words;
mod numbering;
mod tokens;
mod word_list;

use self::entry::{Entry, infer_parts, mark_sections};
use self::label::{Part, Request};
use self::numbering::Numbering;
use self::tokens::tokenize;
use self::word_list::WordList;
use super::normalize::fold;

/// Parts nest at most this deep. "Volume 1, Book 2, Part 3" has three levels.
const MAX_PART_LEVELS: usize = 4;
/// An entry that begins with one of these is not a chapter.
const FRONT_AND_BACK_MATTER: WordList = WordList::new(
    "credits intro introduction prologue prolog prologo prelude \
    preface foreword vorwort dedication epigraph copyright contents interlude epilogue epilog \
    afterword acknowledgments acknowledgements appendix outro",
);
/// These words may stand before one of those: "Opening Credits".
const BEFORE_MATTER: WordList = WordList::new("the opening end closing");
/// A document also has these pages, which are not chapters. They are spelled as [`fold`] gives them.
const OTHER_PAGES: WordList = WordList::new(
    "cover title titlepage halftitle tableofcontents authorsnote notes \
    abouttheauthor glossary bibliography index colophon",
);

/// The entries of a book: its chapters, and whatever else is listed, such as credits and prologues.
///
/// An `offset` counts entries from 0. The `chapter_index` of arguments and messages counts from 1.
pub struct TableOfContents<'a> {
    entries: Vec<Entry<'a>>,
    /// True if no title has a number, so that the entries are counted instead.
    is_counted: bool,
}

impl<'a> TableOfContents<'a> {
    pub fn new(titles: impl IntoIterator<Item = &'a str>) -> Self {
        let titles: Vec<_> = titles.into_iter().collect();
        let tokens: Vec<_> = titles.iter().map(|title| tokenize(title)).collect();
        let Numbering { labels, numbers } = Numbering::new(&tokens);
        let is_counted = numbers.is_none();
        let numbers = numbers.unwrap_or_else(|| (1..).map(Some).take(titles.len()).collect());

        let (mut entries, mut parts) = (Vec::with_capacity(titles.len()), Vec::<Part>::new());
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
            (at == 0 && has_title_page) || OTHER_PAGES.find(&title).is_some()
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

    /// Forgets the entries from `length` on. The others keep their numbers.
    pub fn truncate(&mut self, length: usize) {
        self.entries.truncate(length);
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
            .skip_while(|token| token.is_in(&BEFORE_MATTER));
        !is_heading
            && !words
                .next()
                .is_some_and(|word| word.is_in(&FRONT_AND_BACK_MATTER))
    }

    fn offsets(&self, fits: impl Fn(&Entry) -> bool) -> Vec<usize> {
        let offsets = 0..self.entries.len();
        offsets.filter(|at| fits(&self.entries[*at])).collect()
    }
}

#[cfg(test)]
mod tests;
