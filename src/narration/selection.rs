//! Reads a choice of chapters, such as `3-5`, by the numbers that the book itself gives them.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use unicode_normalization::UnicodeNormalization;

use crate::error::{Code, Error, Result};
use crate::library::{TableOfContents, words};
use crate::strings::{clip, count};

const LIST_MARKS: [&str; 4] = [";", "&", " and ", "、"];
/// These always make a range. A hyphen does so only without them, because titles have hyphens too.
const RANGE_MARKS: [&str; 8] = ["—", "..", "~", "〜", " - ", " to ", " through ", " thru "];
const HYPHENS: [&str; 3] = ["\u{2010}", "\u{2011}", "\u{2212}"];
const EVERYTHING: [&str; 4] = ["all", "all chapter", "everything", "*"];
const PART_WORDS: [&str; 3] = ["part", "book", "volume"];
const OPEN_ENDS: [&str; 4] = ["", "end", "the end", "last"];

/// The chapters that a request asks for.
#[derive(Clone, Copy, Default)]
pub enum ChapterChoice<'a> {
    #[default]
    All,
    /// One entry of the document's list, counted from 1.
    Position(usize),
    /// Numbers, ranges or titles, as a person would write them.
    Named(&'a str),
}

/// Some of a document's chapters.
pub(super) struct Selection {
    /// Their offsets in the document's list. There is at least one.
    pub offsets: BTreeSet<usize>,
    /// A name such as "chapters 3-5", or `None` for all of them.
    pub name: Option<String>,
}

impl Selection {
    pub(super) fn new(choice: ChapterChoice, titles: &[&str]) -> Result<Self> {
        let book = Book {
            titles,
            contents: TableOfContents::new(titles.iter().copied()),
        };
        let offsets = match choice {
            ChapterChoice::All => (0..titles.len()).collect(),
            ChapterChoice::Position(position) if (1..=titles.len()).contains(&position) => {
                BTreeSet::from([position - 1])
            }
            ChapterChoice::Position(_) => {
                let has = count(titles.len(), "chapter", "chapters");
                let message = format!("The document has {has}, counted from 1.");
                return Err(Error::invalid(message));
            }
            ChapterChoice::Named(typed) => book.offsets(typed)?,
        };
        let name = (offsets.len() < titles.len()).then(|| book.name(&offsets));
        Ok(Self { offsets, name })
    }
}

struct Book<'a> {
    titles: &'a [&'a str],
    contents: TableOfContents<'a>,
}

