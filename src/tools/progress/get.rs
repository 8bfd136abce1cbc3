//! Reading the progress in one book or episode.

use std::rc::Rc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::error::Result;
use crate::library::NameMatch;
use crate::library::progress::media::BookOrEpisode;
use crate::tools::args::Reference;
use crate::tools::context::Context;
use crate::tools::presets::Preset;
use crate::tools::tool::Tool;
use crate::tools::views::{Decimal, Detail, Detailed, ProgressView};

pub(super) fn tools() -> Vec<Tool> {
    vec![
        Tool::named(
            "get_media_progress",
            "Get progress",
            "The user's position, chapter, time left and finished state in one book or \
             episode, by id or title.",
        )
        .reads(get_media_progress)
        .in_presets(&[Preset::Essential, Preset::Classic]),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct GetProgress {
    library_item_id: Reference,
    episode_id: Option<Reference>,
    #[serde(default)]
    detail: Detail,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
struct TitledProgress {
    /// The book that a name was taken for.
    title: Option<String>,
    #[serde(flatten)]
    progress: ProgressView,
    /// At normal speed.
    #[serde(rename = "remainingSeconds")]
    remaining_seconds: Option<Decimal>,
}

async fn get_media_progress(
    cx: Rc<Context>,
    args: GetProgress,
) -> Result<Detailed<TitledProgress>> {
    let item = cx
        .audio_item_id(&args.library_item_id, NameMatch::Partial)
        .await?;
    let episode = cx
        .episode_id(&item, args.episode_id.as_ref(), NameMatch::Partial)
        .await?;
    let media = BookOrEpisode::load(&cx.abs, item, episode).await?;
    let is_named = args.library_item_id.as_id().is_none();
    let stored = media.progress.as_deref();
    let remaining = media
        .length
        .map(|length| stored.map_or(length, |stored| stored.remaining_seconds(length)));
    let titled = |progress| TitledProgress {
        remaining_seconds: remaining.map(Decimal::whole),
        title: media.title.clone().filter(|_| is_named),
        progress,
    };
    Ok(match &media.progress {
        Some(stored) => args.detail.show(stored, |stored| {
            titled(ProgressView::of_media(&media, Some(stored)))
        }),
        None => Detailed::Compact(titled(ProgressView::of_media(&media, None))),
    })
}
