//! The index, as tools open it.

use std::collections::HashSet;

use futures_util::{StreamExt, TryStreamExt, stream, try_join};

use super::MediaKind;
use crate::abs::records::{Item, User};
use crate::abs::{Id, PARALLEL_REQUESTS, ShowSizes};
use crate::error::{Error, Result};
use crate::library::{Catalog, Indexer};
use crate::tools::args::Reference;
use crate::tools::context::Context;

/// Up to this many items are read one by one. For more, the index says which are books.
const MAX_ITEMS_READ_SINGLY: usize = 20;

impl Context {
    /// Those of the items that exist and that `user` may see, expanded and in no order.
    pub async fn visible_items(&self, user: &User, ids: &[Id]) -> Result<Vec<Item>> {
        let progress = user.progress_index();
        let unknown = ids.iter().filter(|id| progress.get(id).is_none());
        let unknown: HashSet<_> = unknown.map(|id| &**id).collect();
        let mut books = HashSet::new();
        if unknown.len() > MAX_ITEMS_READ_SINGLY {
            books = self.indexed(user, &unknown, MediaKind::Books).await?;
        }
        self.abs
            .visible_items(user, ids, |id| books.contains(&**id))
            .await
    }

    /// Those of the items that `user` may no longer see. A listening history still has their titles.
    pub async fn hidden_items<'a>(
        &self,
        user: &User,
        ids: impl IntoIterator<Item = &'a Id>,
    ) -> Result<HashSet<&'a Id>> {
        if user.sees_everything() {
            return Ok(HashSet::new());
        }
        let mut hidden = HashSet::from_iter(ids);
        if hidden.len() > MAX_ITEMS_READ_SINGLY && !user.is_allowed_no_tag() {
            let ids = hidden.iter().map(|id| &***id).collect();
            let visible = self.indexed(user, &ids, MediaKind::Anything).await?;
            hidden.retain(|id| !visible.contains(&***id));
        }
        // Only a request for each tells a hidden item from a deleted one. The rest count as hidden.
        let mut checked = Vec::from_iter(hidden.iter().copied());
        checked.sort();
        checked.truncate(MAX_ITEMS_READ_SINGLY);
        let answers = stream::iter(&checked).map(|id| self.abs.is_hidden(id));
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

    /// For a library of books, there are no shows.
    pub async fn show_sizes(&self, library: &Id) -> Result<ShowSizes> {
        let podcasts = self.library_ids(None, MediaKind::Podcasts).await?;
        if !podcasts.contains(library) {
            return Ok(ShowSizes::of(&[]));
        }
        Ok(ShowSizes::of(&self.indexer().list(library).await?))
    }

    /// Those of `ids` that are in the index of a library that has this kind of media.
    pub async fn indexed<'a>(
        &self,
        user: &User,
        ids: &HashSet<&'a str>,
        media_kind: MediaKind,
    ) -> Result<HashSet<&'a str>> {
        let mut found = HashSet::new();
        for library in self.library_ids(None, media_kind).await? {
            let index = self.indexer().index(user, &library).await?;
            found.extend(index.books().filter_map(|book| ids.get(book.id())));
        }
        Ok(found)
    }

    pub fn indexer(&self) -> Indexer<'_> {
        Indexer::new(
            &self.abs,
            &self.ports,
            &*self.report_progress,
            &self.indexing,
        )
    }

    /// The index of the library named, or else of all that fit.
    pub async fn catalog(
        &self,
        library: Option<&Reference>,
        media_kind: MediaKind,
    ) -> Result<Catalog> {
        let library = self.optional_library_id(library).await?;
        self.catalog_of(library.as_ref(), media_kind).await
    }

    pub(super) async fn catalog_of(
        &self,
        library: Option<&Id>,
        media_kind: MediaKind,
    ) -> Result<Catalog> {
        let (user, libraries) = try_join!(self.abs.me(), self.library_ids(library, media_kind))?;
        let catalog = self.indexer().catalog(user, &libraries).await?;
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
}
