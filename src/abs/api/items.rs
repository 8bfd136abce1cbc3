//! Library items: one, many by id, and lists.
//!
//! `POST /api/items/batch/get` and `GET /api/me/items-in-progress` join a podcast's list of files
//! to each of its episodes. A show of 3,000 episodes makes Audiobookshelf run out of memory there.
//! So the first route gets only ids that are known to be books, and the second is never used.

use std::borrow::Borrow;
use std::collections::HashSet;

use futures_util::{StreamExt, TryStreamExt, stream};
use serde_json::json;

use super::item_query::ItemQuery;
use super::{PARALLEL_BATCHES, PARALLEL_REQUESTS, unless_hidden_or_gone};
use crate::abs::client::Client;
use crate::abs::id::Id;
use crate::abs::lenient::{Lenient, Sourced};
use crate::abs::page::Page;
use crate::abs::page_fingerprint::PageFingerprint;
use crate::abs::records::{Item, Listing, User};
use crate::abs::route::Route;
use crate::error::{Code, Result};

/// Audiobookshelf answers nobody else while it writes a reply, and a book can have hundreds of files.
const BOOKS_PER_BATCH: usize = 25;

impl Client {
    /// Reads an expanded item. For a podcast, its `user_media_progress` is that of an arbitrary episode.
    pub async fn item(&self, id: &Id) -> Result<Item> {
        self.read(expanded_item(id)).await
    }

    pub async fn sourced_item(&self, id: &Id) -> Result<Sourced<Item>> {
        self.read(expanded_item(id)).await
    }

    /// Reads the items that exist and that `user` may see, expanded and in no order. Books are
    /// read many at a time, so `is_book` must be true only of an id that is certain to be one.
    /// Any other id costs a request, unless the user's progress shows that it is a book.
    pub async fn visible_items<T: Lenient + Borrow<Item>>(
        &self,
        user: &User,
        ids: &[Id],
        is_book: impl Fn(&Id) -> bool,
    ) -> Result<Vec<T>> {
        let started = user.media_progress.iter();
        let started = started.filter(|record| record.episode_id.is_none());
        let started: HashSet<_> = started.map(|record| &record.library_item_id).collect();
        let mut ids = Vec::from_iter(ids);
        ids.sort();
        ids.dedup();
        let (books, others): (Vec<_>, Vec<_>) = ids
            .into_iter()
            .partition(|id| started.contains(id) || is_book(id));

        let batches = stream::iter(books.chunks(BOOKS_PER_BATCH)).map(|ids| self.books(ids));
        let mut items: Vec<T> = batches.buffered(PARALLEL_BATCHES).try_concat().await?;
        let others = stream::iter(others).map(|id| self.read(expanded_item(id)));
        let mut others = others.buffered(PARALLEL_REQUESTS);
        while let Some(item) = others.next().await {
            items.extend(unless_hidden_or_gone(item)?);
        }
        // Older servers do not check access.
        items.retain(|item| user.can_see(item.borrow()));
        Ok(items)
    }

    /// Reads expanded books in one request, skipping hidden and deleted ones. No id may be a podcast's.
    pub async fn books<T: Lenient>(&self, ids: &[&Id]) -> Result<Vec<T>> {
        let mut items = Vec::new();
        let mut pending = vec![ids];
        while let Some(ids) = pending.pop() {
            let route = Route::post("/api/items/batch/get", json!({ "libraryItemIds": ids }));
            match self.read::<Listing<T>>(route.with_all_members()).await {
                Ok(listing) => items.extend(listing.into_entries()),
                // One hidden item makes the whole batch a 403.
                Err(error)
                    if ids.len() > 1 && matches!(error.code, Code::Forbidden | Code::TooLarge) =>
                {
                    pending.extend(ids.chunks(ids.len().div_ceil(2)));
                }
                Err(error) if error.code == Code::Forbidden => {}
                Err(error) => return Err(error),
            }
        }
        Ok(items)
    }

    /// Returns true if the item exists but the user may not see it.
    pub async fn is_hidden(&self, id: &Id) -> Result<bool> {
        match self.item(id).await {
            Err(error) if error.code == Code::Forbidden => Ok(true),
            outcome => unless_hidden_or_gone(outcome).map(|_| false),
        }
    }

