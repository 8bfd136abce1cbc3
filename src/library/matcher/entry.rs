//! A library book, prepared once for comparison with the pasted lines that may mean it.

use std::cell::OnceCell;

use super::language::is_in_english;
use super::pasted::PastedLine;
use super::series::Series;
use super::spelling::Bigrams;
use crate::library::index::Book;
use crate::library::marks::Part;
use crate::library::normalize::is_alike;
use crate::library::people::in_order;
use crate::library::title::Title;
use crate::library::title::line::Line;
use crate::library::title::names::{Name, names_of};
use crate::library::title::vocabulary::{self as known, is_in};

/// A family name this long is recognized with a typing error too.
const LONG_NAME_CHARS: usize = 7;

/// A word by which a line can name an author.
pub(super) struct AuthorWord {
    pub word: String,
    bigrams: Bigrams,
}

impl AuthorWord {
    /// Returns an author's family name, and the first name as in "Dante's Inferno".
    pub(super) fn all_of(author: &str) -> impl Iterator<Item = Self> + use<> {
        let (mut names, _) = in_order(author);
        let possessive = names.first().filter(|first| first.len() > 3);
        let words = [possessive.map(|first| [first, "s"].concat()), names.pop()];
        let with_bigrams = |word: String| Self {
            bigrams: Bigrams::of(&word),
            word,
        };
        words.into_iter().flatten().map(with_bigrams)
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

pub(super) struct Entry<'a> {
    pub book: Book<'a>,
    pub title: Line,
    pub bigrams: Bigrams,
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
    pub(super) fn new(book: Book<'a>) -> Self {
        let parsed = Title::without_subtitle(book);
        let (title, names) = names_of(book, &parsed);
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
            bigrams: Bigrams::of(title.key(title.all())),
            title,
            part: parsed.marks.part,
            series,
            names,
        }
    }
}

/// Returns true for the "Complete" of "The Complete Stories", but not of "Complete & Uncut".
fn marks_a_collection(title: &Line, at: usize) -> bool {
    let mut next = title
        .tokens(at + 1..title.len())
        .filter(|token| *token != "and");
    is_in(known::COLLECTIONS, title.token(at))
        && !(title.token(at) == "complete" && matches!(next.next(), Some("uncut" | "unabridged")))
}
