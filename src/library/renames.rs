//! Joins the ids of authors and series to the index, which knows them only by name. After a rename,
//! filter data keeps the old name for half an hour, and an index keeps it until it is checked.

use std::collections::HashSet;

use super::index::{Book, Catalog, Facet, Index, Indexer};
use crate::abs::records::{FilterData, Item, Named, Series, User};
use crate::abs::{Client, Id};
use crate::error::Result;

/// Names beyond those of this many books wait for Audiobookshelf's own list.
const MAX_BOOKS_READ: usize = 100;

/// Gives `data` the authors' and series' names that only `index` has. One book with each is read
/// whole, which shows its id.
pub(super) async fn update_names(
    abs: &Client,
    user: &User,
    index: &Index,
    data: &mut FilterData,
) -> Result<()> {
    if index.is_podcasts {
        return Ok(());
    }
    let mut known = [
        (Facet::Authors, &data.authors),
        (Facet::Series, &data.series),
    ]
    .map(|(facet, list)| (facet, list.iter().map(|entry| &*entry.name).collect()));
    let mut ids = Vec::new();
    for book in index.books() {
        let mut has_new_name = false;
        for (facet, names) in &mut known {
            for name in book.credited(*facet) {
                has_new_name |= HashSet::<&str>::insert(names, name);
            }
        }
        if has_new_name && ids.len() < MAX_BOOKS_READ {
            ids.push(book.owned_id());
        }
    }
    if ids.is_empty() {
        return Ok(());
    }
    for book in abs.visible_items::<Item>(user, &ids, |_| true).await? {
        let book = book.media.metadata;
        set_names(&mut data.authors, book.authors);
        set_names(&mut data.series, book.series);
    }
    Ok(())
}

fn set_names(list: &mut Vec<Named>, current: Vec<Named>) {
    for Named { id, name, .. } in current {
        match list.iter_mut().find(|listed| listed.id == id) {
            Some(listed) => listed.name = name,
            None => list.push(Named {
                id,
                name,
                ..Named::default()
            }),
        }
    }
}

/// Reads a series, and has its library's index checked if that does not know its name.
pub async fn indexed_series(
    indexer: &Indexer<'_>,
    catalog: &mut Catalog,
    id: &Id,
) -> Result<Series> {
    let series = indexer.abs.series(id).await?.record;
    let index = catalog.index_of(&series.library_id);
    if index.is_some_and(|index| !is_credited(index.books(), Facet::Series, &series.name)) {
        catalog.check_now(indexer, &series.library_id).await?;
    }
    Ok(series)
}

pub(super) fn is_credited<'a>(
    books: impl Iterator<Item = Book<'a>>,
    facet: Facet,
    name: &str,
) -> bool {
    books
        .flat_map(|book| book.credited(facet))
        .any(|own| own == name)
}
