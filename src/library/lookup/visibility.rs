//! Finds out which items a user may see, with as few requests as possible.

use std::collections::HashSet;

use futures_util::{StreamExt, TryStreamExt, stream};

use super::libraries::library_ids;
use crate::abs::records::{Item, MediaKind, User};
use crate::abs::{Id, PARALLEL_REQUESTS};
use crate::error::Result;
use crate::library::index::Indexer;

/// Up to this many items are read one by one. For more, the index says which are books.
const MAX_ITEMS_READ_SINGLY: usize = 20;

/// Returns the items that exist and that `user` may see, expanded and in no order.
pub async fn visible_items(indexer: &Indexer<'_>, user: &User, ids: &[Id]) -> Result<Vec<Item>> {
    let progress = user.progress_index();
    let unknown = ids.iter().filter(|id| progress.get(id).is_none());
    let unknown: HashSet<_> = unknown.map(|id| &**id).collect();
    let mut books = HashSet::new();
    if unknown.len() > MAX_ITEMS_READ_SINGLY {
        books = indexed(indexer, user, &unknown, MediaKind::Books).await?;
    }
    indexer
        .abs
        .visible_items(user, ids, |id| books.contains(&**id))
        .await
}

/// Returns the items that `user` may no longer see. A listening history still has their titles.
pub async fn hidden_items<'a>(
    indexer: &Indexer<'_>,
    user: &User,
    ids: impl IntoIterator<Item = &'a Id>,
) -> Result<HashSet<&'a Id>> {
    if user.sees_everything() {
        return Ok(HashSet::new());
    }
    let mut hidden = HashSet::from_iter(ids);
    if hidden.len() > MAX_ITEMS_READ_SINGLY && !user.is_allowed_no_tag() {
        let ids = hidden.iter().map(|id| &***id).collect();
        let visible = indexed(indexer, user, &ids, MediaKind::Anything).await?;
        hidden.retain(|id| !visible.contains(&***id));
    }
    // Only a request for each tells a hidden item from a deleted one. The rest count as hidden.
    let mut checked = Vec::from_iter(hidden.iter().copied());
    checked.sort();
    checked.truncate(MAX_ITEMS_READ_SINGLY);
    let answers = stream::iter(&checked).map(|id| indexer.abs.is_hidden(id));
    let answers: Vec<_> = answers.buffered(PARALLEL_REQUESTS).try_collect().await?;
    for (id, _) in checked
        .iter()
        .zip(answers)
        .filter(|(_, is_hidden)| !is_hidden)
    {
        hidden.remove(id);
    }
    Ok(hidden)
}

/// Returns the `ids` that are in the index of a library of `media_kind`.
pub async fn indexed<'a>(
    indexer: &Indexer<'_>,
    user: &User,
    ids: &HashSet<&'a str>,
    media_kind: MediaKind,
) -> Result<HashSet<&'a str>> {
    let libraries = library_ids(indexer.abs, None, media_kind).await?;
    let indexes = stream::iter(&libraries).map(|library| indexer.index(user, library));
    let (mut indexes, mut found) = (indexes.buffered(PARALLEL_REQUESTS), HashSet::new());
    while let Some(index) = indexes.try_next().await? {
        found.extend(index.books().filter_map(|book| ids.get(book.id())));
    }
    Ok(found)
}
