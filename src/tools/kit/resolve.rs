//! From what a caller typed, an id or a name, to an id.

use schemars::JsonSchema;
use serde::Deserialize;

use super::Context;
use crate::abs::Id;
use crate::abs::records::{FilterData, Library, Named};
use crate::catalog::{self, fold, has_each, nearest, words};
use crate::error::{Candidate, Code, Error, Result};

pub(super) const MAX_CANDIDATES: usize = 10;

/// An id or a name.
#[derive(Clone, Deserialize, JsonSchema)]
#[schemars(description = "")]
pub struct Reference(String);

impl Reference {
    pub fn text(&self) -> &str {
        &self.0
    }

    pub fn as_id(&self) -> Option<Id> {
        Id::parse_uuid(&self.0)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Intent {
    /// Some of a name's words will do, if they fit only one thing.
    Read,
    /// Only the whole name will do.
    Write,
}

/// What a library must hold to fit a tool.
#[derive(Clone, Copy, PartialEq)]
pub enum Holding {
    Books,
    Podcasts,
    Anything,
}

impl Holding {
    pub fn fits(self, library: &Library) -> bool {
        match self {
            Self::Books => !library.is_podcasts(),
            Self::Podcasts => library.is_podcasts(),
            Self::Anything => true,
        }
    }
}

/// The id of the one candidate that `reference` names.
pub fn pick(
    noun: &str,
    reference: &Reference,
    candidates: &[Candidate],
    intent: Intent,
) -> Result<Id> {
    let Reference(typed) = reference;
    let mut matches = matching(typed, candidates, intent);
    if let [only] = matches.as_slice()
        && let Some(id) = only.id.as_deref().and_then(Id::parse)
    {
        return Ok(id);
    }
    let error = if matches.is_empty() {
        matches = nearest(
            typed,
            candidates,
            |candidate| &candidate.name,
            MAX_CANDIDATES,
        );
        no_such(noun, typed)
    } else {
        several(noun, typed, matches.len())
    };
    Err(error.with_candidates(matches.into_iter().take(MAX_CANDIDATES).cloned().collect()))
}

/// The candidates with this id, or else those whose name is closest to how it was typed.
pub fn matching<'a>(
    typed: &str,
    candidates: &'a [Candidate],
    intent: Intent,
) -> Vec<&'a Candidate> {
    let (wanted, wanted_words) = (fold(typed), words(typed));
    let has_id = |c: &Candidate| {
        c.id.as_ref()
            .is_some_and(|id| id.eq_ignore_ascii_case(typed))
    };
    // As typed first, so that "Sleep" can be named beside "Sleep 😴".
    let spellings: [&dyn Fn(&str) -> bool; 4] = [
        &|name| name == typed,
        &|name| name.to_lowercase() == typed.to_lowercase(),
        &|name| fold(name) == wanted,
        &|name| intent == Intent::Read && has_each(&words(name), &wanted_words),
    ];
    let mut matches = spellings
        .into_iter()
        .map(|fits| Vec::from_iter(candidates.iter().filter(|c| has_id(c) || fits(&c.name))));
    matches
        .find(|matches| !matches.is_empty())
        .unwrap_or_default()
}

pub(super) fn no_such(noun: &str, typed: &str) -> Error {
    Error::not_found(format!(
        "No {noun} has the id or exact name {typed:?}. Take an id from a list or a search."
    ))
}

pub(super) fn several(noun: &str, typed: &str, count: usize) -> Error {
    let message =
        format!("{typed:?} fits {count} of them, not one {noun}. Call again with its id.");
    Error::new(Code::Ambiguous, message)
}

impl Context {
    /// The library named, or else the only one that fits.
    pub async fn library_id(
        &self,
        reference: Option<&Reference>,
        holding: Holding,
        intent: Intent,
    ) -> Result<Id> {
        if let Some(id) = reference.and_then(Reference::as_id) {
            return Ok(id);
        }
        let mut libraries = self.abs.libraries().await?;
        if reference.is_none() {
            libraries.retain(|library| holding.fits(library));
        }
        let candidates = libraries.iter().map(|library| Candidate {
            id: Some(library.id.to_string()),
            name: library.name.clone(),
            detail: Some(library.media_type.clone()),
        });
        let candidates: Vec<_> = candidates.collect();
        match (reference, libraries.as_slice()) {
            (Some(reference), _) => pick("library", reference, &candidates, intent)
                .map_err(|error| error.with_candidates(candidates)),
            (None, [only]) => Ok(only.id.clone()),
            (None, []) => Err(Error::not_found(
                "This user has no library of the kind that this tool needs.",
            )),
            (None, _) => {
                let message = "More than one library fits. Call again with library_id.";
                Err(Error::new(Code::Ambiguous, message).with_candidates(candidates))
            }
        }
    }

    /// The library given, or else all that fit.
    pub async fn library_ids(&self, library: Option<&Id>, holding: Holding) -> Result<Vec<Id>> {
        if let Some(library) = library {
            return Ok(vec![library.clone()]);
        }
        let libraries = self.abs.libraries().await?.into_iter();
        Ok(libraries
            .filter(|library| holding.fits(library))
            .map(|library| library.record.id)
            .collect())
    }

    /// For a tool on which a library only narrows the answer.
    pub async fn optional_library_id(&self, reference: Option<&Reference>) -> Result<Option<Id>> {
        match reference {
            None => Ok(None),
            named => self
                .library_id(named, Holding::Anything, Intent::Read)
                .await
                .map(Some),
        }
    }

    pub async fn series_id(&self, reference: &Reference) -> Result<Id> {
        self.id_in_filter_data("series", reference, None, |data| data.series)
            .await
    }

    pub async fn author_id(&self, reference: &Reference, library: Option<&Id>) -> Result<Id> {
        self.id_in_filter_data("author", reference, library, |data| data.authors)
            .await
    }

    async fn id_in_filter_data(
        &self,
        noun: &str,
        reference: &Reference,
        library: Option<&Id>,
        list: fn(FilterData) -> Vec<Named>,
    ) -> Result<Id> {
        if let Some(id) = reference.as_id() {
            return Ok(id);
        }
        let (user, indexer) = (self.abs.me().await?, self.indexer());
        let mut candidates = Vec::new();
        for library in self.library_ids(library, Holding::Books).await? {
            let entries = list(catalog::filter_data(&indexer, &user, &library).await?);
            candidates.extend(entries.into_iter().map(|entry| Candidate {
                id: entry.id.map(|id| id.to_string()),
                name: entry.name,
                detail: Some(format!("in library {library}")),
            }));
        }
        pick(noun, reference, &candidates, Intent::Read)
    }
}
