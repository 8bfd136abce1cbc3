//! Reads a choice of chapters, such as `3-5`, by the numbers that the book itself gives them.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use unicode_normalization::UnicodeNormalization;

use super::documents::Chapter;
use crate::error::{Code, Error, Result};
use crate::library::{TableOfContents, fold, number_value, words};
use crate::strings::{clip, count};
use crate::text::is_part_word;

const LIST_MARKS: [&str; 4] = [";", "&", " and ", "、"];
/// These always make a range. A hyphen does so only without them, because titles have hyphens too.
const RANGE_MARKS: [&str; 10] = [
    "—",
    "..",
    "~",
    "〜",
    " - ",
    " up to ",
    " until ",
    " to ",
    " through ",
    " thru ",
];
const HYPHENS: [&str; 3] = ["\u{2010}", "\u{2011}", "\u{2212}"];
const EVERYTHING: [&str; 4] = ["all", "all chapter", "everything", "*"];
const OPEN_ENDS: [&str; 4] = ["", "end", "the end", "last"];
const OPEN_STARTS: [&str; 4] = ["start", "the start", "beginning", "the beginning"];
const ONWARDS: [&str; 4] = [" onwards", " onward", " on", "+"];
/// A subtitle and a byline fit in this many characters.
const BYLINE_CHARACTERS: u64 = 100;
const TITLE_PAGE_CHARACTERS: u64 = 500;

