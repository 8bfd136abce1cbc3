//! Libraries and their totals.

use std::rc::Rc;

use futures_util::try_join;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::abs::Id;
use crate::abs::records::{Library, MediaKind, RankedItem};
use crate::error::Result;
use crate::library;
use crate::library::NameMatch;
use crate::tools::args::{PageInfo, Paging, Reference};
use crate::tools::context::Context;
use crate::tools::presets::Preset;
use crate::tools::tool::Tool;
use crate::tools::views::{Decimal, Detail, Detailed, Mention, non_empty};

pub(super) fn tools() -> Vec<Tool> {
    vec![
        Tool::named(
            "list_libraries",
            "List libraries",
            "The libraries this user can see, each of books or of podcasts.",
        )
        .reads(list_libraries)
        .trusted()
        .paged(&["libraries"])
        .in_presets(&[Preset::Essential, Preset::Classic]),
        Tool::named(
            "get_library",
            "Get a library",
            "One library's folders and metadata provider; with detail=full, its settings.",
        )
        .reads(get_library)
        .trusted()
        .in_presets(&[Preset::Classic]),
        Tool::named(
            "get_library_stats",
            "Library totals",
            "A library's items, authors, seconds and bytes in all, with its top genres and \
             authors and its longest and largest items.",
        )
        .reads(get_library_stats)
        .in_presets(&[Preset::Classic]),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct ListLibraries {
    #[serde(flatten)]
    paging: Paging,
    #[serde(default)]
    detail: Detail,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Libraries {
    #[serde(flatten)]
    page: PageInfo,
    libraries: Vec<Detailed<LibrarySummary>>,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct LibrarySummary {
    id: Id,
    name: String,
    media_type: String,
}

impl LibrarySummary {
    fn new(library: &Library) -> Self {
        Self {
            id: library.id.clone(),
            name: library.name.clone(),
            media_type: library.media_type.clone(),
        }
    }
}

async fn list_libraries(cx: Rc<Context>, args: ListLibraries) -> Result<Libraries> {
    let libraries = cx.abs.libraries().await?;
    let requested = args.paging.page_or_all();
    Ok(Libraries {
        page: requested.info(libraries.len()),
        libraries: args
            .detail
            .show_all(requested.of(&libraries), LibrarySummary::new),
    })
}

#[derive(Deserialize, JsonSchema)]
struct GetLibrary {
    library_id: Option<Reference>,
    #[serde(default)]
    detail: Detail,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct LibraryView {
    #[serde(flatten)]
    summary: LibrarySummary,
    provider: Option<String>,
    display_order: Option<u64>,
    folders: Option<Vec<String>>,
}

async fn get_library(cx: Rc<Context>, args: GetLibrary) -> Result<Detailed<LibraryView>> {
    let id = cx
        .library_id(
            args.library_id.as_ref(),
            MediaKind::Anything,
            NameMatch::Partial,
        )
        .await?;
    let library = cx.abs.library(&id).await?;
    Ok(args.detail.show(&library, |library| LibraryView {
        summary: LibrarySummary::new(library),
        provider: library.provider.clone(),
        display_order: library.display_order,
        folders: non_empty(
            library
                .folders
                .iter()
                .filter_map(|folder| folder.full_path.clone()),
        ),
    }))
}

#[derive(Deserialize, JsonSchema)]
struct GetLibraryStats {
    library_id: Option<Reference>,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Totals {
    total_items: Option<u64>,
    total_authors: Option<u64>,
    total_genres: usize,
    total_size: u64,
    total_duration: Decimal,
    num_audio_tracks: u64,
    authors_with_count: Option<Vec<Mention>>,
    genres_with_count: Option<Vec<Mention>>,
    longest_items: Option<Vec<Ranked>>,
    largest_items: Option<Vec<Ranked>>,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Ranked {
    id: Id,
    title: Option<String>,
    duration_seconds: Option<Decimal>,
    size_bytes: Option<u64>,
}

async fn get_library_stats(cx: Rc<Context>, args: GetLibraryStats) -> Result<Totals> {
    let library = cx.library_id(
        args.library_id.as_ref(),
        MediaKind::Anything,
        NameMatch::Partial,
    );
    let (library, user) = try_join!(library, cx.abs.me())?;
    let stats = library::stats(&cx.indexer(), user, &library).await?;
    let ranked = |item: RankedItem| Ranked {
        id: item.id,
        title: item.title,
        duration_seconds: item.duration.map(Decimal::seconds),
        size_bytes: item.size,
    };
    Ok(Totals {
        total_items: stats.total_items,
        total_authors: stats.total_authors,
        total_genres: stats.genres_with_count.len(),
        total_size: stats.total_size,
        total_duration: Decimal::whole(stats.total_duration),
        num_audio_tracks: stats.num_audio_tracks,
        authors_with_count: Mention::list(&stats.authors_with_count),
        genres_with_count: Mention::list(&stats.genres_with_count),
        longest_items: non_empty(stats.longest_items.into_iter().map(ranked)),
        largest_items: non_empty(stats.largest_items.into_iter().map(ranked)),
    })
}
