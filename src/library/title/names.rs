//! The ways in which a line can name a book: by its title, a part of it, or its place in a series.

use std::ops::Range;

use super::line::Line;
use super::vocabulary::{self as known, is_in, is_volume};
use super::{Title, Titled};
use crate::library::normalize::series_key;
use crate::library::numerals::value;

/// One way to name a book.
pub(crate) struct Name {
    /// A series and the book's number in it. Absent for the title, or part of it.
    pub place: Option<Line>,
    pub tokens: Range<usize>,
    /// True if this name is the title without its edition marks.
    pub is_unmarked: bool,
}

impl Name {
    fn in_title(tokens: Range<usize>) -> Self {
        Self {
            place: None,
            tokens,
            is_unmarked: false,
        }
    }

    /// Returns the line that has the name's tokens, given the book's title.
    pub(crate) fn source<'a>(&'a self, title: &'a Line) -> &'a Line {
        self.place.as_ref().unwrap_or(title)
    }
}

/// Returns a book's title in tokens, and its names with the whole title first.
pub(in crate::library) fn names_of<'a>(
    book: impl Titled<'a>,
    parsed: &Title<'a>,
) -> (Line, Vec<Name>) {
    let title = match book.subtitle().filter(|_| is_titled_by_its_place(book)) {
        Some(subtitle) => Line::of_title(&format!("{}: {subtitle}", book.title())),
        None => Line::of_title(book.title()),
    };
    let mut names = vec![Name::in_title(title.all())];
    for part in title.parts.iter().filter(|_| title.parts.len() > 1) {
        let mut tokens = title.tokens(part.tokens.clone());
        let is_a_name = part.separator.can_begin_title()
            && !part.is_description
            && !part.is_tagline
            && !tokens.all(|token| is_volume(token) || is_in(known::FORMAT, token))
            && (part.tokens.start == 0
                || !is_author_or_series(book, title.key(part.tokens.clone())));
        if is_a_name {
            names.push(Name::in_title(part.tokens.clone()));
        }
    }
    if parsed.base != book.title() && parsed.names_one_book(book) {
        let base = Line::of_title(&parsed.base);
        let tokens = base.all();
        if base.len() < title.len() && title.key(base.all()) == base.key(base.all()) {
            names.retain(|name| name.tokens != tokens);
            names.push(Name {
                is_unmarked: true,
                ..Name::in_title(tokens)
            });
        }
    }
    for (series, sequence) in book.places() {
        if let Some(sequence) = sequence {
            let place = Line::of_title(&format!("{series}, {sequence}"));
            names.push(Name {
                tokens: place.all(),
                place: Some(place),
                is_unmarked: false,
            });
        }
    }
    (title, names)
}

/// Returns true if `key` is one of the book's authors or series, with or without a number.
pub(in crate::library) fn is_author_or_series<'a>(book: impl Titled<'a>, key: &str) -> bool {
    let key = key.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    let mut names = book.series().chain(book.authors()).map(Line::of_title);
    names.any(|name| name.key(name.all()) == key)
}

/// Returns true if the title is only a series and a number, as in "Dark Tower II". The book's own
/// name is then its subtitle.
fn is_titled_by_its_place<'a>(book: impl Titled<'a>) -> bool {
    let split = book.title_words().rsplit_once(' ');
    split.is_some_and(|(name, number)| {
        value(&[number]).is_some()
            && book
                .series()
                .any(|series| series_key(series) == series_key(name))
    })
}
