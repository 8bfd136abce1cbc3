//! A page of a library's items, filtered and sorted by Audiobookshelf wherever it can do that.

use futures_util::try_join;
use serde_json::value::RawValue;

use super::collapse::collapse_series;
use super::filter::Filter;
use super::selection::Selection;
use crate::abs::api::item_query::{FilterGroup, ItemQuery, SEQUENCE, Sort, TITLE};
use crate::abs::lenient::Sourced;
use crate::abs::records::{Item, Listing, MediaKind};
use crate::abs::{Client, Id, Page};
use crate::error::Result;
use crate::library::credits::KnownNames;
use crate::library::index::Indexer;
use crate::library::normalize::words;
use crate::library::reading_order::place_in_series;

pub struct ListRequest<'a> {
    pub library: &'a Id,
    pub filter: Option<&'a Filter>,
    pub sort: Sort,
    pub descending: bool,
    pub collapse_series: bool,
    pub page: Page,
    /// Keeping each record's JSON costs time and memory, so only `detail=full` asks for it.
    pub needs_json: bool,
}

pub struct ItemPage {
    /// Each item, with its JSON if that was asked for.
    pub items: Vec<(Item, Option<Box<RawValue>>)>,
    pub total: usize,
    /// The order, under the key that this kind of library has for it.
    pub sort: Sort,
    /// True if series were collapsed here, so that the JSON lacks `collapsedSeries`.
    pub is_collapsed_locally: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Collapse {
    Off,
    OnServer,
    Locally,
}

impl ListRequest<'_> {
    pub async fn run(&self, indexer: &Indexer<'_>) -> Result<ItemPage> {
        let abs = indexer.abs;
        let selection = match self.filter {
            Some(filter) => Selection::if_needed(indexer, self.library, filter).await?,
            None => None,
        };
        let filter = self.filter.map(|filter| &filter.first);
        let mut query = ItemQuery {
            library: self.library,
            filter: self.filter.and_then(Filter::for_server),
            sort: self.sort,
            descending: self.descending,
        };
        // Inside one series, Audiobookshelf collapses subseries instead and gives no total.
        let collapse = if !self.collapse_series || filter.is_some_and(|one| one.is_one_series()) {
            Collapse::Off
        } else if selection.is_some() || query.needs_local_collapse(&abs.me().await?) {
            Collapse::Locally
        } else {
            Collapse::OnServer
        };

        // Only the reply says what the library holds, and so whether sort and filter were obeyed.
        let listing = loop {
            let listing = self.read(abs, &query, selection.as_ref(), collapse).await?;
            let is_podcasts = listing.is_podcasts();
            if is_podcasts && filter.is_some_and(|one| one.group.media_kind() == MediaKind::Books) {
                return Err(FilterGroup::not_for_podcasts());
            }
            let sort = self.sort.for_library(is_podcasts)?;
            if sort == query.sort || query.sort != self.sort {
                break listing;
            }
            query.sort = sort;
        };
        let (items, total) = listing.into_page();
        Ok(ItemPage {
            items,
            total,
            sort: query.sort,
            is_collapsed_locally: collapse == Collapse::Locally,
        })
    }

    async fn read(
        &self,
        abs: &Client,
        query: &ItemQuery<'_>,
        selection: Option<&Selection>,
        collapse: Collapse,
    ) -> Result<Listing<(Item, Option<Box<RawValue>>)>> {
        let series = self.filter.and_then(|filter| filter.names.first());
        let on_server = collapse == Collapse::OnServer;
        let listing = if collapse == Collapse::Locally {
            self.read_collapsed(abs, query, selection).await?
        } else if let Some(series) = series.filter(|_| query.sort == SEQUENCE) {
            self.read_in_sequence(abs, query, selection, series).await?
        } else if let Some(selection) = selection {
            selection.read(abs, query, Some(self.page)).await?
        } else if self.needs_json {
            abs.list_items(query, self.page, on_server).await?
        } else {
            let listing = abs.list_items(query, self.page, on_server).await?;
            return Ok(listing.map(|item| (item, None)));
        };
        Ok(listing.map(|item| (item.record, self.needs_json.then_some(item.json))))
    }

    /// Reads the whole list, collapses its series, and keeps the page.
    async fn read_collapsed(
        &self,
        abs: &Client,
        query: &ItemQuery<'_>,
        selection: Option<&Selection>,
    ) -> Result<Listing<Sourced<Item>>> {
        let all = abs.list_many_items(query, None);
        let (mut listing, data) = try_join!(all, abs.filter_data(self.library))?;
        let items = listing.results.get_or_insert_default();
        items.retain(|item| selection.is_none_or(|selection| selection.contains(item)));
        collapse_series(items, &data);
        // Among titles, a series sorts by its own name.
        if query.sort == TITLE {
            items.sort_by_cached_key(|item| {
                let series = item.collapsed_series.as_ref();
                words(series.map_or(item.title(), |series| &series.name))
            });
            if self.descending {
                items.reverse();
            }
        }
        listing.total = Some(items.len() as u64);
        self.page.retain(items);
        Ok(listing)
    }

    /// Reads a whole series, puts it in reading order, and keeps the page.
    async fn read_in_sequence(
        &self,
        abs: &Client,
        query: &ItemQuery<'_>,
        selection: Option<&Selection>,
        series: &str,
    ) -> Result<Listing<Sourced<Item>>> {
        let mut listing = match selection {
            Some(selection) => selection.read(abs, query, None).await?,
            None => abs.list_many_items(query, None).await?,
        };
        let items = listing.results.get_or_insert_default();
        let names = KnownNames::for_items(abs, items.iter().map(|item| &item.record)).await?;
        items.sort_by_cached_key(|item| place_in_series(item, series, &names));
        if self.descending {
            items.reverse();
        }
        self.page.retain(items);
        Ok(listing)
    }
}
