//! Whether, and how well, typed words fit a name or a text.

use super::normalize::{fold, is_alike, is_unspaced_script, spells, words};
use super::title::Title;

/// Initials are matched up to this length. In running text, longer terms would be spelled by
/// chance.
const MAX_INITIALS: usize = 3;

/// How well a name matches a query, best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Whole,
    Beginning,
    Phrase,
    InsideAWord,
    Scattered,
    /// Some of the words are only in the subtitle or among the authors.
    Elsewhere,
}

/// A search for names.
pub struct Query {
    typed: String,
    words: String,
    terms: Vec<Term>,
    key: String,
    pub forgives_typos: bool,
}

impl Query {
    pub fn new(typed: &str) -> Self {
        Self {
            typed: typed.to_owned(),
            words: words(typed),
            terms: terms(&Title::typed(typed).base),
            key: fold(typed),
            forgives_typos: false,
        }
    }

    pub fn rank_name(&self, name: &str) -> Option<Rank> {
        self.rank(name, &words(name), "")
    }

    /// Ranks `name`, or returns `None` if it does not match. `own` are its words, and `other` are
    /// words that may help to find it.
    pub fn rank(&self, name: &str, own: &str, other: &str) -> Option<Rank> {
        if !self.typed.contains(char::is_alphanumeric) {
            return name.contains(&self.typed).then_some(Rank::Phrase);
        }
        // Someone who types these may take them for wildcards, and they are not.
        let lacks = |symbol| self.typed.contains(symbol) && !name.contains(symbol);
        if lacks('%') || lacks('_') {
            return None;
        }
        if spells(own, &self.key) {
            return Some(Rank::Whole);
        }
        if let Some(at) = own.find(&self.words) {
            return Some(match own[..at].chars().next_back() {
                None if fold(&Title::typed(name).base) == self.key => Rank::Whole,
                None => Rank::Beginning,
                Some(' ') => Rank::Phrase,
                Some(_) => Rank::InsideAWord,
            });
        }
        let mut rank = Rank::Scattered;
        for (word, joined) in &self.terms {
            let is_in = |words| {
                self.is_in(word, words)
                    || joined
                        .as_ref()
                        .is_some_and(|joined| self.is_in(joined, words))
            };
            if is_in(own) {
                continue;
            } else if is_in(other) {
                rank = Rank::Elsewhere;
            } else if !(self.forgives_typos && self.is_small_part(word)) {
                return None;
            }
        }
        Some(rank)
    }

    fn is_in(&self, word: &str, words: &str) -> bool {
        has_word_starting(words, word)
            || has_words_spelling(words, word)
            || (self.forgives_typos && words.split(' ').any(|known| is_alike(word, known)))
    }

    /// Returns true if `word` is too small a part of the query to matter, such as a "the" that the
    /// title does not have.
    fn is_small_part(&self, word: &str) -> bool {
        matches!(word, "the" | "a" | "an" | "and" | "by" | "of") && self.key.len() >= word.len() + 4
    }
}

fn has_word_starting(words: &str, start: &str) -> bool {
    let is_anywhere = start.starts_with(is_unspaced_script);
    let mut places = words.match_indices(start);
    places.any(|(at, _)| is_anywhere || at == 0 || words.as_bytes()[at - 1] == b' ')
}

/// Returns true if neighbouring words run together are `term`, as "h g" is "hg".
fn has_words_spelling(words: &str, term: &str) -> bool {
    let mut places = words.match_indices(term.chars().next().unwrap_or(' '));
    places.any(|(at, _)| {
        let mut rest = Some(term).filter(|_| at == 0 || words.as_bytes()[at - 1] == b' ');
        let mut following = words[at..].split(' ');
        while let Some(left) = rest.filter(|left| !left.is_empty()) {
            rest = following.next().and_then(|word| left.strip_prefix(word));
        }
        rest.is_some()
    })
}

/// A typed word, and the same joined to the one before: "hitch hikers" may be one word.
type Term = (String, Option<String>);

fn terms(typed: &str) -> Vec<Term> {
    let mut terms: Vec<Term> = Vec::new();
    for word in words(typed).split(' ') {
        let joined = terms.last().map(|(before, _)| format!("{before}{word}"));
        terms.push((word.to_owned(), joined));
    }
    terms
}

/// A search in running text: each term must begin a word.
pub struct Terms(Vec<Term>);

impl Terms {
    pub fn new(typed: &str) -> Self {
        Self(terms(typed))
    }

    pub fn are_in(&self, words: &str) -> bool {
        self.0.iter().all(|(word, joined)| {
            has_word_starting(words, word)
                || (word.len() <= MAX_INITIALS && has_words_spelling(words, word))
                || joined
                    .as_ref()
                    .is_some_and(|joined| has_word_starting(words, joined))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_closer_fit_ranks_higher() {
        let query = Query::new("LOST world");
        let names = [
            "Lost-World",
            "Lost Worlds",
            "The Lost World",
            "A World Long Lost",
            "Lost",
        ];
        let expected = [Rank::Whole, Rank::Beginning, Rank::Phrase, Rank::Scattered].map(Some);
        assert_eq!(names.map(|name| query.rank_name(name))[..4], expected);
        assert_eq!(query.rank_name(names[4]), None);
    }

    #[test]
    fn edition_marks_do_not_count_on_either_side() {
        assert_eq!(
            Query::new("dune").rank_name("Dune (Unabridged)"),
            Some(Rank::Whole)
        );
        assert!(Query::new("Dune: A Novel").rank_name("Dune").is_some());
    }

    #[test]
    fn a_term_begins_a_word_unless_its_script_has_no_spaces() {
        assert!(Terms::new("War").are_in("toward the wars"));
        assert!(!Terms::new("war").are_in("toward peace"));
        assert!(Terms::new("HG Wells").are_in("time machine h g wells"));
        assert!(
            Query::new("hitch hikers guide")
                .rank_name("The Hitchhiker's Guide")
                .is_some()
        );
        assert!(
            Query::new("hg wells time")
                .rank("", "time machine", "h g wells")
                .is_some()
        );
        assert!(Terms::new("猫").are_in("吾輩は猫である"));
    }
}
