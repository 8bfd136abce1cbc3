//! What a pasted line says about one of a book's series.

use std::ops::Range;

use super::line::Line;
use super::spelling::Bigrams;
use super::vocabulary::{self as known, is_in, is_volume};
use crate::library::sequence::Sequence;

pub(super) struct Series {
    /// The name of the series as one key, without a last word such as "Saga".
    stem: String,
    bigrams: Bigrams,
    /// The first and last number that the book holds.
    span: Option<(f64, f64)>,
}

fn is_suffix(token: &str) -> bool {
    is_in(known::SERIES, token) && !matches!(token, "of" | "in")
}

impl Series {
    pub(super) fn new(name: &str, sequence: Option<&str>) -> Self {
        let name = Line::of_title(name);
        let has_suffix = name.len() > 1 && is_suffix(name.token(name.len() - 1));
        let stem = name.key(0..name.len() - usize::from(has_suffix));
        Self {
            stem: stem.to_owned(),
            bigrams: Bigrams::of(stem),
            span: sequence
                .and_then(Sequence::parse)
                .map(|sequence| sequence.span),
        }
    }

    pub(super) fn begins_with_this_book(&self) -> bool {
        self.span.is_some_and(|(first, _)| first == 1.0)
    }

    pub(super) fn is_omnibus(&self) -> bool {
        self.span.is_some_and(|(first, last)| first < last)
    }

    /// Returns whether the book holds the volume, if the line names the series and a number
    /// anywhere.
    pub(super) fn holds_volume_in(&self, line: &Line, bigrams: Bigrams) -> Option<bool> {
        let (first, last) = self
            .span
            .filter(|_| self.bigrams.pairs_not_in(bigrams) == 0)?;
        let mut names = line.all().filter_map(|start| self.named_at(line, start));
        let number = names.find_map(|name| {
            let token = (name.end < line.len()).then(|| line.token(name.end))?;
            token.parse::<f64>().ok().filter(|_| is_volume(token))
        })?;
        Some((first..=last).contains(&number))
    }

    /// Returns the tokens from `start` that name the series, if they do.
    pub(super) fn named_at(&self, line: &Line, start: usize) -> Option<Range<usize>> {
        if self.stem.is_empty() || !line.key(start..line.len()).starts_with(&self.stem) {
            return None;
        }
        let end = (start + 1..=line.len()).find(|end| line.key(start..*end) == self.stem)?;
        let has_suffix = end < line.len() && is_suffix(line.token(end));
        Some(start..end + usize::from(has_suffix))
    }

    /// Returns true if the line's first part is the series and a number that is not this book's.
    pub(super) fn has_other_number(&self, line: &Line) -> bool {
        let (Some(name), Some((first, last))) = (self.named_at(line, 0), self.span) else {
            return false;
        };
        let is_other = |token: &str| {
            is_volume(token)
                && token
                    .parse()
                    .is_ok_and(|number| !(first.floor()..=last).contains(&number))
        };
        line.parts[0].tokens.end == name.end + 1 && is_other(line.token(name.end))
    }
}
