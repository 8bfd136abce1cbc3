//! Resolves a typed name to the names in a library.

use crate::error::{Candidate, Code, Error, Result};
use crate::library::genres::TypedGenre;
use crate::library::index::Facet;
use crate::library::languages::languages_in;
use crate::library::normalize::{fold, has_each, nearest, series_key, without_article, words};
use crate::library::people::{
    adds_middle_names, family_key, is_contributor, person_key, without_role,
};

const MAX_DESCRIBED: usize = 20;
const MAX_CANDIDATES: usize = 10;
/// An error lists every known name if there are no more than this many.
const FEW_NAMES: usize = 30;

/// How much of a name must be typed.
#[derive(Clone, Copy, PartialEq)]
pub enum NameMatch {
    /// Some of a name's words will do, if they fit only one thing.
    Partial,
    /// Only the whole name will do.
    Exact,
}

/// What a name stands for, which decides the spellings that count as the same.
#[derive(Clone, Copy, PartialEq)]
pub enum NameKind {
    Person,
    Series,
    Genre,
    Language,
    /// A tag, publisher or decade.
    Label,
    /// A library, collection or playlist. Users choose these names, so "Sleep" is not "Sleep 😴".
    Container,
}

impl From<Facet> for NameKind {
    fn from(facet: Facet) -> Self {
        match facet {
            Facet::Authors | Facet::Narrators => Self::Person,
            Facet::Series => Self::Series,
            Facet::Genres => Self::Genre,
            Facet::Languages => Self::Language,
            Facet::Tags | Facet::Publishers => Self::Label,
        }
    }
}

impl NameKind {
    /// Returns a key that is the same for every spelling of one name.
    pub fn key(self, name: &str) -> String {
        match self {
            Self::Person => person_key(name),
            Self::Series => series_key(name),
            Self::Language => languages_in(name)
                .first()
                .map_or_else(|| fold(name), |known| (*known).into()),
            Self::Genre | Self::Label | Self::Container => fold(name),
        }
    }
}

pub enum Resolution<T> {
    /// Every spelling of the one thing that is meant, or every genre that the name covers.
    Found(Vec<T>),
    Ambiguous(Vec<T>),
    Unknown,
}

/// How closely a name matches, closest first. Only the closest match that any name has counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Verbatim,
    OtherCase,
    Whole,
    /// The person is only a translator or the like.
    Contributor,
    Partial,
    PartOfContributor,
}

struct Typed<'a> {
    kind: NameKind,
    text: &'a str,
    key: String,
    words: String,
    genre: TypedGenre,
}

impl Typed<'_> {
    fn fit(&self, name: &str) -> Option<Fit> {
        let is_whole = self.kind.key(name) == self.key;
        let has_words = |name: &str| has_each(&words(name), without_article(&self.words));
        match self.kind {
            NameKind::Container if name == self.text => Some(Fit::Verbatim),
            NameKind::Container if name.to_lowercase() == self.text.to_lowercase() => {
                Some(Fit::OtherCase)
            }
            NameKind::Genre => {
                (is_whole || self.genre.is_step_of(name) || self.genre.has_words_in(name))
                    .then_some(Fit::Whole)
            }
            NameKind::Language if languages_in(name).contains(&&*self.key) => Some(Fit::Whole),
            NameKind::Person if is_contributor(self.text) => {
                (fold(name) == fold(self.text)).then_some(Fit::Whole)
            }
            NameKind::Person if is_contributor(name) && is_whole => Some(Fit::Contributor),
            NameKind::Person if is_contributor(name) => {
                has_words(without_role(name)).then_some(Fit::PartOfContributor)
            }
            _ if is_whole => Some(Fit::Whole),
            NameKind::Person if adds_middle_names(self.text, name) => Some(Fit::Partial),
            NameKind::Person if !self.words.contains(' ') && family_key(name) == self.key => {
                Some(Fit::Partial)
            }
            _ => has_words(name).then_some(Fit::Partial),
        }
    }
}

/// Finds the entries whose name `typed` means.
pub fn resolve<T>(
    kind: NameKind,
    typed: &str,
    entries: impl IntoIterator<Item = T>,
    name: impl Fn(&T) -> &str,
    name_match: NameMatch,
) -> Resolution<T> {
    let typed = Typed {
        kind,
        text: typed,
        key: kind.key(typed),
        words: words(typed),
        genre: TypedGenre::new(typed),
    };
    let fitting = entries
        .into_iter()
        .filter_map(|entry| Some((typed.fit(name(&entry))?, entry)));
    let fitting: Vec<_> = fitting
        .filter(|(fit, _)| name_match == NameMatch::Partial || *fit < Fit::Partial)
        .collect();
    let Some(best) = fitting.iter().map(|(fit, _)| *fit).min() else {
        return Resolution::Unknown;
    };
    let found: Vec<_> = fitting
        .into_iter()
        .filter(|(fit, _)| *fit == best)
        .map(|(_, entry)| entry)
        .collect();
    let first = kind.key(name(&found[0]));
    let is_one_thing = match kind {
        NameKind::Genre => true,
        NameKind::Language if best == Fit::Whole => true,
        NameKind::Container => found.len() == 1,
        _ => found.iter().all(|entry| kind.key(name(entry)) == first),
    };
    if is_one_thing {
        Resolution::Found(found)
    } else {
        Resolution::Ambiguous(found)
    }
}

