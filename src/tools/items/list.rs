use std::rc::Rc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::collapse;
use super::collapse::Collapse;
use super::filter::{Filter, FilterGroup};
use super::selection::{Selection, read_in_sequence};
use super::sort::{SEQUENCE, Sort, TITLE};
use crate::abs::Route;
use crate::abs::records::Item;
use crate::error::Result;
use crate::library::NameMatch;
use crate::tools::args::{PageInfo, Paging, Reference};
use crate::tools::context::Context;
use crate::tools::lookup::MediaKind;
use crate::tools::views::{ByteBudget, Detail, Detailed, ItemSummary, summaries};

#[derive(Deserialize, JsonSchema)]
pub struct ListItems {
    library_id: Option<Reference>,
    #[serde(flatten)]
    paging: Paging,
    /// title (default), author, year, duration, addedAt, size, progress, random; sequence with a series filter.
    sort: Option<String>,
    #[serde(default)]
    descending: bool,
    filter_group: Option<FilterGroup>,
    /// A name or id from get_library_filter_data. For progress: finished, in-progress, not-started, not-finished.
    filter_value: Option<String>,
    /// One entry for each series.
    #[serde(default)]
    collapse_series: bool,
    #[serde(default)]
    detail: Detail,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Items {
    #[serde(flatten)]
    page: PageInfo,
    sort_by: &'static str,
    /// What filter_value was taken for, where that is not just what was typed.
    understood: Option<String>,
    results: Vec<Detailed<ItemSummary>>,
}

pub async fn list_library_items(cx: Rc<Context>, args: ListItems) -> Result<Items> {
    let media_kind = args
        .filter_group
        .map_or(MediaKind::Anything, FilterGroup::media_kind);
    let library = cx
        .library_id(args.library_id.as_ref(), media_kind, NameMatch::Partial)
        .await?;
    let filter = Filter::checked(
        &cx,
        &library,
        args.filter_group,
        args.filter_value.as_deref(),
    )
    .await?;
    let sort = Sort::checked(&cx, args.sort.as_deref(), filter.as_ref()).await?;
    let window = args.paging.window(25);
    // Inside one series, collapsing means something else and gives no total.
    let collapses = args.collapse_series && !filter.as_ref().is_some_and(Filter::is_one_series);
    let selection = match &filter {
        Some(filter) => Selection::needed(&cx, &library, filter).await?,
        None => None,
    };
    let collapses_here = collapses
        && (selection.is_some()
            || collapse::needs_local_collapse(&cx.abs.me().await?, filter.as_ref()));

    let route = |sort: Sort| {
        // The order of a series is worked out here, not by Audiobookshelf.
        let key = if sort == SEQUENCE {
            TITLE.key
        } else {
            sort.key
        };
        let mut route = Route::library(&library, "/items")
            .query("minified", 1)
            .query("sort", key)
            .query("desc", u8::from(args.descending));
        if let Some(filter) = &filter {
            route = filter.apply(route);
        }
        if sort.is_by_progress() || filter.as_ref().is_some_and(Filter::is_by_progress) {
            route = route.fresh();
        }
        route
    };
    let list = async |sort: Sort| {
        if collapses_here {
            let collapse = Collapse {
                window,
                detail: args.detail,
                by_title: sort == TITLE,
                descending: args.descending,
            };
            return collapse
                .read(&cx, &library, route(sort), selection.as_ref())
                .await;
        }
        let series = filter
            .as_ref()
            .and_then(|filter| filter.names.first())
            .filter(|_| sort == SEQUENCE);
        let listing = match (series, &selection) {
            (Some(series), _) => {
                let page = (window, args.descending);
                Some(read_in_sequence(&cx, || route(sort), series, selection.as_ref(), page).await?)
            }
            (None, Some(selection)) => Some(selection.read(&cx, || route(sort), window).await?),
            (None, None) => None,
        };
        if let Some(listing) = listing {
            let budget = ByteBudget::default();
            return Ok(
                listing.map(|item| match args.detail.raw_within(&budget, &item.json) {
                    Some(record) => Detailed::Full(record),
                    None => Detailed::Compact(item.record),
                }),
            );
        }
        let mut route = route(sort);
        if collapses {
            route = route.query("collapseseries", 1);
        }
        args.detail
            .read_listing::<Item>(&cx, window.apply(route))
            .await
    };
    // Only the reply says what the library holds, and so whether sort and filter were obeyed.
    let mut listing = list(sort).await?;
    let is_podcasts = listing.is_podcasts();
    if is_podcasts && media_kind == MediaKind::Books {
        return Err(FilterGroup::not_for_podcasts());
    }
    let fitting_sort = sort.for_library(is_podcasts)?;
    if fitting_sort != sort {
        listing = list(fitting_sort).await?;
    }

    let (items, total) = listing.into_page();
    Ok(Items {
        page: window.info(total),
        sort_by: fitting_sort.key,
        understood: filter
            .as_ref()
            .zip(args.filter_value.as_deref())
            .and_then(|(filter, given)| filter.understood(given)),
        results: summaries(&cx, items).await?,
    })
}
