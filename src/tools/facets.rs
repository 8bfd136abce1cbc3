//! The values that items can be filtered by.

use std::rc::Rc;

use futures_util::try_join;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::abs::records::MediaKind;
use crate::error::Result;
use crate::library;
use crate::library::{Facet, NameMatch, distinct};
use crate::tools::args::{PageInfo, Paging, Reference};
use crate::tools::context::Context;
use crate::tools::presets::Preset;
use crate::tools::tool::Tool;
use crate::tools::views::{Iso, Mention, non_empty};

pub(super) fn tools() -> Vec<Tool> {
    vec![
        Tool::named(
            "get_library_filter_data",
            "Filter values",
            "A library's filter_value choices for list_library_items: authors, series, genres \
             and so on.",
        )
        .reads(get_library_filter_data)
        .paged(&[
            "authors",
            "series",
            "genres",
            "tags",
            "narrators",
            "languages",
            "publishers",
            "publishedDecades",
        ])
        .in_presets(&[Preset::Classic]),
        Tool::named("list_tags", "List tags", "Every tag, in all libraries.")
            .reads(list_tags)
            .paged(&["tags"])
            .in_presets(&[Preset::Classic]),
        Tool::named(
            "list_genres",
            "List genres",
            "Every genre, in all libraries.",
        )
        .reads(list_genres)
        .paged(&["genres"])
        .in_presets(&[Preset::Classic]),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct GetFilterData {
    library_id: Option<Reference>,
    #[serde(flatten)]
    paging: Paging,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct FilterValues {
    book_count: Option<u64>,
    podcast_count: Option<u64>,
    author_count: usize,
    series_count: usize,
    num_issues: u64,
    loaded_at: Option<Iso>,
    /// Each list is paged alike; the figures are those of the longest.
    #[serde(flatten)]
    page: PageInfo,
    authors: Option<Vec<Mention>>,
    series: Option<Vec<Mention>>,
    genres: Option<Vec<String>>,
    tags: Option<Vec<String>>,
    narrators: Option<Vec<String>>,
    languages: Option<Vec<String>>,
    publishers: Option<Vec<String>>,
    published_decades: Option<Vec<String>>,
}

async fn get_library_filter_data(cx: Rc<Context>, args: GetFilterData) -> Result<FilterValues> {
    let library = cx.library_id(
        args.library_id.as_ref(),
        MediaKind::Anything,
        NameMatch::Partial,
    );
    let (library, user) = try_join!(library, cx.abs.me())?;
    let indexer = cx.indexer();
    let data = library::filter_data(&indexer, &user, &library);
    let (data, items) = try_join!(data, cx.abs.count_items(&library))?;
    let is_podcasts = items.is_podcasts();
    let genres = data.genres.unwrap_or_default();
    let texts = [
        &genres,
        &data.tags,
        &data.narrators,
        &data.languages,
        &data.publishers,
        &data.published_decades,
    ];
    let longest = texts
        .iter()
        .map(|list| list.len())
        .fold(data.authors.len().max(data.series.len()), usize::max);
    let requested = args.paging.page_or_all();
    let [
        genres,
        tags,
        narrators,
        languages,
        publishers,
        published_decades,
    ] = texts.map(|list| non_empty(requested.of(list).to_vec()));
    Ok(FilterValues {
        book_count: items.total.filter(|_| !is_podcasts),
        podcast_count: items.total.filter(|_| is_podcasts),
        author_count: data.authors.len(),
        series_count: data.series.len(),
        num_issues: data.num_issues,
        loaded_at: data.loaded_at.map(Iso),
        page: requested.info(longest),
        authors: Mention::list(requested.of(&data.authors)),
        series: Mention::list(requested.of(&data.series)),
        genres,
        tags,
        narrators,
        languages,
        publishers,
        published_decades,
    })
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Tags {
    #[serde(flatten)]
    page: PageInfo,
    tags: Vec<String>,
}

async fn list_tags(cx: Rc<Context>, paging: Paging) -> Result<Tags> {
    let (page, tags) = across_libraries(&cx, paging, Facet::Tags).await?;
    Ok(Tags { page, tags })
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Genres {
    #[serde(flatten)]
    page: PageInfo,
    genres: Vec<String>,
}

async fn list_genres(cx: Rc<Context>, paging: Paging) -> Result<Genres> {
    let (page, genres) = across_libraries(&cx, paging, Facet::Genres).await?;
    Ok(Genres { page, genres })
}

/// Lists the values of `facet` from the index, because filter data lags behind edits.
async fn across_libraries(
    cx: &Context,
    paging: Paging,
    facet: Facet,
) -> Result<(PageInfo, Vec<String>)> {
    let catalog = cx.catalog(None, MediaKind::Anything).await?;
    let mut all: Vec<_> = distinct(catalog.books(), facet)
        .into_keys()
        .map(String::from)
        .collect();
    all.sort_by_cached_key(|value| value.to_lowercase());
    let requested = paging.page_or_all();
    Ok((requested.info(all.len()), requested.of(&all).to_vec()))
}
