//! Chooses the ebook to send, and the e-reader to send it to.

use super::ebook::has_ebook;
use super::index::Indexer;
use super::lookup::candidates::matching;
use super::lookup::items::ids_of_titles;
use super::lookup::libraries::catalog;
use super::normalize::fold;
use super::resolve::books::{BookMatches, Medium, resolve_books};
use super::resolve::names::{NameKind, NameMatch, Resolution};
use crate::abs::Id;
use crate::abs::records::{Item, MediaKind};
use crate::error::{Candidate, Code, Error, Result};

/// Reads the item with this id or whole title, which must have an ebook. Where a title names both a
/// recording and an ebook, it means the ebook.
pub async fn find_ebook(indexer: &Indexer<'_>, typed: &str) -> Result<Item> {
    let item = match Id::parse_uuid(typed) {
        Some(id) => indexer.abs.item(&id).await?,
        None => by_title(indexer, typed).await?,
    };
    if !has_ebook(&item) {
        return Err(Error::invalid(format!(
            "Library item {} has no main ebook file, so nothing was sent. find_books with format=ebook lists those that have one.",
            item.id
        )));
    }
    Ok(item)
}

async fn by_title(indexer: &Indexer<'_>, title: &str) -> Result<Item> {
    let catalog = catalog(indexer, None, MediaKind::Books).await?;
    let ebooks = Vec::from_iter(catalog.books().filter(|book| book.has_ebook()));
    let found = resolve_books(&[title], &ebooks, NameMatch::Exact, Medium::Any);
    if let [BookMatches::One(book)] = found[..] {
        let item = indexer.abs.item(&book.owned_id()).await?;
        // The index may be minutes old, and the book may have been renamed since.
        if book.is_titled(&fold(item.title())) {
            return Ok(item);
        }
    }
    let mut ids = ids_of_titles(indexer, &[title], None, NameMatch::Exact, Medium::Any).await?;
    indexer.abs.item(&ids.remove(0)?).await
}

/// Returns the one of `devices` that `typed` names, or else the only one.
pub fn pick_device(typed: Option<&str>, devices: Vec<String>) -> Result<String> {
    let candidate = |name| Candidate {
        id: None,
        name,
        detail: None,
    };
    let devices = Vec::from_iter(devices.into_iter().map(candidate));
    let found = match (typed, &devices[..]) {
        (_, []) => {
            return Err(Error::not_found(
                "This user has no e-reader in Audiobookshelf, so nothing was sent. An administrator adds one under Settings → Email.",
            ));
        }
        (Some(typed), _) => matching(NameKind::Container, typed, &devices, NameMatch::Partial),
        (None, [only]) => Resolution::Found(vec![only]),
        (None, _) => Resolution::Ambiguous(Vec::new()),
    };
    let (code, cause) = match found {
        Resolution::Found(found) => return Ok(found[0].name.clone()),
        Resolution::Ambiguous(_) => (Code::Ambiguous, "This user has several such e-readers"),
        Resolution::Unknown => (Code::NotFound, "This user has no e-reader of that name"),
    };
    let message = format!("{cause}, so nothing was sent. Set device to one of candidates.");
    Err(Error::new(code, message).with_candidates(devices))
}
