//! The lists that Audiobookshelf cannot filter or sort rightly. It still gives the records, and the
//! index says which of them belong.

use std::collections::HashSet;

use super::filter::Filter;
use crate::abs::lenient::Sourced;
use crate::abs::records::{Item, Listing, Progress, User};
use crate::abs::{Id, Route};
use crate::error::Result;
use crate::library::{Book, KnownNames, place_in_series};
use crate::tools::args::Window;
use crate::tools::context::Context;

const ITEMS_PER_REQUEST: usize = 500;

/// The ids of the items that pass a filter.
pub struct Selection(HashSet<Id>);

impl Selection {
    /// `None` where Audiobookshelf's own answer is right. It takes only one value of a filter, and
    /// lists a begun ebook as not started.
    pub async fn needed(cx: &Context, library: &Id, filter: &Filter) -> Result<Option<Self>> {
        if filter.names.len() <= 1 && !filter.is_not_started() {
            return Ok(None);
        }
        let user = cx.abs.me().await?;
        if filter.is_not_started() && !has_begun_an_ebook(&user) {
            return Ok(None);
        }
        let index = cx.indexer().index(&user, library).await?;
        let progress = user.progress_index();
        let names: HashSet<_> = filter.names.iter().map(String::as_str).collect();
        let passes = |book: &Book| match filter.group.facet() {
            Some(facet) => book.credited(facet).any(|name| names.contains(name)),
            None => progress
                .get(book.id())
                .is_none_or(|record| !record.is_finished && !record.is_in_progress()),
        };
        Ok(Some(Self(
            index.books().filter(passes).map(Book::owned_id).collect(),
        )))
    }

    pub fn contains(&self, item: &Item) -> bool {
        self.0.contains(&item.id)
    }

    /// Reads the list at `route` until it has the selected items of `window`.
    pub async fn read(
        &self,
        cx: &Context,
        route: impl Fn() -> Route,
        window: Window,
    ) -> Result<Listing<Sourced<Item>>> {
        // In a random order, an item can be on two pages.
        let mut unseen = self.0.clone();
        let (mut to_skip, mut found) = (window.start(), Vec::new());
        let mut page = Window {
            page: 0,
            limit: ITEMS_PER_REQUEST,
        };
        loop {
            let request = page.apply(route()).with_all_members();
            let mut listing: Listing<Sourced<Item>> = cx.abs.read(request).await?;
            let items = listing.results.take().unwrap_or_default();
            let is_last =
                items.is_empty() || listing.total.is_none_or(|total| total <= page.end() as u64);
            for item in items.into_iter().filter(|item| unseen.remove(&item.id)) {
                match to_skip.checked_sub(1) {
                    Some(left) => to_skip = left,
                    None => found.push(item),
                }
            }
            if is_last || unseen.is_empty() || found.len() >= window.limit {
                found.truncate(window.limit);
                listing.results = Some(found);
                listing.total = Some(self.0.len() as u64);
                return Ok(listing);
            }
            page.page += 1;
        }
    }
}

/// A page of the series at `route`. Audiobookshelf sorts a sequence such as `IV` or `Special 1` as
/// 0, so the whole series is read and sorted here.
pub async fn read_in_sequence(
    cx: &Context,
    route: impl Fn() -> Route,
    series: &str,
    selection: Option<&Selection>,
    (window, descending): (Window, bool),
) -> Result<Listing<Sourced<Item>>> {
    let mut listing = match selection {
        Some(selection) => {
            selection
                .read(
                    cx,
                    route,
                    Window {
                        page: 0,
                        limit: selection.0.len(),
                    },
                )
                .await?
        }
        None => cx.abs.read(route().with_all_members()).await?,
    };
    let items = listing.results.get_or_insert_default();
    let names = KnownNames::for_items(&cx.abs, items.iter().map(|item| &item.record)).await?;
    items.sort_by_cached_key(|item| place_in_series(item, series, &names));
    if descending {
        items.reverse();
    }
    items.truncate(window.end());
    items.drain(..window.start().min(items.len()));
    Ok(listing)
}

fn has_begun_an_ebook(user: &User) -> bool {
    let is_only_read = |record: &Progress| record.is_in_progress() && record.current_time <= 0.0;
    user.media_progress.iter().any(is_only_read)
}
