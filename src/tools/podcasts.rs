//! Podcast episodes.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use futures_util::try_join;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::views::{ChapterMention, EpisodeSummary, description};
use crate::abs::lenient::Sourced;
use crate::abs::records::{Episode, Library, Listing};
use crate::abs::{Id, Route};
use crate::error::{Code, Error, Result};
use crate::library::{IndexedEpisode, NameMatch};
use crate::tools::args::{LibraryPage, PageInfo, Reference, Window};
use crate::tools::context::Context;
use crate::tools::lookup::MediaKind;
use crate::tools::presets::Preset;
use crate::tools::tool::Tool;
use crate::tools::views::{Detail, Detailed, raw};

const DEFAULT_LIMIT: usize = 25;

pub(super) fn tools() -> Vec<Tool> {
    vec![
        Tool::named(
            "get_podcast_episode",
            "Get an episode",
            "One podcast episode with its show notes, length and the user's progress.",
        )
        .reads(get_podcast_episode)
        .in_presets(&[Preset::Classic]),
        Tool::named(
            "list_recent_episodes",
            "Recent episodes",
            "The newest episodes in a podcast library that the user has not finished, 25 by \
             default.",
        )
        .reads(list_recent_episodes)
        .paged(&["episodes"])
        .in_presets(&[Preset::Classic]),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct GetEpisode {
    library_item_id: Reference,
    episode_id: Id,
    #[serde(default)]
    detail: Detail,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct EpisodeView {
    #[serde(flatten)]
    summary: EpisodeSummary,
    library_item_id: Id,
    podcast_id: Option<Id>,
    subtitle: Option<String>,
    episode_type: Option<String>,
    chapter: Option<ChapterMention>,
    web_url: String,
    description: Option<String>,
}

async fn get_podcast_episode(cx: Rc<Context>, args: GetEpisode) -> Result<Detailed<EpisodeView>> {
    let item = cx
        .item_id(&args.library_item_id, NameMatch::Partial)
        .await?;
    let (episode, progress) = try_join!(
        cx.abs.episode(&item, &args.episode_id),
        cx.abs.progress(&item, Some(&args.episode_id))
    )?;
    Ok(args.detail.show(&episode, |episode| EpisodeView {
        summary: EpisodeSummary::new(episode, progress.as_deref()),
        chapter: progress
            .as_deref()
            .and_then(|progress| ChapterMention::of_progress(&episode.chapters, progress)),
        web_url: cx.web_url(&item),
        library_item_id: item,
        podcast_id: episode.podcast_id.clone(),
        subtitle: description(episode.subtitle.as_ref()),
        episode_type: episode.episode_type.clone(),
        description: description(episode.description.as_ref()),
    }))
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct RecentEpisodes {
    #[serde(flatten)]
    page: PageInfo,
    episodes: Vec<Detailed<RecentEpisode>>,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct RecentEpisode {
    #[serde(flatten)]
    summary: EpisodeSummary,
    library_item_id: Id,
    podcast_title: Option<String>,
}

async fn list_recent_episodes(cx: Rc<Context>, args: LibraryPage) -> Result<RecentEpisodes> {
    let library = cx
        .library_id(
            args.library_id.as_ref(),
            MediaKind::Podcasts,
            NameMatch::Partial,
        )
        .await?;
    let window = args.paging.window(DEFAULT_LIMIT);
    if window.end() > DEFAULT_LIMIT && window.end() > cx.show_sizes(&library).await?.max_listed() {
        return recent_in_index(&cx, &library, window, args.detail).await;
    }
    let read = async |window: Window| {
        let route = window
            .apply(Route::library(&library, "/recent-episodes"))
            .fresh();
        cx.abs
            .read::<Listing<Sourced<Episode>>>(route)
            .await
            .map(Listing::into_entries)
    };
    // The route gives no total, so ask for the one episode after this page too.
    let after = Window {
        page: window.end(),
        limit: 1,
    };
    let (episodes, after, user) = match try_join!(read(window), read(after), cx.abs.me()) {
        // A book library answers like a missing one.
        Err(error) if error.code == Code::NotFound => {
            cx.abs.read::<Library>(Route::library(&library, "")).await?;
            return Err(Error::invalid(
                "This library holds books. Name a podcast library from list_libraries.",
            ));
        }
        outcome => outcome?,
    };
    let progress = user.progress_index();
    Ok(RecentEpisodes {
        page: window.info_without_total(window.start() + episodes.len() + after.len()),
        episodes: args.detail.show_all(&episodes, |episode| RecentEpisode {
            summary: EpisodeSummary::new(episode, progress.get(&episode.id)),
            library_item_id: episode.library_item_id.clone(),
            podcast_title: episode
                .podcast
                .as_ref()
                .and_then(|podcast| podcast.metadata.title.clone()),
        }),
    })
}

/// The same page from the index, where it lies so deep that Audiobookshelf's own list would stall it.
async fn recent_in_index(
    cx: &Context,
    library: &Id,
    window: Window,
    detail: Detail,
) -> Result<RecentEpisodes> {
    let (indexer, user) = (cx.indexer(), cx.abs.me().await?);
    let catalog = indexer.catalog(user, std::slice::from_ref(library)).await?;
    let episodes = catalog.episodes(&indexer, |_| true).await?;
    let progress = catalog.user.progress_index();
    let is_finished = |id| progress.get(id).is_some_and(|record| record.is_finished);
    let mut recent = Vec::from_iter(episodes.iter().filter(|episode| !is_finished(episode.id())));
    recent.sort_by_cached_key(|episode| Reverse(episode.published_at()));
    let page = window.of(&recent);

    let id = |text| Id::parse(text).unwrap_or_default();
    let ids = Vec::from_iter(
        page.iter()
            .map(|episode| (id(episode.show()), id(episode.id()))),
    );
    let mut wanted = HashMap::<_, HashSet<_>>::new();
    for (show, episode) in ids.iter().filter(|_| detail == Detail::Full) {
        wanted.entry(show).or_default().insert(episode);
    }
    let records = cx.abs.episodes(&wanted).await?;
    let titles: HashMap<_, _> = catalog
        .books()
        .map(|show| (show.id(), show.title()))
        .collect();
    let show =
        |&episode: &IndexedEpisode| match records.iter().find(|record| *record.id == *episode.id())
        {
            Some(record) => Detailed::Full(raw(&record.json)),
            None => Detailed::Compact(RecentEpisode {
                summary: EpisodeSummary::of_indexed(episode, progress.get(episode.id())),
                library_item_id: Id::parse(episode.show()).unwrap_or_default(),
                podcast_title: titles.get(episode.show()).map(|title| (*title).to_owned()),
            }),
        };
    Ok(RecentEpisodes {
        page: window.info(recent.len()),
        episodes: page.iter().map(show).collect(),
    })
}
