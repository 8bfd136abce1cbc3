//! Search by name, in the index. Audiobookshelf's own has no total, and knows neither typos nor accents.

mod matches;

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use futures_util::future::try_join_all;
use futures_util::try_join;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;
use serde_with::skip_serializing_none;

use self::matches::Matches;
use super::views::{EpisodeSummary, ItemSummary, ListedBook, Mention};
use crate::abs::Id;
use crate::abs::lenient::Sourced;
use crate::abs::records::{FilterData, Item, Named};
use crate::error::{Code, Result};
use crate::library::{Book, Catalog, Episodes, IndexedEpisode, Query};
use crate::tools::args::{PageInfo, Paging, Reference};
use crate::tools::context::Context;
use crate::tools::lookup::MediaKind;
use crate::tools::presets::Preset;
use crate::tools::tool::Tool;
use crate::tools::views::{ByteBudget, Detail, Detailed, Iso, non_empty, raw, raw_episodes};

/// This many episodes cost less to read than to ask about on every search.
const FEW_EPISODES: u64 = 200;

pub(super) fn tools() -> Vec<Tool> {
    vec![
        Tool::named(
            "search_library",
            "Search by name",
            "Finds books, podcasts, episodes, series, authors, narrators, tags and genres by \
             part of their name, in all libraries unless one is named; 12 of each by default. It \
             forgives typos.",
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
    let (mut query, code) = (Query::new(&args.q), Book::code(&args.q));
    let mut found = Matches::find(&catalog, &query, &code);
    let (mut episodes, mut warning) = (Episodes::default(), None);
    if found.totals().is_empty() || may_find_episodes(&cx, &catalog, &args.q).await? {
        match catalog.episodes(&cx.indexer(), |_| true).await {
            // One enormous show must not make every book unfindable.
            Err(error) if error.code == Code::TooLarge => {
                warning =
                    Some("Episodes were not searched: one podcast has too many to read.".into());
            }
            outcome => episodes = outcome?,
        }
    }
    let episodes = Vec::from_iter(episodes.iter());
    found.find_episodes(&episodes, &query);
    if found.totals().is_empty() {
        query.forgives_typos = true;
        found = Matches::find(&catalog, &query, &code);
        found.find_episodes(&episodes, &query);
    }

    let (window, totals) = (args.paging.window(12), found.totals());
    let [series, authors, narrators, tags, genres] =
        found.names.each_ref().map(|hits| window.of(hits));
    let (books, podcasts, episodes) = (
        window.of(&found.books),
        window.of(&found.podcasts),
        window.of(&found.episodes),
    );
    let has_hit = |show: &Book| {
        show.is_podcast() && episodes.iter().any(|episode| episode.show() == show.id())
    };
    let shown = books.iter().chain(podcasts).copied();
    let shown = Vec::from_iter(shown.chain(catalog.books().filter(has_hit)));
    catalog.check_visible(&cx.abs, shown.clone()).await?;
    let items = shown.into_iter().filter(|_| args.detail == Detail::Full);
    let libraries = series
        .iter()
        .chain(authors)
        .filter_map(|(_, library)| *library);
    let (records, ids, library_names) = try_join!(
        raw_records(&cx, &catalog, items),
        filter_data(&cx, libraries),
        cx.library_names(&catalog)
    )?;

    let progress = catalog.user.progress_index();
    let show_items = |items: &[Book], is_podcasts: bool| {
        let budget = ByteBudget::default();
        let full = |record| budget.grant(|| standing_for(record, None));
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
        let full = |record| budget.grant(|| standing_for(record, Some(episode.id())));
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
    let with_ids = |hits: &[(Named, Option<&Id>)], list: fn(&FilterData) -> &[Named]| {
        non_empty(hits.iter().map(|(hit, library)| {
            let known = library
                .and_then(|library| ids.get(library))
                .map_or(&[][..], list);
            NameHit {
                id: known
                    .iter()
                    .find(|known| known.name == hit.name)
                    .and_then(|known| known.id.clone()),
                name: hit.name.clone(),
                num_books: hit.count,
            }
        }))
    };
    let mentions =
        |hits: &[(Named, Option<&Id>)]| non_empty(hits.iter().map(|(hit, _)| Mention::from(hit)));
    Ok(Hits {
        page: window.info(totals.values().copied().max().unwrap_or(0)),
        approximate: (query.forgives_typos && !totals.is_empty()).then_some(true),
        totals: Some(totals).filter(|totals| !totals.is_empty()),
        warning,
        indexed_at: catalog.indexed_at().map(Iso),
        book: show_items(books, false),
        podcast: show_items(podcasts, true),
        episodes: non_empty(episodes.iter().filter_map(show_episode)),
        series: with_ids(series, |data| &data.series),
        authors: with_ids(authors, |data| &data.authors),
        narrators: mentions(narrators),
        tags: mentions(tags),
        genres: mentions(genres),
    })
}

/// Whether the episodes are worth reading although something else has been found. Where there are
/// many, Audiobookshelf's own search must first find the longest typed word in a title.
async fn may_find_episodes(cx: &Context, catalog: &Catalog, typed: &str) -> Result<bool> {
    let shows = catalog.books().filter(|item| item.is_podcast());
    if shows.filter_map(Book::tracks).fold(0, u64::saturating_add) <= FEW_EPISODES {
        return Ok(true);
    }
    let words = typed.split(|c: char| !c.is_alphanumeric());
    let word = words
        .max_by_key(|word| word.len())
        .filter(|word| !word.is_empty());
    let libraries = catalog.indexes.iter().filter(|index| index.is_podcasts);
    let asked = libraries.map(|index| {
        cx.abs
            .has_episode_titled(&index.library, word.unwrap_or(typed))
    });
    Ok(try_join_all(asked).await?.contains(&true))
}

/// The index has names only: these have the ids of authors and series.
async fn filter_data<'a>(
    cx: &Context,
    libraries: impl Iterator<Item = &'a Id>,
) -> Result<HashMap<&'a Id, FilterData>> {
    let libraries = std::collections::BTreeSet::from_iter(libraries);
    let data = try_join_all(libraries.iter().map(|library| cx.abs.filter_data(library))).await?;
    Ok(libraries.into_iter().zip(data).collect())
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

/// A raw item as Audiobookshelf's search gives it: a podcast has no episodes but the one that was hit.
fn standing_for(json: &RawValue, episode: Option<&str>) -> Value {
    let mut record = raw(json);
    if let Some(Value::Array(episodes)) = record.pointer_mut("/media/episodes") {
        episodes.clear();
    }
    if let Some(hit) = episode.and_then(|id| raw_episodes(json, &[id]).pop()) {
        record["recentEpisode"] = raw(hit);
    }
    record
}
