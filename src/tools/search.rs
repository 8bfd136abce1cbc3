//! Search by name.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use futures_util::try_join;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;
use serde_with::skip_serializing_none;

use crate::abs::Id;
use crate::abs::lenient::Sourced;
use crate::abs::records::{FilterData, Item, MediaKind, Named};
use crate::error::Result;
use crate::library::browse::search::{self, NameIds};
use crate::library::{Book, Catalog, Episodes, IndexedEpisode};
use crate::tools::args::{PageInfo, Paging, Reference};
use crate::tools::context::Context;
use crate::tools::presets::Preset;
use crate::tools::tool::Tool;
use crate::tools::views::{
    ByteBudget, Detail, Detailed, EpisodeSummary, Iso, ItemSummary, ListedBook, Mention, non_empty,
    raw, raw_episodes,
};

pub(super) fn tools() -> Vec<Tool> {
    vec![
        Tool::named(
            "search_library",
            "Search by name",
            "Finds books, podcasts, episodes, series, people, tags and genres by part of their \
             name, forgiving typos; 12 of each by default.",
        )
        .reads(search_library)
        .with_view()
        .paged(&[
            "book",
            "podcast",
            "episodes",
            "series",
            "authors",
            "narrators",
            "tags",
            "genres",
        ])
        .in_presets(&[Preset::Essential, Preset::Listener, Preset::Classic]),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct Search {
    library_id: Option<Reference>,
    q: String,
    #[serde(flatten)]
    paging: Paging,
    #[serde(default)]
    detail: Detail,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Hits {
    /// Each list is paged alike; the figures are those of the longest.
    #[serde(flatten)]
    page: PageInfo,
    /// The length of each list on all pages.
    totals: Option<BTreeMap<&'static str, usize>>,
    /// Nothing has the words as they were typed.
    approximate: Option<bool>,
    warning: Option<String>,
    indexed_at: Option<Iso>,
    book: Option<Vec<Detailed<ListedBook>>>,
    podcast: Option<Vec<Detailed<ListedBook>>>,
    episodes: Option<Vec<Detailed<ItemSummary>>>,
    series: Option<Vec<NameHit>>,
    authors: Option<Vec<NameHit>>,
    narrators: Option<Vec<Mention>>,
    tags: Option<Vec<Mention>>,
    genres: Option<Vec<Mention>>,
}

/// An author or a series.
#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct NameHit {
    id: Option<Id>,
    name: String,
    num_books: Option<u64>,
}

async fn search_library(cx: Rc<Context>, args: Search) -> Result<Hits> {
    let catalog = cx
        .catalog(args.library_id.as_ref(), MediaKind::Anything)
        .await?;
    let mut episodes = Episodes::default();
    let found = search::search(&cx.indexer(), &catalog, &args.q, &mut episodes).await?;

    let (requested, totals) = (args.paging.page(12), found.totals());
    let (series, authors) = (requested.of(&found.series), requested.of(&found.authors));
    let (books, podcasts, episodes) = (
        requested.of(&found.books),
        requested.of(&found.podcasts),
        requested.of(&found.episodes),
    );
    let has_hit = |show: &Book| {
        show.is_podcast() && episodes.iter().any(|episode| episode.show() == show.id())
    };
    let shown = books.iter().chain(podcasts).copied();
    let shown = Vec::from_iter(shown.chain(catalog.books().filter(has_hit)));
    catalog.check_visible(&cx.abs, shown.clone()).await?;
    let items = shown.into_iter().filter(|_| args.detail == Detail::Full);
    let (records, ids, library_names) = try_join!(
        raw_records(&cx, &catalog, items),
        NameIds::read(&cx.abs, &catalog, series, authors),
        cx.library_names(&catalog)
    )?;

    let progress = catalog.user.progress_index();
    let show_items = |items: &[Book], is_podcasts: bool| {
        let budget = ByteBudget::default();
        let full = |record| budget.grant(|| raw_hit(record, None));
        let show = |item: &Book| match records.get(item.id()).map(Box::as_ref).and_then(full) {
            Some(record) => Detailed::Full(record),
            None => Detailed::Compact(
                ListedBook::new(*item, &progress).in_library(item.library, &library_names),
            ),
        };
        let is_searched = catalog
            .indexes
            .iter()
            .any(|index| index.is_podcasts == is_podcasts);
        is_searched.then(|| items.iter().map(show).collect())
    };
    let budget = ByteBudget::default();
    let show_episode = |&episode: &IndexedEpisode| {
        let full = |record| budget.grant(|| raw_hit(record, Some(episode.id())));
        if let Some(record) = records.get(episode.show()).map(Box::as_ref).and_then(full) {
            return Some(Detailed::Full(record));
        }
        let mut show =
            ItemSummary::of_indexed(catalog.books().find(|show| show.id() == episode.show())?);
        show.episode = Some(EpisodeSummary::of_indexed(
            episode,
            progress.get(episode.id()),
        ));
        Some(Detailed::Compact(show))
    };
    let with_ids = |hits: &[search::NameHit], list: fn(&FilterData) -> &[Named]| {
        non_empty(hits.iter().map(|hit| NameHit {
            id: ids.get(hit, list),
            name: hit.name.to_owned(),
            num_books: Some(hit.count),
        }))
    };
    let mentions = |hits: &[search::NameHit]| {
        let hits = requested.of(hits).iter();
        non_empty(hits.map(|hit| Mention::counted(hit.name, hit.count)))
    };
    Ok(Hits {
        page: requested.info(totals.values().copied().max().unwrap_or(0)),
        approximate: found.is_approximate.then_some(true),
        totals: Some(totals).filter(|totals| !totals.is_empty()),
        warning: found
            .skipped_episodes
            .then(|| "Episodes were not searched: one podcast has too many to read.".into()),
        indexed_at: catalog.indexed_at().map(Iso),
        book: show_items(books, false),
        podcast: show_items(podcasts, true),
        episodes: non_empty(episodes.iter().filter_map(show_episode)),
        series: with_ids(series, |data| &data.series),
        authors: with_ids(authors, |data| &data.authors),
        narrators: mentions(&found.narrators),
        tags: mentions(&found.tags),
        genres: mentions(&found.genres),
    })
}

async fn raw_records(
    cx: &Context,
    catalog: &Catalog,
    items: impl Iterator<Item = Book<'_>>,
) -> Result<HashMap<String, Box<RawValue>>> {
    let items: Vec<Sourced<Item>> = catalog.live_items(&cx.abs, items).await?;
    Ok(items
        .into_iter()
        .map(|item| (item.id.to_string(), item.json))
        .collect())
}

/// Returns a raw item as Audiobookshelf's search gives it: a podcast has only the episode that matched.
fn raw_hit(json: &RawValue, episode: Option<&str>) -> Value {
    let mut record = raw(json);
    if let Some(Value::Array(episodes)) = record.pointer_mut("/media/episodes") {
        episodes.clear();
    }
    if let Some(hit) = episode.and_then(|id| raw_episodes(json, &[id]).pop()) {
        record["recentEpisode"] = raw(hit);
    }
    record
}