/// Lists the names that `typed` was resolved to, for a result's `understood`. Returns `None` if
/// they are just what was typed.
pub(crate) fn describe(kind: NameKind, typed: &str, names: &[&str]) -> Option<String> {
    if names.iter().all(|name| fold(name) == fold(typed)) {
        return None;
    }
    let genre = TypedGenre::new(typed);
    let is_undecided = |name: &&str| kind == NameKind::Genre && genre.is_undecided_in(name);
    let (undecided, plain): (Vec<&str>, Vec<&str>) = names.iter().copied().partition(is_undecided);
    let undecided = undecided.iter().map(|name| {
        format!("{name} (a combined genre, so these books may belong to its other part)")
    });
    let names = Vec::from_iter(undecided.chain(plain.into_iter().map(String::from)));
    let (listed, rest) = names.split_at(names.len().min(MAX_DESCRIBED));
    let more = (!rest.is_empty()).then(|| format!("; and {} more", rest.len()));
    Some(listed.join("; ") + &more.unwrap_or_default())
}

/// Returns the names in `known` that `typed` means: each spelling of one name, or each genre that
/// it covers.
pub(crate) fn pick_name<'a>(facet: Facet, typed: &str, known: &[&'a str]) -> Result<Vec<&'a str>> {
    let (noun, all) = (facet.noun(), known.iter().copied());
    let (error, names) = match resolve(
        facet.into(),
        typed,
        all.clone(),
        |name| name,
        NameMatch::Partial,
    ) {
        Resolution::Found(mut names) => {
            // One book may credit a translator plainly, and the next with the role.
            if NameKind::from(facet) == NameKind::Person && !is_contributor(typed) {
                let key = person_key(names[0]);
                let is_same = |name: &&str| is_contributor(name) && person_key(name) == key;
                names.retain(|name| !is_same(name));
                names.extend(all.filter(is_same));
            }
            return Ok(names);
        }
        Resolution::Ambiguous(names) => {
            let message = format!("{typed:?} fits more than one {noun}. Give the whole name.");
            (Error::new(Code::Ambiguous, message), names)
        }
        Resolution::Unknown => {
            let near = nearest(typed, all, |name| name, MAX_CANDIDATES);
            let lists_all = near.is_empty() && known.len() <= FEW_NAMES;
            let names = if lists_all { known.to_vec() } else { near };
            let advice = if names.is_empty() {
                "Use a name from search_library."
            } else {
                "Use one of candidates, or a name from search_library."
            };
            let message = format!("No book has the {noun} {typed:?}. {advice}");
            (Error::not_found(message), names)
        }
    };
    let candidate = |name: &str| Candidate {
        id: None,
        name: name.to_owned(),
        detail: None,
    };
    Err(error.with_candidates(names.into_iter().take(FEW_NAMES).map(candidate).collect()))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns the places of the names that are found, or `None` if it is ambiguous.
    fn found(kind: NameKind, typed: &str, names: &[&str]) -> Option<Vec<usize>> {
        match resolve(
            kind,
            typed,
            names.iter().enumerate(),
            |(_, name)| name,
            NameMatch::Partial,
        ) {
            Resolution::Found(found) => Some(found.into_iter().map(|(at, _)| at).collect()),
            Resolution::Ambiguous(_) => None,
            Resolution::Unknown => Some(Vec::new()),
        }
    }

    #[test]
    fn a_person_is_found_in_every_spelling_and_as_a_contributor_only_for_want_of_an_author() {
        let names = [
            "Bo Marsh",
            "Marsh, Bo",
            "Bo Marsh - editor",
            "Dee Lamb - translator",
            "Bo Reed",
        ];
        for (typed, expected) in [
            ("bo marsh", Some(vec![0, 1])),
            ("Marsh", Some(vec![0, 1])),
            ("Bo Marsh - Editor", Some(vec![2])),
            ("Lamb, Dee", Some(vec![3])),
            ("translator", Some(vec![])),
            ("Mars", Some(vec![])),
            ("Bo", None),
            ("Bo Peter Reed", Some(vec![4])),
        ] {
            assert_eq!(found(NameKind::Person, typed, &names), expected, "{typed}");
        }
    }

    #[test]
    fn a_genre_is_any_step_of_a_path_that_no_later_step_rules_out() {
        let names = [
            "Science Fiction & Fantasy",
            "Science Fiction & Fantasy:Fantasy:Epic",
            "Science Fiction & Fantasy > Science Fiction > Space Opera",
            "FICTION / Science Fiction / General",
            "Mystery, Thriller & Suspense:Thriller & Suspense:Crime Thrillers",
            "Mystery, Thriller, and Suspense",
            "Non-Fiction",
            "Epic Fantasy",
            "Biographies & Memoirs",
            "Mystery, Thriller & Suspense:Thriller & Suspense:Suspense",
            "Psychological Thrillers",
        ];
        for (typed, expected) in [
            ("sci-fi", &[0, 2, 3][..]),
            ("Fantasy", &[0, 1, 7]),
            ("Science Fiction and Fantasy", &[0, 1, 2]),
            ("Fantasy > Epic", &[1, 7]),
            ("epic fantasy", &[1, 7]),
            ("Mysteries", &[5]),
            ("Suspense", &[4, 5, 9, 10]),
            ("Thriller", &[4, 5, 9, 10]),
            ("crime", &[4]),
            ("Fiction", &[0, 1, 2, 3, 4, 5, 7, 9, 10]),
            ("nonfiction", &[6, 8]),
            ("biography", &[8]),
            ("Science", &[]),
            (":", &[]),
        ] {
            assert_eq!(
                found(NameKind::Genre, typed, &names).unwrap(),
                expected,
                "{typed}"
            );
        }
    }

    #[test]
    fn a_compound_genre_that_no_step_decides_is_described_as_either() {
        let names = ["Sci-Fi & Fantasy:Fantasy", "Sci-Fi & Fantasy"];
        assert_eq!(
            describe(NameKind::Genre, "fantasy", &names).unwrap(),
            "Sci-Fi & Fantasy (a combined genre, so these books may belong to its other part); Sci-Fi & Fantasy:Fantasy"
        );
    }

    #[test]
    fn a_genre_takes_longer_names_synonyms_and_categories_of_the_same_meaning() {
        let names = [
            "Crime",
            "Crime Fiction",
            "Biographies & Memoirs:True Crime",
            "History:World",
            "Juvenile Fiction",
            "Children's Audiobooks:Science Fiction & Fantasy",
            "Teen",
            "Science & Engineering:Science",
            "Comedy",
            "Alternate History",
            "Nordic Noir",
        ];
        for (typed, expected) in [
            ("Crime", &[0, 1, 10][..]),
            ("crime fiction", &[0, 1, 10]),
            ("true crime", &[2]),
            ("Science", &[7]),
            ("History", &[3]),
            ("non-fiction", &[2, 3, 7]),
            ("fiction", &[0, 1, 4, 5, 9, 10]),
            ("Children's", &[4, 5]),
            ("kids' books", &[4, 5]),
            ("Young Adult", &[6]),
            ("humour", &[8]),
            ("autobiography", &[2]),
        ] {
            assert_eq!(
                found(NameKind::Genre, typed, &names).unwrap(),
                expected,
                "{typed}"
            );
        }
        let left_out = crate::library::genres::genres_left_out("crime", &names, &names[..2]);
        assert_eq!(left_out, [names[2]]);
    }

    #[test]
    fn a_language_is_found_by_any_name_or_code() {
        let names = [
            "es",
            "spa",
            "Español",
            "Deutsch",
            "de-DE",
            "en-CA",
            "English, German",
            "Klingon",
            "日本語",
        ];
        for (typed, expected) in [
            ("Spanish", &[0, 1, 2][..]),
            ("German", &[3, 4, 6]),
            ("eng", &[5, 6]),
            ("Catalan", &[]),
            ("klingon", &[7]),
            ("ja", &[8]),
        ] {
            assert_eq!(
                found(NameKind::Language, typed, &names).unwrap(),
                expected,
                "{typed}"
            );
        }
    }

    #[test]
    fn a_filter_takes_a_person_with_and_without_a_role() {
        let names = ["Lamb, Dee", "Dee Lamb - translator", "Bo Marsh - editor"];
        for typed in ["Dee Lamb", "Lamb"] {
            assert_eq!(
                pick_name(Facet::Authors, typed, &names).unwrap(),
                names[..2]
            );
        }
    }

    #[test]
    fn a_genre_that_states_no_kind_is_found_with_the_word_fiction() {
        let names = [
            "Historical",
            "Historical Fiction",
            "Fiction",
            "Memoirs:Historical",
            "History",
        ];
        assert_eq!(
            found(NameKind::Genre, "historical fiction", &names).unwrap(),
            [0, 1]
        );
        let left_out =
            crate::library::genres::genres_left_out("historical fiction", &names, &names[..2]);
        assert_eq!(left_out, names[3..]);
    }
}
