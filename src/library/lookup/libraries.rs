//! Chooses the libraries that a call reads.

use std::collections::HashMap;

use futures_util::try_join;

use super::candidates::pick;
use crate::abs::records::MediaKind;
use crate::abs::{Client, Id, ShowSizes};
use crate::error::{Candidate, Code, Error, Result};
use crate::library::index::{Catalog, Indexer};
use crate::library::resolve::names::NameMatch;

/// Returns the library with the id or name `typed`, or else the only one of `media_kind`.
pub async fn library_id(
    abs: &Client,
    typed: Option<&str>,
    media_kind: MediaKind,
    name_match: NameMatch,
) -> Result<Id> {
    if let Some(id) = typed.and_then(Id::parse_uuid) {
        return Ok(id);
    }
    let mut libraries = abs.libraries().await?;
    if typed.is_none() {
        libraries.retain(|library| media_kind.fits(library));
    }
    let candidates = libraries.iter().map(|library| Candidate {
        id: Some(library.id.to_string()),
        name: library.name.clone(),
        detail: Some(library.media_type.clone()),
    });
    let candidates: Vec<_> = candidates.collect();
    match (typed, libraries.as_slice()) {
        (Some(typed), _) => pick("library", typed, &candidates, name_match)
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

/// Returns `library`, or else every library of `media_kind`.
pub async fn library_ids(
    abs: &Client,
    library: Option<&Id>,
    media_kind: MediaKind,
) -> Result<Vec<Id>> {
    if let Some(library) = library {
        return Ok(vec![library.clone()]);
    }
    let libraries = abs.libraries().await?.into_iter();
    Ok(libraries
        .filter(|library| media_kind.fits(library))
        .map(|library| library.record.id)
        .collect())
}

/// Opens the index of `library`, or else of every library of `media_kind`.
pub async fn catalog(
    indexer: &Indexer<'_>,
    library: Option<&Id>,
    media_kind: MediaKind,
) -> Result<Catalog> {
    let abs = indexer.abs;
    let (user, libraries) = try_join!(abs.me(), library_ids(abs, library, media_kind))?;
    let catalog = indexer.catalog(user, &libraries).await?;
    let is_podcasts = catalog.indexes.first().map(|index| index.is_podcasts);
    let (has, needed) = match (media_kind, is_podcasts) {
        (MediaKind::Books, Some(true)) => ("podcasts", "book"),
        (MediaKind::Podcasts, Some(false)) => ("books", "podcast"),
        _ => return Ok(catalog),
    };
    Err(Error::invalid(format!(
        "This library holds {has}. Name a {needed} library, or leave library_id out."
    )))
}

/// Returns each library's name if `catalog` has several book libraries, and otherwise none. Only
/// then does a result need to say where a book is.
pub async fn library_names(abs: &Client, catalog: &Catalog) -> Result<HashMap<Id, String>> {
    let books = catalog.indexes.iter().filter(|index| !index.is_podcasts);
    names_if_several(abs, books.map(|index| &index.library)).await
}

/// Returns each library's name if `libraries` are not all the same one, and otherwise none.
pub async fn names_if_several<'a>(
    abs: &Client,
    mut libraries: impl Iterator<Item = &'a Id>,
) -> Result<HashMap<Id, String>> {
    let first = libraries.next();
    if libraries.all(|other| Some(other) == first) {
        return Ok(HashMap::new());
    }
    let libraries = abs.libraries().await?.into_iter();
    Ok(libraries
        .map(|library| (library.record.id, library.record.name))
        .collect())
}

/// Counts the episodes of each podcast in `library`. A book library has none.
pub async fn show_sizes(indexer: &Indexer<'_>, library: &Id) -> Result<ShowSizes> {
    let podcasts = library_ids(indexer.abs, None, MediaKind::Podcasts).await?;
    if !podcasts.contains(library) {
        return Ok(ShowSizes::of(&[]));
    }
    Ok(ShowSizes::of(&indexer.list(library).await?))
}
