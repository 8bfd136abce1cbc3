//! Splits a library's genre paths into single genres. Each has the books that a search for its name
//! finds, so "Science Fiction & Fantasy:Fantasy:Epic" counts for "Fantasy" and for "Epic".

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::library::genres::{FictionKind, terms};
use crate::library::index::{Book, Facet};
use crate::library::normalize::words;
use crate::library::resolve::names::{NameKind, NameMatch, Resolution, resolve};

/// These genres also cover paths that share no word with them, as "Fiction" covers "Horror".
const IMPLIED: [&str; 3] = ["fiction", "nonfiction", "crime"];

pub(super) struct GenreGroups<'a> {
    pub(super) names: Vec<&'a str>,
    /// Whether each of `names` says that it is fiction or non-fiction.
    kinds: Vec<Option<FictionKind>>,
    /// The kind that each path states, and the places in `names` of the genres that cover it.
    paths: HashMap<&'a str, (Option<FictionKind>, Vec<usize>)>,
}

impl<'a> GenreGroups<'a> {
    /// `counts` has each of the library's paths with its number of books.
    pub(super) fn new(counts: &BTreeMap<&'a str, u64>) -> Self {
        let mut all = Vec::from_iter(counts.keys().copied());
        // A genre is named as in the most common path that has it.
        all.sort_by_key(|path| Reverse(counts[path]));
        let (mut named, mut by_term) = (BTreeMap::new(), BTreeMap::<_, Vec<_>>::new());
        for &path in &all {
            let own = terms(path);
            for part in parts(path) {
                if let Some(term) = terms(part).into_iter().next().filter(|t| own.contains(t)) {
                    named.entry(term).or_insert(part);
                }
            }
            let words = words(path);
            for term in words.split(' ').flat_map(terms).chain(own) {
                by_term.entry(term).or_default().push(path);
            }
        }

        let unplaced = |path: &&'a str| (*path, (FictionKind::stated_in(path), Vec::new()));
        let mut paths: HashMap<_, _> = all.iter().map(unplaced).collect();
        for (place, (term, name)) in named.iter().enumerate() {
            // Resolving every name against every path would take quadratic time.
            let related: BTreeSet<&str> = if IMPLIED.contains(&term.as_str()) {
                all.iter().copied().collect()
            } else {
                let first_word = terms(words(name).split(' ').next().unwrap_or_default());
                let lists = first_word
                    .iter()
                    .chain([term])
                    .filter_map(|term| by_term.get(term));
                lists.flatten().copied().collect()
            };
            let covered = resolve(
                NameKind::Genre,
                name,
                related,
                |path| path,
                NameMatch::Partial,
            );
            if let Resolution::Found(covered) = covered {
                for path in covered {
                    paths.entry(path).or_default().1.push(place);
                }
            }
        }
        let names = Vec::from_iter(named.into_values());
        Self {
            kinds: names
                .iter()
                .map(|name| FictionKind::stated_in(name))
                .collect(),
            names,
            paths,
        }
    }

    /// Returns the places in `names` of the book's genres. A path that states fiction or non-fiction
    /// overrules one that only suggests the opposite.
    pub(super) fn of(&self, book: Book) -> Vec<usize> {
        let paths = book
            .names(Facet::Genres)
            .filter_map(|path| self.paths.get(path));
        let mut places = Vec::new();
        for (stated, own) in paths.clone() {
            let is_overruled = |kind| {
                let mut kinds = paths.clone().filter_map(|(other, _)| *other);
                *stated != Some(kind) && kinds.any(|other| other != kind)
            };
            places.extend(
                own.iter()
                    .filter(|place| !self.kinds[**place].is_some_and(is_overruled)),
            );
        }
        places
    }
}

/// Returns the single names in a path, as it spells them.
fn parts(path: &str) -> impl Iterator<Item = &str> {
    let parts = path.split([':', '>', ',', '/', ';', '&']);
    parts.flat_map(|part| part.split(" and ")).map(str::trim)
}
