//! One book or podcast.

use std::cmp::Reverse;
use std::rc::Rc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_with::skip_serializing_none;

use crate::abs::Id;
use crate::abs::Page;
use crate::abs::lenient::Sourced;
use crate::abs::records::{Episode, Item};
use crate::error::Result;
use crate::library::{Edition, NameMatch, is_contributor};
use crate::tools::args::{PageInfo, Paging, Reference};
use crate::tools::context::Context;
use crate::tools::presets::Preset;
use crate::tools::tool::Tool;
use crate::tools::views::{
    ByteBudget, Decimal, Detail, Detailed, EpisodeSummary, Iso, Mention, ProgressView, description,
    non_empty, raw, raw_episodes, raw_with,
};

pub(super) fn tools() -> Vec<Tool> {
    vec![
        Tool::named(
            "get_library_item",
            "Get a book or podcast",
            "Everything about one item: description, people, series, length and the user's \
             progress. For a podcast, a page of its episodes, newest first.",
        )
        .reads(get_library_item)
        .paged(&["episodes"])
        .in_presets(&[Preset::Essential, Preset::Listener, Preset::Classic]),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct GetItem {
    library_item_id: Reference,
    #[serde(flatten)]
    paging: Paging,
    #[serde(default)]
    detail: Detail,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ItemView {
    id: Id,
    library_id: Id,
    media_type: String,
    title: Option<String>,
    subtitle: Option<String>,
    edition: Option<Edition>,
    authors: Option<Vec<Mention>>,
    /// Translators, editors and the like.
    contributors: Option<Vec<Mention>>,
    narrators: Option<Vec<String>>,
    series: Option<Vec<Mention>>,
    genres: Option<Vec<String>>,
    tags: Option<Vec<String>>,
    published_year: Option<u16>,
    publisher: Option<String>,
    language: Option<String>,
    isbn: Option<String>,
    asin: Option<String>,
    explicit: bool,
    abridged: Option<bool>,
    duration_seconds: Option<Decimal>,
    num_chapters: Option<usize>,
    num_tracks: Option<usize>,
    ebook_format: Option<String>,
    size_bytes: Option<u64>,
    is_missing: Option<bool>,
    added_at: Option<Iso>,
    updated_at: Option<Iso>,
    web_url: String,
    progress: Option<ProgressView>,
    description: Option<String>,
    #[serde(flatten)]
    podcast: Option<Episodes>,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Episodes {
    num_episodes: usize,
    #[serde(flatten)]
    page: PageInfo,
    episodes: Vec<EpisodeSummary>,
}

async fn get_library_item(cx: Rc<Context>, args: GetItem) -> Result<Detailed<ItemView>> {
    let id = cx
        .item_id(&args.library_item_id, NameMatch::Partial)
        .await?;
    let requested = args.paging.page(25);
    if args.detail == Detail::Full {
        let item = cx.abs.sourced_item(&id).await?;
        return Ok(Detailed::Full(raw_item(&item, requested)));
    }
    let item = cx.abs.item(&id).await?;
    let podcast = match item.is_podcast() {
        true => Some(episodes(&cx, &item, requested).await?),
        false => None,
    };
    Ok(Detailed::Compact(view(&cx, &item, podcast)))
}

/// Returns the raw record. A podcast's has a page of its episodes, in the same order as the compact one.
fn raw_item(item: &Sourced<Item>, requested: Page) -> Value {
    let mut record = raw(&item.json);
    let Some(Value::Array(episodes)) = record.pointer_mut("/media/episodes") else {
        return record;
    };
    let (all, budget) = (newest_first(item), ByteBudget::default());
    let ids = Vec::from_iter(requested.of(&all).iter().map(|episode| &*episode.id));
    let show = |json| budget.grant(|| raw(json)).unwrap_or_default();
    *episodes = Vec::from_iter(raw_episodes(&item.json, &ids).into_iter().map(show));
    raw_with(record, requested.info(all.len()))
}

fn newest_first(podcast: &Item) -> Vec<&Episode> {
    let mut all: Vec<_> = podcast.media.episodes.iter().collect();
    all.sort_by_key(|episode| Reverse(episode.published_at));
    all
}

async fn episodes(cx: &Context, podcast: &Item, requested: Page) -> Result<Episodes> {
    let user = cx.abs.me().await?;
    let progress = user.progress_index();
    let all = newest_first(podcast);
    let episodes = requested
        .of(&all)
        .iter()
        .map(|episode| EpisodeSummary::new(episode, progress.get(&episode.id)));
    Ok(Episodes {
        num_episodes: all.len(),
        page: requested.info(all.len()),
        episodes: episodes.collect(),
    })
}

fn view(cx: &Context, item: &Item, podcast: Option<Episodes>) -> ItemView {
    let (media, metadata) = (&item.media, &item.media.metadata);
    let is_book = !item.is_podcast();
    let podcast_author = metadata
        .author
        .as_deref()
        .map(|name| vec![Mention::named(name)]);
    let progress = item.user_media_progress.as_ref().filter(|_| is_book);
    let credited = metadata.authors.iter().cloned();
    let (contributors, authors): (Vec<_>, Vec<_>) =
        credited.partition(|one| is_contributor(&one.name));
    ItemView {
        id: item.id.clone(),
        library_id: item.library_id.clone(),
        media_type: item.media_type.clone(),
        title: metadata.title.clone(),
        subtitle: metadata.subtitle.clone(),
        edition: Edition::of_item(item).if_unusual(),
        authors: Mention::list(&authors).or(podcast_author),
        contributors: Mention::list(&contributors),
        narrators: non_empty(metadata.narrators.clone()),
        series: Mention::list(&metadata.series),
        genres: non_empty(metadata.genres.clone()),
        tags: non_empty(media.tags.clone()),
        published_year: metadata.year(),
        publisher: metadata.publisher.clone(),
        language: metadata.language.clone(),
        isbn: metadata.isbn.clone(),
        asin: metadata.asin.clone(),
        explicit: metadata.explicit,
        abridged: is_book.then_some(metadata.abridged),
        duration_seconds: item.audio_length().map(Decimal::seconds),
        // Counted here because 2.26 gives no counts with an expanded item.
        num_chapters: is_book.then_some(media.chapters.len()),
        num_tracks: is_book.then_some(media.tracks.len()),
        ebook_format: media
            .ebook_file
            .as_ref()
            .and_then(|file| file.ebook_format.clone()),
        size_bytes: item.size,
        is_missing: item.is_missing.then_some(true),
        added_at: item.added_at.map(Iso),
        updated_at: item.updated_at.map(Iso),
        web_url: cx.web_url(&item.id),
        progress: progress.map(|progress| {
            ProgressView::in_chapters(progress, item.audio_length(), &media.chapters)
        }),
        description: description(metadata.description.as_ref()),
        podcast,
    }
}