impl Book<'_> {
    fn offsets(&self, typed: &str) -> Result<BTreeSet<usize>> {
        let unify = |text: String, marks: &[&str], one| {
            marks
                .iter()
                .fold(text, |text, mark| text.replace(mark, one))
        };
        let text = String::from_iter(typed.trim().nfkc())
            .to_lowercase()
            .replace("chapters", "chapter");
        if EVERYTHING.contains(&&*text) {
            return Ok((0..self.titles.len()).collect());
        }
        // Words of a title may hold the marks of a list or a range.
        let phrase = format!(" {} ", words(typed));
        let has_phrase = |title: &&str| format!(" {} ", words(title)).contains(&phrase);
        if typed.contains(char::is_alphabetic) && self.titles.iter().any(has_phrase) {
            return Ok(self.find(typed, None)?.collect());
        }
        let text = unify(text.trim_start_matches("from ").into(), &HYPHENS, "-");
        let text = unify(unify(text, &LIST_MARKS, ","), &RANGE_MARKS, "–");
        let mut entries = Vec::<String>::new();
        for entry in text
            .split(',')
            .map(str::trim)
            .filter(|entry| !entry.is_empty())
        {
            // The comma in "Part 2, Chapter 3" does not make a list.
            let follows_part = |last: &&mut String| {
                is_part(last.rsplit(['-', '–']).next().unwrap_or_default())
                    && entry.starts_with("ch")
            };
            match entries.last_mut().filter(follows_part) {
                Some(last) => *last += &format!(" {entry}"),
                None => entries.push(entry.into()),
            }
        }
        let mut offsets = BTreeSet::new();
        for entry in &entries {
            offsets.extend(self.range(entry, offsets.last().copied())?);
        }
        match offsets.is_empty() {
            true => Err(self.no_such(typed)),
            false => Ok(offsets),
        }
    }

    fn range(&self, entry: &str, previous: Option<usize>) -> Result<RangeInclusive<usize>> {
        let Some((first, last)) = split_range(entry) else {
            return self.find(entry, previous);
        };
        let start = *self.find(first, previous)?.start();
        let end = match OPEN_ENDS.contains(&last) {
            true => self.titles.len() - 1,
            false => *self.find(last, Some(start))?.end(),
        };
        if end < start {
            let message = format!(
                "{:?} runs backwards. Give the earlier chapter first.",
                clip(entry, 60)
            );
            return Err(Error::invalid(message));
        }
        Ok(start..=end)
    }

    /// Finds the entries of one chapter or one part. Where the numbers start again in each part, a
    /// bare number is in the same part as the entry at `near`.
    fn find(&self, typed: &str, near: Option<usize>) -> Result<RangeInclusive<usize>> {
        let contents = &self.contents;
        let resolve = |typed: &str| contents.resolve(Some(typed), None);
        let found = match (resolve(typed), near.and_then(|near| contents.part(near))) {
            (Err(error), Some(part)) if error.code == Code::Ambiguous => {
                let chapter = typed.trim_start_matches("chapter");
                resolve(&format!("part {part} chapter {chapter}")).or(Err(error))
            }
            (found, _) => found,
        };
        let start = found
            .map_err(|error| self.explain(typed, error))?
            .unwrap_or_default();
        let is_same = |offset: &usize| {
            let number = contents.number(start);
            contents.part(*offset) == contents.part(start)
                && match is_part(typed) && contents.part(start).is_some() {
                    true => true,
                    false => number.is_some() && contents.number(*offset) == number,
                }
        };
        let end = (start..self.titles.len()).take_while(is_same).last();
        Ok(start..=end.unwrap_or(start))
    }

    /// Rewords an error of the table of contents, whose advice is about other tools' arguments.
    fn explain(&self, typed: &str, error: Error) -> Error {
        let mut candidates = error.candidates;
        for detail in candidates
            .iter_mut()
            .filter_map(|candidate| candidate.detail.as_mut())
        {
            *detail = detail.replace("chapter_index", "position");
        }
        let explained = match error.code {
            Code::Ambiguous => Error::new(
                Code::Ambiguous,
                format!(
                    "{:?} fits several chapters. Name the part too, as in \"Part 2 Chapter 3-5\", or \
                     give one candidate's position as chapter.",
                    clip(typed, 60)
                ),
            ),
            _ => self.no_such(typed),
        };
        explained.with_candidates(candidates)
    }

    fn no_such(&self, typed: &str) -> Error {
        let numbers = || (0..self.titles.len()).filter_map(|offset| self.contents.number(offset));
        Error::invalid(format!(
            "The document has no chapter {:?}. Its numbers run from {} to {}. Give numbers or \
             titles, such as \"3-5\" or \"Prologue-2, 7\".",
            clip(typed, 60),
            numbers().min().unwrap_or_default(),
            numbers().max().unwrap_or_default(),
        ))
    }

    /// Names the chapters by the book's numbers. If those do not identify them, they are called
    /// sections and counted from 1.
    fn name(&self, offsets: &BTreeSet<usize>) -> String {
        let number = |offset| self.contents.number(offset).map(|number| number as usize);
        let numbers = BTreeSet::from_iter(offsets.iter().copied().filter_map(number));
        let is_mistakable = |offset: usize| {
            !offsets.contains(&offset) && number(offset).is_some_and(|own| numbers.contains(&own))
        };
        if numbers.is_empty() || (0..self.titles.len()).any(is_mistakable) {
            return list(
                "section",
                &offsets.iter().map(|offset| offset + 1).collect(),
            );
        }
        let chapters = list("chapter", &numbers);
        match offsets.iter().filter(|at| number(**at).is_none()).count() {
            0 => chapters,
            others => format!(
                "{chapters} and {}",
                count(others, "other section", "other sections")
            ),
        }
    }
}

/// Writes numbers after their noun, as in "chapters 1, 3-5".
fn list(noun: &str, numbers: &BTreeSet<usize>) -> String {
    let numbers = Vec::from_iter(numbers);
    let runs = numbers
        .chunk_by(|a, b| **b - **a == 1)
        .map(|run| match run {
            [first, .., last] => format!("{first}-{last}"),
            _ => run[0].to_string(),
        });
    let plural = if numbers.len() == 1 { "" } else { "s" };
    format!("{noun}{plural} {}", Vec::from_iter(runs).join(", "))
}

