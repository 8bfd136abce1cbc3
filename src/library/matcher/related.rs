//! Reasons why a book whose title a line does not spell may still be the one that it means.

use super::compare::ONLY_SERIES;
use super::entry::{AuthorWord, Entry};
use super::pasted::PastedLine;
use super::series::Series;
use super::spelling::Bigrams;
use crate::library::index::Facet;
use crate::library::normalize::{has_each, without_article, words};
use crate::library::title::names::Name;
use crate::library::title::vocabulary::is_number;

pub(super) const SIMILAR: &str = "The title is only similar.";
pub(super) const TITLE_AND_AUTHOR: &str = "The line has this title and author, among other words.";
pub(super) const TITLE_AMONG_WORDS: &str = "The line has this title among other words.";
pub(super) const SAME_PLACE: &str = "The title differs, but the series and number are this book's.";
pub(super) const SHORT_SERIES_NAME: &str =
    "This book has that number in a series with a longer name.";
pub(super) const OMNIBUS: &str = "This is a collection, which may contain the book.";
pub(super) const TRANSLATION: &str =
    "This book by the author may be the same one in another language.";

impl Entry<'_> {
    /// Returns the doubt, and a closeness on the scale of [`Entry::similarity`].
    pub(super) fn relation(&self, pasted: &PastedLine) -> Option<(&'static str, usize)> {
        let series = self.series.iter();
        let holds_volume = series
            .filter_map(|series| series.holds_volume_in(&pasted.line, pasted.bigrams))
            .max();
        match holds_volume {
            Some(true) if self.is_collection => return Some((OMNIBUS, 100)),
            Some(true) => return Some((SAME_PLACE, 100)),
            Some(false) => return None,
            None => {}
        }
        let mut mentions = pasted.series_mentions.iter();
        let mention =
            mentions.find(|mention| self.series.iter().any(|series| series.fits(mention)));
        if mention.is_some_and(|mention| mention.number.is_some()) {
            return Some((SHORT_SERIES_NAME, 95));
        }
        let names_author = || {
            let all = self.book.names(Facet::Authors).flat_map(AuthorWord::all_of);
            let author_words = self.author_words.get_or_init(|| all.collect());
            author_words.iter().any(|word| word.is_in(pasted))
        };
        let has_word = |word: &str| pasted.line.tokens(pasted.line.all()).any(|own| own == word);
        let titles = self.names.iter().filter(|name| name.place.is_none());
        match titles
            .filter_map(|name| self.words_shared(name, pasted))
            .max()
        {
            Some((true, _)) if names_author() => Some((TITLE_AND_AUTHOR, 90)),
            Some((true, 2..)) if has_word("https") || self.has_series_words(has_word) => {
                Some((TITLE_AMONG_WORDS, 60))
            }
            Some((false, shared)) if shared > 2 || (shared == 2 && names_author()) => {
                Some((SIMILAR, 60))
            }
            _ if self.is_collection && names_author() => Some((OMNIBUS, 3)),
            _ if self.is_english != pasted.looks_english && names_author() => {
                Some((TRANSLATION, 2))
            }
            _ if mention.is_some() => {
                let is_first = self.series.iter().any(Series::begins_with_this_book);
                Some((ONLY_SERIES, usize::from(is_first)))
            }
            _ => None,
        }
    }

    /// Returns true if the line has the first two words of one of the book's series, as "Percy
    /// Jackson and the Lightning Thief" has those of "Percy Jackson and the Olympians".
    fn has_series_words(&self, has_word: impl Fn(&str) -> bool) -> bool {
        self.book.places().any(|(series, _)| {
            let (series, title) = (words(series), self.book.title_words());
            let first = without_article(&series).split(' ').take(2);
            let found = first.filter(|word| has_word(word) && !has_each(title, word));
            found.count() == 2
        })
    }

    /// Returns whether the line has every word of the name, and how many it has. Returns `None` if
    /// it lacks a number or more than one word.
    fn words_shared(&self, name: &Name, pasted: &PastedLine) -> Option<(bool, usize)> {
        let bigrams = Bigrams::of(self.title.key(name.tokens.clone()));
        let pairs_lacking = bigrams.pairs_not_in(pasted.bigrams);
        let can_lack_a_word = name.tokens.len() > 2 && pairs_lacking * 5 <= bigrams.pairs() * 3;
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
