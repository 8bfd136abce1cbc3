//! Filters books by the names of their authors, narrators, series, genres, tags and languages.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use crate::error::{Code, Result};
use crate::library::genres::{FictionKind, genres_left_out};
use crate::library::index::{Book, Catalog, Facet};
use crate::library::normalize::{fold, is_alike};
use crate::library::resolve::names::{describe, pick_name};
use crate::library::series::{resolve_series, series_progress};

const MAX_LEFT_OUT: usize = 10;

/// Lists of names that a book must have, or must not have.
#[derive(Default)]
pub struct NameFilters<'a> {
    conditions: Vec<Condition<'a>>,
    /// What each typed name was taken for, where that differs from what was typed.
    pub understood: BTreeMap<String, String>,
}

impl<'a> NameFilters<'a> {
    /// Requires one of the `typed` names or, if `is_wanted` is false, excludes all of them.
    pub fn add(
        &mut self,
        catalog: &'a Catalog,
        facet: Facet,
        typed: &[String],
        is_wanted: bool,
    ) -> Result<()> {
        let known = BTreeSet::from_iter(catalog.books().flat_map(|book| book.credited(facet)));
        let known = Vec::from_iter(known);
        let [mut names, mut suggestive, mut contrary] = [(); 3].map(|()| HashSet::new());
        let series = (facet == Facet::Series)
            .then(|| series_progress(catalog.books(), &catalog.user.progress_index()));
        for typed in typed {
            let joined = series
                .as_ref()
                .and_then(|all_series| resolve_series(typed, all_series));
            let meaning = match joined.map_or_else(|| pick_name(facet, typed, &known), Ok) {
                Err(error) if !is_wanted && error.code == Code::NotFound => {
                    Some(nothing_excluded(facet, typed, &known))
                }
                picked => {
                    let picked = picked?;
                    if let Some(form) = FictionKind::typed(typed).filter(|_| facet == Facet::Genres)
                    {
                        let is_stated = |name: &&&str| FictionKind::stated_in(name) == Some(form);
                        let is_opposite = |name: &&&str| {
                            FictionKind::stated_in(name).is_some_and(|own| own != form)
                        };
                        names.extend(picked.iter().filter(is_stated));
                        suggestive.extend(&picked);
                        contrary.extend(known.iter().filter(is_opposite));
                    } else {
                        names.extend(&picked);
                    }
                    meaning_of(facet, typed, &picked, &known)
                }
            };
            self.understood
                .extend(meaning.map(|meaning| (typed.clone(), meaning)));
        }
        self.conditions.push(Condition {
            facet,
            names,
            suggestive,
            contrary,
            is_wanted,
        });
        Ok(())
    }

    pub(super) fn holds(&self, book: Book) -> bool {
        self.conditions
            .iter()
            .all(|condition| condition.holds(book))
    }

    /// Returns the names of the series that were asked for, if any were.
    pub(super) fn wanted_series(&self) -> Option<&HashSet<&'a str>> {
        let mut conditions = self.conditions.iter();
        let series =
            conditions.find(|condition| condition.facet == Facet::Series && condition.is_wanted);
        series.map(|condition| &condition.names)
    }
}

struct Condition<'a> {
    facet: Facet,
    names: HashSet<&'a str>,
    /// Genres that only suggest fiction or non-fiction, as "History" does.
    suggestive: HashSet<&'a str>,
    /// Genres that state the opposite kind, and overrule the suggestive ones.
    contrary: HashSet<&'a str>,
    is_wanted: bool,
}

impl Condition<'_> {
    fn holds(&self, book: Book) -> bool {
        let has_any = |names: &HashSet<&str>| {
            !names.is_empty() && book.credited(self.facet).any(|name| names.contains(name))
        };
        (has_any(&self.names) || (has_any(&self.suggestive) && !has_any(&self.contrary)))
            == self.is_wanted
    }
}

/// Describes what `typed` was resolved to, and the similar genres that were left out.
fn meaning_of(facet: Facet, typed: &str, picked: &[&str], known: &[&str]) -> Option<String> {
    let taken = describe(facet.into(), typed, picked);
    let left_out = match facet {
        Facet::Genres => genres_left_out(typed, known, picked),
        _ => Vec::new(),
    };
    if left_out.is_empty() {
        return taken;
    }
    let (listed, rest) = left_out.split_at(left_out.len().min(MAX_LEFT_OUT));
    let more = (!rest.is_empty()).then(|| format!("; and {} more", rest.len()));
    Some(format!(
        "{}. Not taken: {}{}",
        taken.as_deref().unwrap_or(typed),
        listed.join("; "),
        more.unwrap_or_default()
    ))
}

/// Explains that an excluded name matches no book, and suggests the nearest in case it was
/// mistyped.
fn nothing_excluded(facet: Facet, typed: &str, known: &[&str]) -> String {
    let key = fold(typed);
    let near = known.iter().find(|name| is_alike(&key, &fold(name)));
    let hint = near
        .map(|name| format!(" The nearest is {name:?}."))
        .unwrap_or_default();
    format!(
        "No book has this {}, so it excludes nothing.{hint}",
        facet.noun()
    )
}