/// Splits at a dash, or else at the first hyphen that is not inside a number such as "twenty-one".
fn split_range(entry: &str) -> Option<(&str, &str)> {
    if let Some((first, last)) = entry.split_once('–') {
        return Some((first.trim(), last.trim()));
    }
    let is_range = |at: &usize| {
        let (before, after) = (&entry[..*at], &entry[at + 1..]);
        let mut units = "one two three four five six seven eight nine".split(' ');
        let word = after.split(['-', ' ']).next();
        !(before.ends_with("ty") && units.any(|unit| Some(unit) == word))
    };
    let at = entry.match_indices('-').map(|(at, _)| at).find(is_range)?;
    Some((entry[..at].trim(), entry[at + 1..].trim()))
}

/// Returns true for the name of a part alone, such as "Book II".
fn is_part(typed: &str) -> bool {
    let words = Vec::from_iter(typed.split_whitespace());
    matches!(words[..], [word, _] if PART_WORDS.contains(&&*word.to_lowercase()))
}

#[cfg(test)]
mod tests {
    use super::*;

    const NOVEL: [&str; 8] = [
        "Preface",
        "Prologue",
        "Chapter I. The Ferry",
        "Chapter II. Salt, and Tide-Water",
        "Chapter III. The Quay",
        "Chapter IV. Fog",
        "Chapter V. Home",
        "Epilogue",
    ];
    const IN_PARTS: [&str; 6] = [
        "Part One, Chapter 1",
        "Chapter 2",
        "Chapter 3",
        "Part Two, Chapter 1",
        "Chapter 2",
        "Chapter 3",
    ];

    fn select(titles: &[&str], typed: &str) -> Result<(Vec<usize>, String)> {
        let Selection { offsets, name } = Selection::new(ChapterChoice::Named(typed), titles)?;
        Ok((Vec::from_iter(offsets), name.unwrap_or_default()))
    }

    #[test]
    fn a_range_is_read_by_the_books_numbers_however_it_is_written() {
        for typed in [
            "3-5",
            " 3 – 5 ",
            "Chapters 3 to 5",
            "chapter three through chapter five",
            "III-V",
            "5, 3 and 4",
            "3..5",
            "The Quay-Home",
            "from ３－５",
            "3\u{2011}5",
        ] {
            let expected = (vec![4, 5, 6], "chapters 3-5".into());
            assert_eq!(select(&NOVEL, typed), Ok(expected), "{typed}");
        }
    }

    #[test]
    fn lists_titles_parts_and_open_ends_are_read() {
        let cases: [(&[&str], _, &[usize], _); 12] = [
            (&NOVEL, "1, 4-5", &[2, 5, 6], "chapters 1, 4-5"),
            (
                &NOVEL,
                "Prologue-1",
                &[1, 2],
                "chapter 1 and 1 other section",
            ),
            (&NOVEL, "5-", &[6, 7], "chapter 5 and 1 other section"),
            (&NOVEL, "Preface, Epilogue", &[0, 7], "sections 1, 8"),
            (&NOVEL, "Tide-Water to Quay", &[3, 4], "chapters 2-3"),
            (&["All at Sea", "Home"], "All", &[0, 1], ""),
            (&NOVEL, NOVEL[3], &[3], "chapter 2"),
            (
                &["Spring", "Summer", "Autumn"],
                "2-3",
                &[1, 2],
                "chapters 2-3",
            ),
            (&["Spring", "Summer"], "1-2", &[0, 1], ""),
            (
                &["Twenty", "Twenty-One", "Twenty-Two"],
                "twenty-one-twenty-two",
                &[1, 2],
                "chapters 21-22",
            ),
            (&IN_PARTS, "Part 2, Chapters 2-3", &[4, 5], "sections 5-6"),
            (&IN_PARTS, "part two", &[3, 4, 5], "sections 4-6"),
        ];
        for (titles, typed, offsets, name) in cases {
            assert_eq!(
                select(titles, typed),
                Ok((offsets.into(), name.into())),
                "{typed}"
            );
        }
    }

    #[test]
    fn an_unclear_choice_is_refused_with_its_cause() {
        for (titles, typed, cause) in [
            (&NOVEL[..], "4-9", "run from 1 to 5"),
            (&NOVEL, "5-3", "backwards"),
            (&NOVEL, ",", "no chapter"),
            (&NOVEL, "-3", "no chapter"),
            (&IN_PARTS, "2-3", "Name the part"),
        ] {
            let message = select(titles, typed).unwrap_err().message;
            assert!(message.contains(cause), "{typed}: {message}");
        }
    }
}
