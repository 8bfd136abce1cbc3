//! A library book, prepared once for comparison with every pasted line.

use std::cell::OnceCell;
use std::ops::Range;

use super::coverage;
use super::language::is_in_english;
use super::line::Line;
use super::pasted::{PastedLine, can_be_title};
use super::series::Series;
use super::spelling::{Bigrams, allowed_errors};
use super::vocabulary::{self as known, is_in, is_volume};
use crate::library::index::{Book, Facet};
use crate::library::marks::Part;
use crate::library::normalize::{is_alike, series_key};
use crate::library::numerals::value;
use crate::library::people::in_order;
use crate::library::title::Title;

/// A typing error spoils at most this many pairs of letters.
const PAIRS_PER_ERROR: u32 = 3;
/// A family name this long is recognized with a typing error too.
const LONG_NAME_CHARS: usize = 7;

/// A word by which a line can name an author.
pub(super) struct AuthorWord {
    word: String,
    bigrams: Bigrams,
}

impl AuthorWord {
    /// Returns each author's family name, and the first name as in "Dante's Inferno".
    pub(super) fn all_of(book: Book) -> Vec<Self> {
        let words = book.names(Facet::Authors).flat_map(|name| {
            let (mut names, _) = in_order(name);
            let possessive = names.first().filter(|first| first.len() > 3);
            [possessive.map(|first| format!("{first}s")), names.pop()]
        });
        let with_bigrams = |word: String| Self {
            bigrams: Bigrams::of(&word),
            word,
        };
        words.flatten().map(with_bigrams).collect()
    }

    pub(super) fn is_in(&self, pasted: &PastedLine) -> bool {
        let is_long = self.word.len() >= LONG_NAME_CHARS;
        self.bigrams.pairs_not_in(pasted.bigrams) <= 2 * u32::from(is_long)
            && pasted.line.tokens(pasted.line.all()).any(|token| {
                matches!(token.strip_prefix(&self.word), Some("" | "s"))
                    || (is_long && is_alike(token, &self.word))
            })
    }
}

/// One way to name a book.
pub(super) struct Name {
    /// A series and the book's number in it. Absent for the title, or part of it.
    pub place: Option<Line>,
    pub tokens: Range<usize>,
    pub bigrams: Bigrams,
    pub max_missing_pairs: u32,
    /// True if this name is the title without its edition marks.
    pub is_unmarked: bool,
}

impl Name {
    fn new(title: &Line, place: Option<Line>, tokens: Range<usize>) -> Self {
        let key = place.as_ref().unwrap_or(title).key(tokens.clone());
        Self {
            bigrams: Bigrams::of(key),
            max_missing_pairs: PAIRS_PER_ERROR * allowed_errors(key) as u32,
            place,
            tokens,
            is_unmarked: false,
        }
    }
}

pub(super) struct Entry<'a> {
    pub book: Book<'a>,
    pub codes: Vec<&'a str>,
    pub text: &'a str,
    pub title: Line,
    pub part: Option<Part>,
    pub series: Vec<Series>,
    /// The ways to name the book, with the whole title first.
    pub names: Vec<Name>,
    pub is_collection: bool,
    pub is_english: bool,
    /// The authors' words are computed lazily, because few books come close enough to a line to
    /// need them.
    pub author_words: OnceCell<Vec<AuthorWord>>,
}

impl<'a> Entry<'a> {
    pub(super) fn new(book: Book<'a>, parsed: &Title) -> Self {
        let title = match book.subtitle().filter(|_| is_titled_by_its_place(book)) {
            Some(subtitle) => Line::of_title(&format!("{}: {subtitle}", book.title())),
            None => Line::of_title(book.title()),
        };
        let mut names = vec![Name::new(&title, None, title.all())];
        for part in title.parts.iter().filter(|_| title.parts.len() > 1) {
            let mut tokens = title.tokens(part.tokens.clone());
            let is_a_name = can_be_title(part.separator)
                && !part.is_description
                && !part.is_tagline
                && !tokens.all(|token| is_volume(token) || is_in(known::FORMAT, token))
                && (part.tokens.start == 0
                    || !coverage::is_author_or_series(book, title.key(part.tokens.clone())));
            if is_a_name {
                names.push(Name::new(&title, None, part.tokens.clone()));
            }
        }
        if parsed.base != book.title() && parsed.names_one_book(book) {
            let base = Line::of_title(&parsed.base);
            let tokens = base.all();
            if base.len() < title.len() && title.key(base.all()) == base.key(base.all()) {
                names.retain(|name| name.tokens != tokens);
                names.push(Name {
                    is_unmarked: true,
                    ..Name::new(&title, None, tokens)
                });
            }
        }
        for (series, sequence) in book.places() {
            if let Some(sequence) = sequence {
                let place = Line::of_title(&format!("{series}, {sequence}"));
                let tokens = place.all();
                names.push(Name::new(&title, Some(place), tokens));
            }
        }
        let series = book
            .places()
            .map(|(name, sequence)| Series::new(name, sequence));
        let series = Vec::from_iter(series);
        Self {
            is_collection: series.iter().any(Series::is_omnibus)
                || title.all().any(|at| marks_a_collection(&title, at)),
            is_english: is_in_english(book),
            author_words: OnceCell::new(),
            book,
            codes: book.codes().collect(),
            text: book.title(),
            title,
            part: parsed.marks.part,
            series,
            names,
        }
    }
}

/// Returns true if the title is only a series and a number, as in "Dark Tower II". The book's own
/// name is then its subtitle.
fn is_titled_by_its_place(book: Book) -> bool {
    let split = book.title_words().rsplit_once(' ');
    split.is_some_and(|(name, number)| {
        value(&[number]).is_some()
            && book
                .names(Facet::Series)
                .any(|series| series_key(series) == series_key(name))
    })
}

/// Returns true for the "Complete" of "The Complete Stories", but not of "Complete & Uncut".
fn marks_a_collection(title: &Line, at: usize) -> bool {
    let mut next = title
        .tokens(at + 1..title.len())
        .filter(|token| *token != "and");
    is_in(known::COLLECTIONS, title.token(at))
        && !(title.token(at) == "complete" && matches!(next.next(), Some("uncut" | "unabridged")))
}
