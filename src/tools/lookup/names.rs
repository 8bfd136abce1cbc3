//! From what a caller typed, an id or a name, to an id.

use std::collections::HashMap;

use crate::abs::Id;
use crate::abs::records::{FilterData, Library, MediaKind, Named};
use crate::error::{Candidate, Code, Error, Result};
use crate::library;
use crate::library::{Catalog, NameKind, Resolution, nearest, resolve};
use crate::tools::args::Reference;
use crate::tools::context::Context;

use crate::library::NameMatch;

pub(super) const MAX_CANDIDATES: usize = 10;

/// The id of the one library, collection or playlist that `reference` names.
pub fn pick(
    noun: &str,
    reference: &Reference,
    candidates: &[Candidate],
    name_match: NameMatch,
) -> Result<Id> {
    Ok(pick_all(NameKind::Container, noun, reference, candidates, name_match)?.remove(0))
}

/// The ids of the candidates that are the one thing that `reference` names. There is at least one.
fn pick_all(
    kind: NameKind,
    noun: &str,
    reference: &Reference,
    candidates: &[Candidate],
    name_match: NameMatch,
) -> Result<Vec<Id>> {
    let typed = reference.text();
    let (error, shown) = match matching(kind, typed, candidates, name_match) {
        Resolution::Found(found) => {
            let ids = found
                .iter()
                .filter_map(|candidate| Id::parse(candidate.id.as_deref()?));
            return crate::tools::views::non_empty(ids).ok_or_else(|| no_such(noun, typed));
        }
        Resolution::Ambiguous(found) => (several(noun, typed, found.len()), found),
        Resolution::Unknown => (
            no_such(noun, typed),
            nearest(
                typed,
                candidates,
                |candidate| &candidate.name,
                MAX_CANDIDATES,
            ),
        ),
    };
    Err(error.with_candidates(shown.into_iter().take(MAX_CANDIDATES).cloned().collect()))
}

/// The candidate with this id, or else those with this name.
pub fn matching<'a>(
    kind: NameKind,
    typed: &str,
    candidates: &'a [Candidate],
    name_match: NameMatch,
) -> Resolution<&'a Candidate> {
    let has_id = |candidate: &&Candidate| {
        candidate
            .id
            .as_ref()
            .is_some_and(|id| id.eq_ignore_ascii_case(typed))
    };
    match candidates.iter().find(has_id) {
        Some(candidate) => Resolution::Found(vec![candidate]),
        None => resolve(
            kind,
            typed,
            candidates,
            |candidate| &candidate.name,
            name_match,
        ),
    }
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
        media_kind: MediaKind,
        name_match: NameMatch,
    ) -> Result<Id> {
        if let Some(id) = reference.and_then(Reference::as_id) {
            return Ok(id);
        }
        let mut libraries = self.abs.libraries().await?;
        if reference.is_none() {
            libraries.retain(|library| media_kind.fits(library));
        }
        let candidates = libraries.iter().map(|library| Candidate {
            id: Some(library.id.to_string()),
            name: library.name.clone(),
            detail: Some(library.media_type.clone()),
        });
        let candidates: Vec<_> = candidates.collect();
        match (reference, libraries.as_slice()) {
            (Some(reference), _) => pick("library", reference, &candidates, name_match)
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
    pub async fn library_ids(
        &self,
        library: Option<&Id>,
        media_kind: MediaKind,
    ) -> Result<Vec<Id>> {
        if let Some(library) = library {
            return Ok(vec![library.clone()]);
        }
        let libraries = self.abs.libraries().await?.into_iter();
        Ok(libraries
            .filter(|library| media_kind.fits(library))
            .map(|library| library.record.id)
            .collect())
    }

    /// For a tool on which a library only narrows the answer.
    pub async fn optional_library_id(&self, reference: Option<&Reference>) -> Result<Option<Id>> {
        match reference {
            None => Ok(None),
            named => self
                .library_id(named, MediaKind::Anything, NameMatch::Partial)
                .await
                .map(Some),
        }
    }

    /// Audiobookshelf has a record of a series for each library and each spelling.
    pub async fn series_ids(&self, reference: &Reference) -> Result<Vec<Id>> {
        self.ids_in_filter_data(NameKind::Series, "series", reference, None, |data| {
            data.series
        })
        .await
    }

    /// Audiobookshelf has a record of an author for each library and each spelling.
    pub async fn author_ids(&self, reference: &Reference, library: Option<&Id>) -> Result<Vec<Id>> {
        self.ids_in_filter_data(NameKind::Person, "author", reference, library, |data| {
            data.authors
        })
        .await
    }

    async fn ids_in_filter_data(
        &self,
        kind: NameKind,
        noun: &str,
        reference: &Reference,
        library: Option<&Id>,
        list: fn(FilterData) -> Vec<Named>,
    ) -> Result<Vec<Id>> {
        if let Some(id) = reference.as_id() {
            return Ok(vec![id]);
        }
        let (user, libraries) = futures_util::try_join!(self.abs.me(), self.abs.libraries())?;
        let is_wanted = |own: &Library| library.map_or(!own.is_podcasts(), |id| own.id == *id);
        let mut candidates = Vec::new();
        for library in libraries.iter().filter(|library| is_wanted(library)) {
            let entries = list(library::filter_data(&self.indexer(), &user, &library.id).await?);
            candidates.extend(entries.into_iter().map(|entry| Candidate {
                id: entry.id.map(|id| id.to_string()),
                name: entry.name,
                detail: Some(format!("in {}", library.name)),
            }));
        }
        pick_all(kind, noun, reference, &candidates, NameMatch::Partial)
    }

    /// The name of each library in `catalog`. It is empty unless there are several of books, since
    /// only then can a result leave in doubt where a book is.
    pub async fn library_names(&self, catalog: &Catalog) -> Result<HashMap<Id, String>> {
        if catalog
            .indexes
            .iter()
            .filter(|index| !index.is_podcasts)
            .count()
            < 2
        {
            return Ok(HashMap::new());
        }
        self.all_library_names().await
    }

    pub async fn all_library_names(&self) -> Result<HashMap<Id, String>> {
        let libraries = self.abs.libraries().await?.into_iter();
        Ok(libraries
            .map(|library| (library.record.id, library.record.name))
            .collect())
    }
}
