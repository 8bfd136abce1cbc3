//! The indexes of the libraries that a call reads.

use std::borrow::Borrow;
use std::collections::HashSet;
use std::time::Duration;

use futures_util::{StreamExt, TryStreamExt, stream};
use jiff::Timestamp;

use super::book::Book;
use super::build::{Builder, MAX_ITEMS_REVALIDATED};
use super::cache::Cache;
use super::indexer::Indexer;
use super::item_index::Index;
use super::manifest::{Manifest, words_of};
use crate::abs::lenient::Lenient;
use crate::abs::records::{Item, User};
use crate::abs::{Client, Id, PARALLEL_REQUESTS};
use crate::error::{Code, Error, Result};

/// A Worker may have six requests in flight.
const PARALLEL_LIBRARIES: usize = 6;

/// The indexes of some libraries, with the user as just read: progress is never cached.
pub struct Catalog {
    pub user: User,
    pub indexes: Vec<Index>,
    pub(super) cache: Cache,
}

impl Indexer<'_> {
    pub async fn index(&self, user: &User, library: &Id) -> Result<Index> {
        self.index_in(&Cache::of(self.abs, self.ports, user), user, library)
            .await
    }

    pub async fn catalog(&self, user: User, libraries: &[Id]) -> Result<Catalog> {
        let cache = Cache::of(self.abs, self.ports, &user);
        let mut indexes = Vec::new();
        let each = stream::iter(libraries).map(|library| self.index_in(&cache, &user, library));
        let mut each = each.buffered(PARALLEL_LIBRARIES);
        while let Some(index) = each.try_next().await? {
            indexes.push(index);
        }
        drop(each);
        Ok(Catalog {
            user,
            indexes,
            cache,
        })
    }

    async fn index_in(&self, cache: &Cache, user: &User, library: &Id) -> Result<Index> {
        if user.is_allowed_no_tag() {
            let message = "This user is limited to selected tags, and none is selected. An \
                Audiobookshelf administrator selects them under Settings → Users.";
            return Err(Error::new(Code::Forbidden, message));
        }
        let builder = Builder {
            indexer: self,
            cache,
            library,
            user,
        };
        builder.index().await
    }
}

impl Catalog {
    pub fn books(&self) -> impl Iterator<Item = Book<'_>> {
        self.indexes.iter().flat_map(Index::books)
    }

    pub fn index_of(&self, library: &Id) -> Option<&Index> {
        self.indexes.iter().find(|index| index.library == *library)
    }

    pub fn indexed_at(&self) -> Option<Timestamp> {
        self.indexes.iter().map(|index| index.indexed_at).min()
    }

    /// Returns the books whose words, those of the description included, pass `test`.
    pub async fn books_whose_words(&self, test: impl Fn(&str) -> bool) -> Result<Vec<Book<'_>>> {
        let mut found = Vec::new();
        for index in &self.indexes {
            let load =
                async |name: &String| self.cache.get(&words_of(name), 1, index.keep_words).await;
            let mut texts = stream::iter(&index.page_names)
                .map(load)
                .buffered(PARALLEL_REQUESTS);
            let mut lost = Vec::new();
            for (page, name) in index.pages.iter().zip(&index.page_names) {
                let Some(Some(text)) = texts.next().await else {
                    lost.push(name);
                    continue;
                };
                let books = index.books_on(page).zip(text.table.rows());
                found.extend(
                    books
                        .filter(|(_, row)| test(row.text(0)))
                        .map(|(book, _)| book),
                );
            }
            if !lost.is_empty() {
                let mark =
                    |known: &mut Manifest| lost.iter().for_each(|name| known.mark_lost(name));
                self.change_manifest(&index.library, mark).await;
                return Err(outdated("Part of the stored index is gone"));
            }
        }
        Ok(found)
    }

    /// Reads the items as they are now, expanded, skipping hidden and deleted ones.
    pub async fn live_items<T: Lenient + Borrow<Item>>(
        &self,
        abs: &Client,
        items: impl IntoIterator<Item = Book<'_>>,
    ) -> Result<Vec<T>> {
        let items = Vec::from_iter(items);
        let ids = Vec::from_iter(items.iter().map(|item| item.owned_id()));
        let books = items.iter().filter(|item| !item.is_podcast());
        let books: HashSet<_> = books.map(|book| book.id()).collect();
        abs.visible_items(&self.user, &ids, |id| books.contains(&**id))
            .await
    }

    /// Looks up the books about to be shown to a restricted user, where their library is too large
    /// for its pages to have been checked.
    pub async fn check_visible(
        &self,
        abs: &Client,
        shown: impl IntoIterator<Item = Book<'_>>,
    ) -> Result<()> {
        if !self.user.is_restricted() {
            return Ok(());
        }
        let is_large = |index: &&Index| index.books().nth(MAX_ITEMS_REVALIDATED).is_some();
        let large = self.indexes.iter().filter(is_large);
        let large = Vec::from_iter(large.map(|index| &index.library));
        let shown = shown.into_iter();
        let shown = Vec::from_iter(shown.filter(|book| large.contains(&book.library)));
        let live: Vec<Item> = self.live_items(abs, shown.iter().copied()).await?;
        let live: HashSet<_> = live.iter().map(|item| &*item.id).collect();
        let Some(hidden) = shown.iter().find(|book| !live.contains(book.id())) else {
            return Ok(());
        };
        self.expire(hidden.library).await;
        Err(outdated("The library has just changed"))
    }

    /// Expires an index that has turned out to be wrong, so that its next use checks every page.
    pub async fn expire(&self, library: &Id) {
        let expire = |manifest: &mut Manifest| manifest.expire_from(0);
        self.change_manifest(library, expire).await;
    }

    /// Replaces an index that has turned out to be wrong with a checked one.
    pub async fn check_now(&mut self, indexer: &Indexer<'_>, library: &Id) -> Result<()> {
        self.expire(library).await;
        let mut indexes = self.indexes.iter_mut();
        if let Some(index) = indexes.find(|index| index.library == *library) {
            *index = indexer.index_in(&self.cache, &self.user, library).await?;
        }
        Ok(())
    }

    async fn change_manifest(&self, library: &Id, change: impl Fn(&mut Manifest)) {
        let mut manifest = Manifest::load(&self.cache, library, |_| false).await;
        change(&mut manifest);
        manifest.save(&self.cache, library).await;
    }
}

fn outdated(cause: &str) -> Error {
    let message = format!("{cause}, and must be indexed again. Repeat this call.");
    Error::new(Code::IndexIncomplete, message).retry_after(Duration::ZERO)
}
