//! Filters books by the names of their authors, narrators, series, genres, tags and languages.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use crate::error::{Code, Result};
use crate::library::genres::{FictionKind, genres_left_out};
use crate::library::index::{Book, Catalog, Facet};
use crate::library::normalize::{fold, has_each, is_alike, series_key, without_article, words};
use crate::library::people::{person_key, short_key};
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
                    if let Some(form) =
                        FictionKind::stated_in(typed).filter(|_| facet == Facet::Genres)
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
                    let meaning = meaning_of(facet, typed, &picked, &known);
                    match (facet == Facet::Genres)
                        .then(|| tags_left_out(catalog, typed, &picked))
                        .flatten()
                    {
                        Some(tags) => {
                            Some(format!("{}. {tags}", meaning.as_deref().unwrap_or(typed)))
                        }
                        None => meaning,
                    }
                }
            };
            self.understood
                .extend(meaning.map(|meaning| (typed.clone(), meaning)));
        }
        if matches!(facet, Facet::Genres | Facet::Languages) {
            self.count_unlabelled(catalog, facet, is_wanted);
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

    /// Says how many books have no value at all, because the condition cannot judge them.
    fn count_unlabelled(&mut self, catalog: &Catalog, facet: Facet, is_wanted: bool) {
        let is_unlabelled = |book: &Book| book.names(facet).next().is_none();
        let count = catalog.books().filter(is_unlabelled).count();
        if count > 0 {
            let outcome = if is_wanted { "left out" } else { "kept" };
            self.understood
                .entry(format!("books without a {}", facet.noun()))
                .or_insert(format!("{count}, which this condition {outcome}"));
        }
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

/// Describes what `typed` was resolved to, and the similar names that were left out.
fn meaning_of(facet: Facet, typed: &str, picked: &[&str], known: &[&str]) -> Option<String> {
    let taken = describe(facet.into(), typed, picked);
    let left_out = match facet {
        Facet::Genres => genres_left_out(typed, known, picked),
        Facet::Languages => Vec::new(),
        _ => names_left_out(facet, typed, picked, known),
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

/// Returns the names that were not `picked`, although they may stand for the same person or thing.
fn names_left_out<'a>(
    facet: Facet,
    typed: &str,
    picked: &[&str],
    known: &[&'a str],
) -> Vec<&'a str> {
    let (key, typed_words) = (fold(typed), words(typed));
    let first = picked.first().copied().unwrap_or(typed);
    let (short, person, series) = (short_key(first), person_key(first), series_key(first));
    let is_near = |name: &&str| {
        has_each(&words(name), without_article(&typed_words))
            || match facet {
                Facet::Authors | Facet::Narrators => {
                    short_key(name) == short || is_alike(&person, &person_key(name))
                }
                Facet::Series => {
                    is_alike(&series, &series_key(name))
                        || has_each(&typed_words, without_article(&words(name)))
                }
                _ => is_alike(&key, &fold(name)),
            }
    };
    let others = known.iter().copied().filter(|name| !picked.contains(name));
    others.filter(is_near).collect()
}

/// Names the tags that say `typed` on books which have none of the `picked` genres.
fn tags_left_out(catalog: &Catalog, typed: &str, picked: &[&str]) -> Option<String> {
    let picked = BTreeSet::from_iter(picked.iter().copied());
    let others = catalog.books().filter(|book| {
        !book
            .names(Facet::Genres)
            .any(|genre| picked.contains(genre))
    });
    let tags = Vec::from_iter(BTreeSet::from_iter(
        others.flat_map(|book| book.names(Facet::Tags)),
    ));
    let mut tags = pick_name(Facet::Genres, typed, &tags).ok()?;
    tags.truncate(MAX_LEFT_OUT);
    Some(format!(
        "Other books have it only as a tag, and were not taken: {}",
        tags.join("; ")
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn similar_people_and_series_that_were_not_taken_are_named() {
        let people = ["Iain Banks", "Iain M. Banks", "I. Banks", "Tony Banks"];
        assert_eq!(
            meaning_of(Facet::Authors, people[0], &people[..1], &people).unwrap(),
            "Iain Banks. Not taken: Iain M. Banks; I. Banks"
        );
        let series = ["Discworld", "Discworld: Death", "Tides"];
        assert_eq!(
            names_left_out(Facet::Series, series[0], &series[..1], &series),
            [series[1]]
        );
    }
}
