//! Applies the filters that Audiobookshelf cannot. It still gives the records in order, and the index
//! says which of them belong.

use std::collections::HashSet;

use super::filter::Filter;
use crate::abs::api::item_query::{ItemQuery, is_not_started_filter_wrong};
use crate::abs::lenient::Sourced;
use crate::abs::records::{Item, Listing};
use crate::abs::{Client, Id, Page};
use crate::error::Result;
use crate::library::index::{Book, Indexer};
use crate::library::lookup::facets::facet_of;

const ITEMS_PER_REQUEST: usize = 500;

/// The ids of the items that pass a filter.
pub(super) struct Selection(HashSet<Id>);

impl Selection {
    /// Returns `None` where Audiobookshelf's own answer is right.
    pub(super) async fn if_needed(
        indexer: &Indexer<'_>,
        library: &Id,
        filter: &Filter,
    ) -> Result<Option<Self>> {
        if filter.for_server().is_some() && !filter.first.is_not_started() {
            return Ok(None);
        }
        let user = indexer.abs.me().await?;
        if filter.first.is_not_started() && !is_not_started_filter_wrong(&user) {
            return Ok(None);
        }
        let index = indexer.index(&user, library).await?;
        let progress = user.progress_index();
        let names: HashSet<_> = filter.names.iter().map(String::as_str).collect();
        let passes = |book: &Book| match facet_of(filter.first.group) {
            Some(facet) => book.credited(facet).any(|name| names.contains(name)),
            None => progress
                .get(book.id())
                .is_none_or(|record| !record.is_finished && !record.is_in_progress()),
        };
        Ok(Some(Self(
            index.books().filter(passes).map(Book::owned_id).collect(),
        )))
    }

    pub(super) fn contains(&self, item: &Item) -> bool {
        self.0.contains(&item.id)
    }

    /// Reads the list until it has the `wanted` page of the selected items, or else all of them.
    pub(super) async fn read(
        &self,
        abs: &Client,
        query: &ItemQuery<'_>,
        wanted: Option<Page>,
    ) -> Result<Listing<Sourced<Item>>> {
        let wanted = wanted.unwrap_or(Page {
            page: 0,
            limit: self.0.len(),
        });
        // In a random order, an item can be on two pages.
        let mut unseen = self.0.clone();
        let (mut to_skip, mut found) = (wanted.start(), Vec::new());
        let mut page = Page {
            page: 0,
            limit: ITEMS_PER_REQUEST,
        };
        loop {
            let mut listing = abs.list_many_items(query, Some(page)).await?;
            let items = listing.results.take().unwrap_or_default();
            let is_last =
                items.is_empty() || listing.total.is_none_or(|total| total <= page.end() as u64);
            for item in items.into_iter().filter(|item| unseen.remove(&item.id)) {
                match to_skip.checked_sub(1) {
                    Some(left) => to_skip = left,
                    None => found.push(item),
                }
            }
            if is_last || unseen.is_empty() || found.len() >= wanted.limit {
                found.truncate(wanted.limit);
                listing.results = Some(found);
                listing.total = Some(self.0.len() as u64);
                return Ok(listing);
            }
            page.page += 1;
        }
    }
}
