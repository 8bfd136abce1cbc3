//! A page of a library's items.

use std::rc::Rc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use serde_json::value::RawValue;
use serde_with::skip_serializing_none;

use crate::abs::Id;
use crate::abs::api::item_query::{FilterGroup, NO_SERIES, Sort};
use crate::abs::records::{Item, MediaKind};
use crate::error::{Error, Result};
use crate::library::browse::filter::Filter;
use crate::library::browse::items::ListRequest;
use crate::library::{NameMatch, fold};
use crate::tools::args::{PageInfo, Paging, Reference, choose};
use crate::tools::context::Context;
use crate::tools::presets::Preset;
use crate::tools::tool::Tool;
use crate::tools::views::{ByteBudget, Detail, Detailed, ItemSummary, raw, raw_with, summaries};

pub(super) fn tools() -> Vec<Tool> {
    vec![
        Tool::named(
            "list_library_items",
            "Browse a library",
            "A page of a library's books or podcasts, 25 by default, with at most one filter. \
             For books, prefer find_books.",
        )
        .reads(list_library_items)
        .with_view()
        .paged(&["results"])
        .in_presets(&[Preset::Essential, Preset::Classic]),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct ListItems {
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
struct Items {
    #[serde(flatten)]
    page: PageInfo,
    sort_by: &'static str,
    /// What filter_value was taken for, where that is not just what was typed.
    understood: Option<String>,
    results: Vec<Detailed<ItemSummary>>,
}

async fn list_library_items(cx: Rc<Context>, args: ListItems) -> Result<Items> {
    let media_kind = args
        .filter_group
        .map_or(MediaKind::Anything, FilterGroup::media_kind);
    let library = cx
        .library_id(args.library_id.as_ref(), media_kind, NameMatch::Partial)
        .await?;
    let given = args.filter_value.as_deref();
    let filter = match (args.filter_group, given) {
        (Some(group), _) => Some(checked_filter(&cx, &library, group, given).await?),
        (None, Some(_)) => return Err(Error::invalid("filter_value needs a filter_group.")),
        (None, None) => None,
    };
    let filter = filter.as_ref();
    let sort = Sort::checked(&cx.abs, args.sort.as_deref(), filter.map(|one| &one.first)).await?;
    let request = ListRequest {
        library: &library,
        filter,
        sort,
        descending: args.descending,
        collapse_series: args.collapse_series,
        page: args.paging.page(25),
        needs_json: args.detail == Detail::Full,
    };
    let found = request.run(&cx.indexer()).await?;

    let budget = ByteBudget::default();
    let show = |(item, json): (Item, Option<Box<RawValue>>)| {
        let Some(json) = json else {
            return Detailed::Compact(item);
        };
        let series = item.collapsed_series.filter(|_| found.is_collapsed_locally);
        let series = series.map(|series| {
            json!({"collapsedSeries": {
                "id": series.id, "name": series.name, "sequence": series.sequence, "numBooks": series.count,
            }})
        });
        Detailed::Full(
            budget
                .grant(|| raw_with(raw(&json), series))
                .unwrap_or_default(),
        )
    };
    Ok(Items {
        page: request.page.info(found.total),
        sort_by: found.sort.key,
        understood: filter
            .zip(given)
            .and_then(|(filter, given)| filter.understood(given)),
        results: summaries(&cx, found.items.into_iter().map(show).collect()).await?,
    })
}

async fn checked_filter(
    cx: &Context,
    library: &Id,
    group: FilterGroup,
    given: Option<&str>,
) -> Result<Filter> {
    let value = match (given, group.fixed_values()) {
        (None, _) if group.takes_no_value() => None,
        (Some(_), _) if group.takes_no_value() => {
            return Err(Error::invalid(format!(
                "filter_group={group} takes no filter_value."
            )));
        }
        (None, fixed) => {
            let valid = fixed.map_or("one from get_library_filter_data".into(), |values| {
                values.join(", ")
            });
            return Err(Error::invalid(format!(
                "filter_group={group} needs a filter_value: {valid}."
            )));
        }
        (Some(given), Some(values)) => Some(choose("filter_value", given, values)?),
        (Some(given), None) if group == FilterGroup::Series && fold(given) == fold(NO_SERIES) => {
            Some(NO_SERIES)
        }
        (Some(given), None) => return Filter::by_name(&cx.indexer(), library, group, given).await,
    };
    Ok(Filter::fixed(group, value))
}