/// Numbers the chapters of the document that has this `title`.
pub fn table_of_contents<'a>(title: &str, chapters: &'a [Chapter]) -> TableOfContents<'a> {
    let has_title_page = match chapters {
        [first, rest @ ..] if !rest.is_empty() => {
            let average =
                rest.iter().map(|chapter| chapter.characters).sum::<u64>() / rest.len() as u64;
            let is_byline = first.characters <= title.chars().count() as u64 + BYLINE_CHARACTERS;
            (fold(&first.title) == fold(title) && is_byline)
                || first.characters <= TITLE_PAGE_CHARACTERS.min(average / 20)
        }
        _ => false,
    };
    TableOfContents::of_document(
        chapters.iter().map(|chapter| &*chapter.title),
        has_title_page,
    )
}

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
    pub(super) fn new(choice: ChapterChoice, contents: TableOfContents) -> Result<Self> {
        let titles = &Vec::from_iter((0..).map_while(|offset| contents.title(offset)));
        let book = Book { titles, contents };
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
            .replace("chapters", "chapter")
            .replace(" and including ", " ");
        if EVERYTHING.contains(&&*text) {
            return Ok((0..self.titles.len()).collect());
        }
        // Words of a title may hold the marks of a list or a range.
        let phrase = format!(" {} ", words(typed));
        let has_phrase = |title: &&str| format!(" {} ", words(title)).contains(&phrase);
        if typed.contains(char::is_alphabetic) && self.titles.iter().any(has_phrase) {
            return Ok(self.find(typed, None)?.collect());
        }
        // The space lets a range mark come first, as in "up to 3".
        let text = unify(
            format!(" {text}").replace(" parts ", " part "),
            &HYPHENS,
            "-",
        );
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
            let entry = with_part_word(entries.last().map_or("", |last| last), entry);
            match entries.last_mut().filter(follows_part) {
                Some(last) => *last += &format!(" {entry}"),
                None => entries.push(entry),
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
        let from = entry.strip_prefix("from ");
        let bare = from.unwrap_or(entry);
        let onwards = ONWARDS.iter().find_map(|end| bare.strip_suffix(end));
        let open = onwards.or(from).map(|first| (first, ""));
        let Some((first, last)) = split_range(bare).or(open) else {
            return self.find(entry, previous);
        };
        let start = match self.find(first, previous) {
            Err(_) if entry.starts_with('–') || OPEN_STARTS.contains(&first) => 0,
            found => *found?.start(),
        };
        let end = match OPEN_ENDS.contains(&last) {
            true => self.titles.len() - 1,
            false => *self.find(&with_part_word(first, last), Some(start))?.end(),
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
        let named = contents.only_named(typed);
        if let Some(range) = self.first_or_last(typed).filter(|_| named.is_none()) {
            return Ok(range);
        }
        let resolve = |typed: &str| contents.resolve(Some(typed), None);
        let found = match (resolve(typed), near.and_then(|near| contents.part(near))) {
            (Err(_), _) if named.is_some() => Ok(named),
            // A poem's sections I to V are its parts.
            (Err(_), _) if is_part(typed) && !self.has_parts() => {
                resolve(typed.split_whitespace().last().unwrap_or_default())
            }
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

    /// Reads "last", "the first three chapters" and the like, which count only numbered chapters.
    fn first_or_last(&self, typed: &str) -> Option<RangeInclusive<usize>> {
        let typed = words(typed);
        let is_telling = |word: &&str| !["the", "chapter", "chapters"].contains(word);
        let typed = Vec::from_iter(typed.split_whitespace().filter(is_telling));
        let (end, amount) = typed.split_first()?;
        let amount = match amount {
            [] => 1,
            _ => number_value(amount)? as usize,
        };
        let mut numbered = Vec::from_iter(0..self.titles.len());
        numbered.retain(|at| self.contents.number(*at).is_some());
        let chapters = Vec::from_iter(numbered.chunk_by(|a, b| self.label(*a) == self.label(*b)));
        let amount = amount.min(chapters.len());
        let chosen = match *end {
            "first" => &chapters[..amount],
            "last" | "final" => &chapters[chapters.len() - amount..],
            _ => return None,
        };
        Some(*chosen.first()?.first()?..=*chosen.last()?.last()?)
    }

    /// Returns the numbers of an entry's part and chapter.
    fn label(&self, offset: usize) -> (Option<u32>, Option<u32>) {
        (self.contents.part(offset), self.contents.number(offset))
    }

    fn has_parts(&self) -> bool {
        (0..self.titles.len()).any(|offset| self.contents.part(offset).is_some())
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
        let advice = match self.has_parts() {
            true => "Name the part too, as in \"Part 2 Chapter 3-5\"",
            false => "Give more of the title",
        };
        let explained = match error.code {
            Code::Ambiguous => Error::new(
                Code::Ambiguous,
                format!(
                    "{:?} fits several chapters. {advice}, or give one candidate's position as chapter.",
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
            let positions = || offsets.iter().map(|offset| offset + 1).collect();
            return self
                .name_by_parts(offsets)
                .unwrap_or_else(|| list("section", &positions()));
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

    /// Names the chapters as in "part 1; part 2, chapters 1-3", if those numbers identify them.
    fn name_by_parts(&self, offsets: &BTreeSet<usize>) -> Option<String> {
        let labels = BTreeSet::from_iter(offsets.iter().map(|at| self.label(*at)));
        let others = (0..self.titles.len()).filter(|at| !offsets.contains(at));
        let others = BTreeSet::from_iter(others.map(|at| self.label(at)));
        if !labels.is_disjoint(&others) {
            return None;
        }
        let labels = Vec::from_iter(labels);
        let names = labels.chunk_by(|a, b| a.0 == b.0).map(|chosen| {
            let part = chosen[0].0?;
            if others.iter().all(|(other, _)| *other != Some(part)) {
                return Some(format!("part {part}"));
            }
            let numbers = chosen
                .iter()
                .filter_map(|(_, number)| Some((*number)? as usize));
            let numbers = BTreeSet::from_iter(numbers);
            (!numbers.is_empty()).then(|| format!("part {part}, {}", list("chapter", &numbers)))
        });
        Some(names.collect::<Option<Vec<_>>>()?.join("; "))
    }
}

/// Makes a bare number into a part if it comes after one, as in "parts 1 and 2".
fn with_part_word(before: &str, typed: &str) -> String {
    let is_number = number_value(&Vec::from_iter(typed.split_whitespace())).is_some();
    match before.split_whitespace().next() {
        Some(word) if is_number && is_part(before) => format!("{word} {typed}"),
        _ => typed.into(),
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
        let pair = [
            before.rsplit(['-', ' ']).next(),
            after.split(['-', ' ']).next(),
        ];
        number_value(&pair.map(Option::unwrap_or_default)).is_none()
    };
    let at = entry.match_indices('-').map(|(at, _)| at).find(is_range)?;
    Some((entry[..at].trim(), entry[at + 1..].trim()))
}

/// Returns true for the name of a part alone, such as "Book II".
fn is_part(typed: &str) -> bool {
    let words = Vec::from_iter(typed.split_whitespace());
    matches!(words[..], [word, _] if is_part_word(word))
}

#[cfg(test)]
mod tests;
