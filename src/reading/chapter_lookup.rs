//! Finds the chapters that a user names, among those that may be shown.

use std::ops::Range;

use crate::error::{Candidate, Code, Error, Result};
use crate::library::{TableOfContents, fold, words};

/// Fewer letters than this are in too many titles to name one.
const MIN_TITLE_LETTERS: usize = 6;

pub(super) struct OpenChapters<'a> {
    /// Only the chapters that may be shown.
    contents: TableOfContents<'a>,
    length: usize,
    /// The user is in the last of this many chapters.
    begun: usize,
    /// True if nothing of the book is withheld.
    is_whole: bool,
}

impl<'a> OpenChapters<'a> {
    pub(super) fn new(
        mut contents: TableOfContents<'a>,
        length: usize,
        begun: usize,
        is_whole: bool,
    ) -> Self {
        contents.truncate(length);
        Self {
            contents,
            length,
            begun,
            is_whole,
        }
    }

    /// Returns the offsets of a chapter, a part or a range such as "3-5". A later chapter gives the
    /// same error as one that does not exist, and is never a candidate.
    pub(super) fn find(&self, typed: &str) -> Result<Range<usize>> {
        let found = self.find_one(typed).or_else(|error| match error.code {
            Code::Ambiguous => Err(error),
            _ => (self.find_range(typed).or_else(|| self.find_letters(typed))).ok_or(error),
        });
        found.map_err(|error| self.refusal(typed, error))
    }

    fn find_one(&self, typed: &str) -> Result<Range<usize>> {
        let numbered = (0..self.length).rfind(|at| self.contents.stated_number(*at).is_some());
        let last = numbered.or(self.length.checked_sub(1));
        let offset = match &*words(typed).replace("the ", "").replace(" chapter", "") {
            "last" | "final" if self.is_whole && last < Some(self.begun) => last,
            "final" if self.is_whole => last,
            "this" | "current" => self.begun.checked_sub(1),
            "previous" | "prev" | "last" => self.begun.checked_sub(2),
            "next" => Some(self.begun),
            _ => self.contents.resolve(Some(typed), None)?,
        };
        let first = offset.filter(|offset| *offset < self.length);
        let first = first.ok_or_else(|| Error::not_found(""))?;
        Ok(first..self.contents.end_of(typed, first))
    }

    /// A range that runs past the open chapters ends with them.
    fn find_range(&self, typed: &str) -> Option<Range<usize>> {
        let separators = ["-", "–", " to ", " and "];
        let (first, last) = separators.iter().find_map(|it| typed.split_once(it))?;
        let first = self.find_one(first).ok()?;
        let is_number = last.trim().parse::<u32>().is_ok();
        let end = self.find_one(last).ok().map(|last| last.end);
        let end = end.or(is_number.then_some(self.length))?;
        Some(first.start..end).filter(|range| !range.is_empty())
    }

    /// Finds "The Redheaded League" by "red headed league".
    fn find_letters(&self, typed: &str) -> Option<Range<usize>> {
        let typed = fold(typed);
        let has_letters = |at: &usize| {
            let title = self.contents.title(*at).unwrap_or_default();
            typed.len() >= MIN_TITLE_LETTERS && fold(title).contains(&typed)
        };
        let mut found = (0..self.length).filter(has_letters);
        let only = found.next().filter(|_| found.next().is_none())?;
        Some(only..only + 1)
    }

    fn refusal(&self, typed: &str, error: Error) -> Error {
        let (code, how_many) = match error.code {
            Code::Ambiguous => (Code::Ambiguous, "several"),
            _ => (Code::NotFound, "none"),
        };
        let which = match self.is_whole {
            true => "the book's chapters.",
            false => {
                "the chapters that the listener has surely begun. A later one needs allow_spoilers=true."
            }
        };
        let message = format!(
            "{typed:?} names {how_many} of {which} Give a number, words of a title, or both part \
             and number, as in \"Part 2, Chapter 3\"."
        );
        // This tool takes no chapter_index.
        let without_index = |mut candidate: Candidate| {
            let detail = candidate.detail.take().unwrap_or_default();
            candidate.detail = detail.split_once(", ").map(|(_, part)| part.into());
            candidate
        };
        let candidates = error.candidates.into_iter().map(without_index);
        Error::new(code, message).with_candidates(candidates.collect())
    }
}
