//! One entry for each series, in the lists where Audiobookshelf cannot give that.

use std::collections::{BTreeMap, HashSet};

use futures_util::try_join;
use serde_json::json;

use super::filter::{Filter, FilterGroup};
use super::selection::Selection;
use crate::abs::lenient::Sourced;
use crate::abs::records::{FilterData, Item, Listing, Named, User};
use crate::abs::{Id, Route};
use crate::error::Result;
use crate::library::{KnownNames, reading_place, words};
use crate::tools::args::Window;
use crate::tools::context::Context;
use crate::tools::views::{Detail, Detailed, raw, raw_with};

/// The query with which Audiobookshelf collapses lacks the values of a list filter and of the
/// user's tags, and so collapses nothing. Beside two other filters it ignores restrictions, and a
/// hidden book then takes its whole series away. Beside a decade it makes 2.26.0 exit.
pub fn needs_local_collapse(user: &User, filter: Option<&Filter>) -> bool {
    use FilterGroup::*;
    match filter.map(|filter| filter.group) {
        Some(Genres | Tags | Narrators | PublishedDecades) => true,
        Some(Progress | Missing) => user.is_restricted(),
        _ => !user.may("accessAllTags"),
    }
}

pub struct Collapse {
    pub window: Window,
    pub detail: Detail,
    pub by_title: bool,
    pub descending: bool,
}

impl Collapse {
    /// Reads the whole list at `route`, and gives the page that Audiobookshelf should have given.
    pub async fn read(
        self,
        cx: &Context,
        library: &Id,
        route: Route,
        selection: Option<&Selection>,
    ) -> Result<Listing<Detailed<Item>>> {
        let all = cx
            .abs
            .read::<Listing<Sourced<Item>>>(route.with_all_members());
        let (mut listing, data) = try_join!(all, cx.abs.filter_data(library))?;
        let items = listing.results.get_or_insert_default();
        items.retain(|item| selection.is_none_or(|selection| selection.contains(item)));
        collapse(items, &data);
        // In the order of titles, a series goes by its own name.
        if self.by_title {
            items.sort_by_cached_key(|item| {
                let series = item.collapsed_series.as_ref();
                words(series.map_or(item.title(), |series| &series.name))
            });
            if self.descending {
                items.reverse();
            }
        }
        listing.total = Some(items.len() as u64);
        items.truncate(self.window.end());
        items.drain(..self.window.start().min(items.len()));
        Ok(listing.map(|item| match self.detail {
            Detail::Compact => Detailed::Compact(item.record),
            Detail::Full => {
                let series = item.collapsed_series.as_ref().map(|series| {
                    json!({"collapsedSeries": {
                        "id": series.id, "name": series.name, "sequence": series.sequence, "numBooks": series.count,
                    }})
                });
                Detailed::Full(raw_with(raw(&item.json), series))
            }
        }))
    }
}

/// Each series is left with its first book that does not already stand for another.
fn collapse(items: &mut Vec<Sourced<Item>>, data: &FilterData) {
    let mut names = KnownNames::default();
    names.learn(data);
    let mut series = BTreeMap::<_, Vec<_>>::new();
    let mut in_a_series = HashSet::new();
    for (at, item) in items.iter().enumerate() {
        for place in names.credits(&item.media.metadata).series {
            let books = series.entry(place.name).or_default();
            books.push((place.sequence, at));
            in_a_series.insert(item.id.clone());
        }
    }
    let ids = data.series.iter().map(|series| (&series.name, &series.id));
    let ids = BTreeMap::from_iter(ids);
    for (name, mut books) in series {
        books.sort_by_cached_key(|(sequence, _)| reading_place(sequence.as_deref()));
        let count = Some(books.len() as u64);
        let mut books = books.into_iter();
        if let Some((sequence, at)) = books.find(|(_, at)| items[*at].collapsed_series.is_none()) {
            items[at].record.collapsed_series = Some(Named {
                id: ids.get(&name).and_then(|id| (*id).clone()),
                name,
                sequence,
                count,
                time: None,
            });
        }
    }
    items.retain(|item| item.collapsed_series.is_some() || !in_a_series.contains(&item.id));
}
