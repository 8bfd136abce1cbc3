//! Series and their books.

use std::rc::Rc;

use futures_util::try_join;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::abs::Id;
use crate::abs::api::series::SERIES_SORTS;
use crate::abs::records::MediaKind;
use crate::error::Result;
use crate::library::browse::series::JoinedSeries;
use crate::library::lookup::facets::series_ids;
use crate::library::lookup::libraries::names_if_several;
use crate::library::{NameMatch, whole_series};
use crate::tools::args::{PageInfo, Paging, Reference};
use crate::tools::context::Context;
use crate::tools::presets::Preset;
use crate::tools::tool::{Access, Tool};
use crate::tools::views::{
    Detail, Detailed, Iso, ItemSummary, ProgressSummary, SeriesSummary, description,
};

pub(super) fn tools() -> Vec<Tool> {
    vec![
        Tool::named(
            "list_series",
            "List series",
            "A library's series, 25 by default, with number of books and length.",
        )
        .reads(list_series)
        .paged(&["results"])
        .in_presets(&[Preset::Classic]),
        Tool::named(
            "get_series",
            "Get a series",
            "One series with its books in order, and the user's progress in each.",
        )
        .reads(get_series)
        .with_view()
        .paged(&["books"])
        .in_presets(&[Preset::Classic]),
        Tool::named(
            "hide_series",
            "Hide a series",
            "Stops suggesting a series. hidden=false brings it back.",
        )
        .writes(Access::Overwrite, hide_series),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct ListSeries {
    library_id: Option<Reference>,
    #[serde(flatten)]
    paging: Paging,
    #[schemars(extend("enum" = SERIES_SORTS))]
    sort: Option<String>,
    #[serde(default)]
    descending: bool,
    #[serde(default)]
    detail: Detail,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct SeriesList {
    #[serde(flatten)]
    page: PageInfo,
    results: Vec<Detailed<SeriesSummary>>,
}

async fn list_series(cx: Rc<Context>, args: ListSeries) -> Result<SeriesList> {
    let library = cx
        .library_id(
            args.library_id.as_ref(),
            MediaKind::Books,
            NameMatch::Partial,
        )
        .await?;
    let requested = args.paging.page(25);
    let sort = args.sort.as_deref().unwrap_or("name");
    let (series, total) = cx
        .abs
        .list_series(&library, requested, sort, args.descending)
        .await?;
    Ok(SeriesList {
        page: requested.info(total),
        results: args.detail.show_all(&series, SeriesSummary::of_listed),
    })
}

#[derive(Deserialize, JsonSchema)]
struct GetSeries {
    series_id: Reference,
    #[serde(flatten)]
    paging: Paging,
    #[serde(default)]
    detail: Detail,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct SeriesView {
    #[serde(flatten)]
    head: Detailed<SeriesHead>,
    #[serde(flatten)]
    page: PageInfo,
    books: Vec<Detailed<SeriesBook>>,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct SeriesHead {
    #[serde(flatten)]
    summary: SeriesSummary,
    library_id: Id,
    description: Option<String>,
    added_at: Option<Iso>,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct SeriesBook {
    #[serde(flatten)]
    book: ItemSummary,
    progress: Option<ProgressSummary>,
}

async fn get_series(cx: Rc<Context>, args: GetSeries) -> Result<SeriesView> {
    let typed = args.series_id.text();
    let ids = series_ids(&cx.indexer(), typed).await?;
    let (joined, user) = try_join!(JoinedSeries::read(&cx.abs, typed, &ids), cx.abs.me())?;
    let (series, all) = (&joined.records[0], &joined.books);
    let libraries = joined.records.iter().map(|record| &record.library_id);
    let libraries = names_if_several(&cx.abs, libraries).await?;

    let requested = args.paging.page_or_all();
    let books = requested.of(all);
    let progress = user.progress_index();
    Ok(SeriesView {
        head: args.detail.show(series, |series| SeriesHead {
            summary: SeriesSummary::new(series, all.iter().map(|book| &book.record)),
            library_id: series.library_id.clone(),
            description: description(series.description.as_ref()),
            added_at: series.added_at.map(Iso),
        }),
        page: requested.info(all.len()),
        books: args.detail.show_all(books, |book| SeriesBook {
            book: ItemSummary::new(book, &joined.names).in_library(&book.library_id, &libraries),
            progress: progress
                .get(&book.id)
                .map(|progress| ProgressSummary::new(progress, book.audio_length())),
        }),
    })
}

#[derive(Deserialize, JsonSchema)]
struct HideSeries {
    series_id: Reference,
    hidden: Option<bool>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct HiddenSeries {
    id: Id,
    name: String,
    hidden: bool,
    was_hidden: bool,
}

async fn hide_series(cx: Rc<Context>, args: HideSeries) -> Result<HiddenSeries> {
    let (indexer, hidden) = (cx.indexer(), args.hidden.unwrap_or(true));
    let (joined, user) = try_join!(whole_series(&indexer, args.series_id.text()), cx.abs.me())?;
    let is_hidden = |id| user.series_hide_from_continue_listening.contains(id);
    let ids = joined.records.iter().map(|record| &record.id);
    for id in ids.clone().filter(|id| is_hidden(id) != hidden) {
        cx.abs.set_series_hidden(id, hidden).await?;
    }
    Ok(HiddenSeries {
        id: joined.records[0].id.clone(),
        name: joined.records[0].name.clone(),
        hidden,
        was_hidden: ids.clone().any(is_hidden),
    })
}
