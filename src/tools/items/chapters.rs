//! A book's chapters.

use std::rc::Rc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::abs::Id;
use crate::error::{Error, Result};
use crate::library::NameMatch;
use crate::tools::args::{PageInfo, Paging, Reference};
use crate::tools::context::Context;
use crate::tools::presets::Preset;
use crate::tools::tool::Tool;
use crate::tools::views::{ChapterList, ChapterMention, Decimal};

pub(super) fn tools() -> Vec<Tool> {
    vec![
        Tool::named(
            "get_item_chapters",
            "List chapters",
            "A book's chapters, numbered from 1, with their titles and start times.",
        )
        .reads(get_item_chapters)
        .paged(&["chapters"])
        .in_presets(&[Preset::Essential, Preset::Classic]),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct GetChapters {
    library_item_id: Reference,
    #[serde(flatten)]
    paging: Paging,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Chapters {
    library_item_id: Id,
    /// The book that a name was taken for.
    title: Option<String>,
    num_chapters: usize,
    #[serde(flatten)]
    page: PageInfo,
    chapters: Vec<ChapterView>,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ChapterView {
    #[serde(flatten)]
    chapter: ChapterMention,
    start_seconds: Decimal,
    end_seconds: Decimal,
}

async fn get_item_chapters(cx: Rc<Context>, args: GetChapters) -> Result<Chapters> {
    let item = cx
        .abs
        .item(
            &cx.audio_item_id(&args.library_item_id, NameMatch::Partial)
                .await?,
        )
        .await?;
    if item.is_podcast() {
        return Err(Error::invalid(
            "This item is a podcast. get_library_item lists its episodes, and get_podcast_episode gives one.",
        ));
    }
    let (all, requested) = (&item.media.chapters, args.paging.page_or_all());
    let numbered = requested.of(all).iter().zip(requested.start()..);
    let list = ChapterList::new(all);
    Ok(Chapters {
        library_item_id: item.id.clone(),
        title: item
            .media
            .metadata
            .title
            .clone()
            .filter(|_| args.library_item_id.as_id().is_none()),
        num_chapters: all.len(),
        page: requested.info(all.len()),
        chapters: numbered
            .map(|(chapter, offset)| ChapterView {
                chapter: list.mention(offset),
                start_seconds: Decimal::seconds(chapter.start),
                end_seconds: Decimal::seconds(chapter.end),
            })
            .collect(),
    })
}
