//! Podcast episodes.

use std::collections::HashMap;
use std::rc::Rc;

use futures_util::try_join;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::abs::Id;
use crate::abs::Page;
use crate::abs::records::MediaKind;
use crate::error::Result;
use crate::library::browse::episodes::{live_episodes, recent_episodes};
use crate::library::{IndexedEpisode, NameMatch};
use crate::tools::args::{LibraryPage, PageInfo, Reference};
use crate::tools::context::Context;
use crate::tools::presets::Preset;
use crate::tools::tool::Tool;
use crate::tools::views::{ChapterMention, Detail, Detailed, EpisodeSummary, description, raw};

const DEFAULT_LIMIT: usize = 25;

pub(super) fn tools() -> Vec<Tool> {
    vec![
        Tool::named(
            "get_podcast_episode",
            "Get an episode",
            "One podcast episode with its show notes and progress.",
        )
        .reads(get_podcast_episode)
        .in_presets(&[Preset::Classic]),
        Tool::named(
            "list_recent_episodes",
            "Recent episodes",
            "A podcast library's newest unfinished episodes, 25 by default. For any condition, \
             prefer find_episodes.",
        )
        .reads(list_recent_episodes)
        .paged(&["episodes"])
        .in_presets(&[Preset::Classic]),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct GetEpisode {
    library_item_id: Reference,
    /// An id or a title, as in every tool.
    episode_id: Reference,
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
    let id = cx
        .episode_id(&item, Some(&args.episode_id), NameMatch::Partial)
        .await?
        .unwrap_or_default();
    let (episode, progress) = try_join!(
        cx.abs.episode(&item, &id),
        cx.abs.progress(&item, Some(&id))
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
    let requested = args.paging.page(DEFAULT_LIMIT);
    if requested.end() > DEFAULT_LIMIT
        && requested.end() > cx.show_sizes(&library).await?.max_listed()
    {
        return recent_in_index(&cx, &library, requested, args.detail).await;
    }
    let recent = cx.abs.recent_episodes(&library, requested);
    let ((episodes, has_more), user) = try_join!(recent, cx.abs.me())?;
    let progress = user.progress_index();
    Ok(RecentEpisodes {
        page: requested
            .info_without_total(requested.start() + episodes.len() + usize::from(has_more)),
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

/// Reads a page from the index, because Audiobookshelf's own list would stall it at this depth.
async fn recent_in_index(
    cx: &Context,
    library: &Id,
    requested: Page,
    detail: Detail,
) -> Result<RecentEpisodes> {
    let (indexer, user) = (cx.indexer(), cx.abs.me().await?);
    let catalog = indexer.catalog(user, std::slice::from_ref(library)).await?;
    let episodes = catalog.episodes(&indexer, |_| true).await?;
    let progress = catalog.user.progress_index();
    let recent = recent_episodes(&episodes, &progress);
    let page = requested.of(&recent);
    let records = match detail {
        Detail::Compact => Vec::new(),
        Detail::Full => live_episodes(&cx.abs, page).await?,
    };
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
        page: requested.info(recent.len()),
        episodes: page.iter().map(show).collect(),
    })
}
