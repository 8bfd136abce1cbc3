//! Reasons why a book whose title a line does not spell may still be the one that it means.

use super::spelling::Sketch;
use super::vocabulary::{self as known, is_in, is_number};
use super::{Entry, Name, Pasted, SIMILAR};
use crate::library::names::{is_alike, words};
use crate::library::people::in_order;
use crate::library::{Book, Facet};

pub const TITLE_AND_AUTHOR: &str = "The line has this title and author, among other words.";
pub const SAME_PLACE: &str = "The title differs, but the series and number are this book's.";
pub const OMNIBUS: &str = "This is a collection, which may contain the book.";
pub const TRANSLATION: &str = "This book by the author may be the same one in another language.";
/// A family name this long is recognized with a typing error too.
const LONG_NAME_CHARS: usize = 7;

/// A word by which a line can name an author.
pub struct AuthorWord {
    word: String,
    sketch: Sketch,
}

impl AuthorWord {
    /// Each author's family name, and the first name as in "Dante's Inferno".
    fn all_of(book: Book) -> Vec<Self> {
        let words = book.names(Facet::Authors).flat_map(|name| {
            let (mut names, _) = in_order(name);
            let possessive = names.first().filter(|first| first.len() > 3);
            [possessive.map(|first| format!("{first}s")), names.pop()]
        });
        let with_sketch = |word: String| Self {
            sketch: Sketch::of(&word),
            word,
        };
        words.flatten().map(with_sketch).collect()
    }

    fn is_in(&self, pasted: &Pasted) -> bool {
        let is_long = self.word.len() >= LONG_NAME_CHARS;
        self.sketch.pairs_not_in(pasted.sketch) <= 2 * u32::from(is_long)
            && pasted.line.tokens(pasted.line.all()).any(|token| {
                matches!(token.strip_prefix(&self.word), Some("" | "s"))
                    || (is_long && is_alike(token, &self.word))
            })
    }
}

/// A guess from the script, a first article and a few common words.
pub fn looks_english(text: &str) -> bool {
    let words = words(text);
    let mut words = words.split(' ');
    let is_foreign = |word: &str| {
        is_in(known::NOT_ENGLISH, word)
            || word.starts_with(|c: char| c.is_alphabetic() && !c.is_ascii())
    };
    !words.clone().any(is_foreign)
        && !words
            .next()
            .is_some_and(|first| is_in(known::FOREIGN_ARTICLES, first))
}

/// By its language, or else by the first letter of its title.
pub fn is_in_english(book: Book) -> bool {
    match book.names(Facet::Languages).next() {
        Some(language) => ["en", "angl", "ingl"].iter().any(|start| {
            let own = language.get(..start.len());
            own.is_some_and(|own| own.eq_ignore_ascii_case(start))
        }),
        None => {
            let first = book.title_words().split(' ').next().unwrap_or_default();
            first.is_ascii() && !is_in(known::FOREIGN_ARTICLES, first)
        }
    }
}

impl Entry<'_> {
    /// The doubt, and a closeness on the scale of [`Entry::similarity`].
    pub(super) fn relation(&self, pasted: &Pasted) -> Option<(&'static str, usize)> {
        let series = self.series.iter();
        let holds_volume = series
            .filter_map(|series| series.holds_volume_in(&pasted.line, pasted.sketch))
            .max();
        match holds_volume {
            Some(true) if self.is_collection => return Some((OMNIBUS, 100)),
            Some(true) => return Some((SAME_PLACE, 100)),
            Some(false) => return None,
            None => {}
        }
        let names_author = || {
            let words = self
                .author_words
                .get_or_init(|| AuthorWord::all_of(self.book));
            words.iter().any(|word| word.is_in(pasted))
        };
        let titles = self.names.iter().filter(|name| name.place.is_none());
        match titles
            .filter_map(|name| self.words_shared(name, pasted))
            .max()
        {
            Some((true, _)) if names_author() => Some((TITLE_AND_AUTHOR, 90)),
            Some((false, shared)) if shared > 2 || (shared == 2 && names_author()) => {
                Some((SIMILAR, 60))
            }
            _ if self.is_collection && names_author() => Some((OMNIBUS, 3)),
            _ if self.is_english != pasted.looks_english && names_author() => {
                Some((TRANSLATION, 2))
            }
            _ => None,
        }
    }

    /// Whether the line has every word of the name, and how many it has. `None` if it lacks a
    /// number or more than one word.
    fn words_shared(&self, name: &Name, pasted: &Pasted) -> Option<(bool, usize)> {
        let pairs_lacking = name.sketch.pairs_not_in(pasted.sketch);
        let can_lack_a_word = name.tokens.len() > 2 && pairs_lacking * 5 <= name.sketch.pairs() * 3;
        if name.tokens.is_empty() || (pairs_lacking > 0 && !can_lack_a_word) {
            return None;
        }
        let typed = pasted.line.tokens(pasted.line.all());
        let words = self.title.tokens(name.tokens.clone());
        let mut lacking = words.filter(|word| typed.clone().all(|typed| typed != *word));
        match (lacking.next(), lacking.next()) {
            (None, _) => Some((true, name.tokens.len())),
            (Some(word), None) if !is_number(word) => Some((false, name.tokens.len() - 1)),
            _ => None,
        }
    }
}
