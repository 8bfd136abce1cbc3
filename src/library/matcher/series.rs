//! What a pasted line says about one of a book's series.

use std::ops::Range;

use super::spelling::Bigrams;
use crate::library::sequence::Sequence;
use crate::library::title::line::{Line, Separator};
use crate::library::title::vocabulary::{self as known, is_in, is_volume};

/// Words of a line that may be a short name for a series, as in "Shardlake book 3".
pub(super) struct SeriesMention {
    words: Vec<String>,
    bigrams: Bigrams,
    pub number: Option<f64>,
}

impl SeriesMention {
    /// Returns all that stands before the author, and each part that has a number.
    pub(super) fn all_in(line: &Line) -> Vec<Self> {
        let credit = line
            .parts
            .iter()
            .find(|part| part.separator == Separator::By);
        let whole = Self::read(line, 0..credit.map_or(line.len(), |part| part.tokens.start));
        let parts = line
            .parts
            .iter()
            .filter_map(|part| Self::read(line, part.tokens.clone()));
        let numbered = parts.filter(|mention| mention.number.is_some());
        whole.into_iter().chain(numbered.take(2)).collect()
    }

    fn read(line: &Line, range: Range<usize>) -> Option<Self> {
        let tokens = line.tokens(range);
        let number = tokens.clone().filter(|token| is_volume(token)).last();
        let lists = [known::SERIES, known::FILLER, known::VOLUME];
        let words = tokens
            .filter(|token| Some(*token) != number && !lists.iter().any(|list| is_in(list, token)));
        let words = Vec::from_iter(words.map(String::from));
        Some(Self {
            bigrams: Bigrams::of(words.first()?),
            number: number.and_then(|number| number.parse().ok()),
            words,
        })
    }
}

pub(super) struct Series {
    pub name: Line,
    /// The name of the series as one key, without a last word such as "Saga".
    pub stem: String,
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
            name,
        }
    }

    /// Returns true if the name has each word of the mention, and the book has any number in it.
    pub(super) fn fits(&self, mention: &SeriesMention) -> bool {
        let has_number = |number| {
            self.span
                .is_some_and(|(first, last)| (first.floor()..=last).contains(&number))
        };
        mention.number.is_none_or(has_number) && self.has_words_of(mention)
    }

    fn has_words_of(&self, mention: &SeriesMention) -> bool {
        let has_word = |word: &String| self.name.tokens(self.name.all()).any(|own| own == word);
        mention.bigrams.pairs_not_in(self.bigrams) == 0 && mention.words.iter().all(has_word)
    }

    /// Returns true if the line has the name or a short form of it, with any number or none.
    pub(super) fn is_mentioned(&self, line: &Line, mentions: &[SeriesMention]) -> bool {
        mentions.iter().any(|mention| self.has_words_of(mention))
            || (line.key(line.all()).contains(&self.stem)
                && line.all().any(|start| self.named_at(line, start).is_some()))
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