    /// Reads a short page of the items that match `query`. Check
    /// [`ItemQuery::needs_local_collapse`] before setting `collapse_series`.
    pub async fn list_items<T: Lenient>(
        &self,
        query: &ItemQuery<'_>,
        page: Page,
        collapse_series: bool,
    ) -> Result<Listing<T>> {
        let mut route = query.route();
        if collapse_series {
            route = route.query("collapseseries", 1);
        }
        self.read(route.page(page)).await
    }

    /// Reads all the items that match `query`, or a long page of them.
    pub async fn list_many_items(
        &self,
        query: &ItemQuery<'_>,
        page: Option<Page>,
    ) -> Result<Listing<Sourced<Item>>> {
        let mut route = query.route();
        if let Some(page) = page {
            route = route.page(page);
        }
        self.read(route.with_all_members()).await
    }

    /// Reads a list of one item for its total. The counts in filter data stay at 0 after a scan.
    pub async fn count_items(&self, library: &Id) -> Result<Listing<Item>> {
        self.read(Route::library(library, "/items").query("limit", 1))
            .await
    }

    /// Reads a long page of items, oldest first, so that a new item moves no other.
    pub async fn oldest_items<T: Lenient>(&self, library: &Id, page: Page) -> Result<Listing<T>> {
        let route = items_by_age(library, page).with_all_members();
        self.read_revalidated(route, None).await
    }

    /// Works like [`Self::oldest_items`], unless the page still has the `known` items. `total` is
    /// the number of items that the library has now.
    pub async fn oldest_items_if_changed<T: Lenient>(
        &self,
        library: &Id,
        page: Page,
        known: Option<&PageFingerprint>,
        total: usize,
    ) -> Result<Option<(Listing<T>, PageFingerprint)>> {
        let mut route = items_by_age(library, page).with_all_members();
        let known = known.map(|known| known.condition(total));
        let Some(changed) = self.reply_if_changed(&mut route, known.as_deref()).await? else {
            return Ok(None);
        };
        let listing = self.record_of(&route, &changed.record)?;
        let body = changed.record.body.unwrap_or_default();
        Ok(Some((
            listing,
            PageFingerprint::new(changed.fingerprint, &body),
        )))
    }

    /// Works like [`Self::oldest_items_if_changed`], without parsing a page that has changed.
    pub async fn has_page_changed(
        &self,
        library: &Id,
        page: Page,
        known: &PageFingerprint,
        total: usize,
    ) -> Result<bool> {
        let mut route = items_by_age(library, page).with_all_members();
        let known = known.condition(total);
        Ok(self
            .reply_if_changed(&mut route, Some(&known))
            .await?
            .is_some())
    }

    /// Reads the item at `position` among [`Self::oldest_items`].
    pub async fn nth_oldest_item(&self, library: &Id, position: usize) -> Result<Option<Item>> {
        let page = Page {
            page: position,
            limit: 1,
        };
        let listing: Listing<Item> = self.read(items_by_age(library, page)).await?;
        Ok(listing.into_entries().pop())
    }

    /// Reads a list of only the newest item, with the library's total.
    pub async fn newest_item(&self, library: &Id) -> Result<Listing<Item>> {
        let page = Page { page: 0, limit: 1 };
        self.read(items_by_age(library, page).query("desc", 1))
            .await
    }

    /// Reads a page of items, newest first, bypassing Audiobookshelf's cache.
    pub async fn newest_items(&self, library: &Id, page: Page) -> Result<Vec<Item>> {
        let route = items_by_age(library, page).query("desc", 1).fresh();
        self.read(route).await.map(Listing::into_entries)
    }
}

fn items_by_age(library: &Id, page: Page) -> Route {
    Route::library(library, "/items")
        .query("sort", "addedAt")
        .page(page)
}

fn expanded_item(id: &Id) -> Route {
    let route = Route::get(format!("/api/items/{id}")).about("library item", id);
    let route = route.query("expanded", 1).query("include", "progress");
    route.with_all_members()
}
