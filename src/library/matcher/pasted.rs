//! A pasted line, prepared once for comparison with every book.

use std::ops::Range;

use super::language::looks_english;
use super::series::SeriesMention;
use super::spelling::Bigrams;
use crate::library::index::Book;
use crate::library::marks::Part;
use crate::library::title::Title;
use crate::library::title::line::Line;

/// A line is read for a title in at most this many of its parts.
pub(super) const MAX_TITLE_PARTS: usize = 2;

pub(super) struct PastedLine<'a> {
    pub text: &'a str,
    pub code: String,
    /// The part of a book that the line asks for.
    pub part: Option<Part>,
    pub line: Line,
    pub bigrams: Bigrams,
    pub looks_english: bool,
    /// The parts that could be a title.
    pub titles: Vec<(Range<usize>, Bigrams)>,
    pub series_mentions: Vec<SeriesMention>,
}

impl<'a> PastedLine<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        let line = Line::of_pasted(text);
        let titles = line.parts.iter().filter(|part| {
            part.separator.can_begin_title() && !part.is_description && !part.is_tagline
        });
        let titles = titles.map(|part| {
            (
                part.tokens.clone(),
                Bigrams::of(line.key(part.tokens.clone())),
            )
        });
        Self {
            text,
            code: Book::code(text),
            part: Title::typed(text.rsplit_once(" by ").map_or(text, |(title, _)| title))
                .marks
                .part,
            bigrams: Bigrams::of(line.key(line.all())),
            looks_english: looks_english(text),
            titles: titles.take(MAX_TITLE_PARTS).collect(),
            series_mentions: SeriesMention::all_in(&line),
            line,
        }
    }
}
