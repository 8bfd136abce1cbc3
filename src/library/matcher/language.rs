//! Guesses whether a line or a book is in English, in order to recognize translations.

use crate::library::index::{Book, Facet};
use crate::library::normalize::words;
use crate::library::title::vocabulary::{self as known, is_in};

/// Guesses from the script, a first article and a few common words whether `text` is English.
pub(super) fn looks_english(text: &str) -> bool {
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

/// Returns true if the book is in English, going by its language or else by the first word of its
/// title.
pub(super) fn is_in_english(book: Book) -> bool {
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
