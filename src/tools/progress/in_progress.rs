use std::time::Duration;

use crate::abs::records::{Item, Listing, Progress};
use crate::tools::kit::*;
use crate::tools::views::{ChapterMention, ItemSummary};

/// The route has no pages, and stops at 25 unless told otherwise.
const EVERY_ITEM: usize = 100_000;
const SECONDS_PER_DAY: u64 = 86_400;

#[derive(Deserialize, JsonSchema)]
pub struct ListInProgress {
    /// Playback speed for remainingSeconds.
    #[schemars(range(min = 0.25, max = 10))]
    speed: Option<f64>,
    /// Only those untouched for at least this many days.
    #[schemars(range(max = 100_000))]
    idle_days: Option<u32>,
    /// Also those hidden from Continue Listening.
    #[serde(default)]
    include_hidden: bool,
    #[serde(flatten)]
    paging: Paging,
    #[serde(default)]
    detail: Detail,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct InProgress {
    #[serde(flatten)]
    page: PageInfo,
    speed: Option<Decimal>,
    /// Left out because they are hidden from Continue Listening.
    num_hidden: Option<usize>,
    library_items: Vec<Detailed<Entry>>,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Entry {
    #[serde(flatten)]
    item: ItemSummary,
    progress_percent: Decimal,
    current_time_seconds: Decimal,
    remaining_seconds: Option<Decimal>,
    chapter: Option<ChapterMention>,
    last_update: Option<Iso>,
    hide_from_continue_listening: Option<bool>,
}

pub async fn list_items_in_progress(cx: Rc<Context>, args: ListInProgress) -> Result<InProgress> {
    let route = Route::get("/api/me/items-in-progress")
        .query("limit", EVERY_ITEM)
        .with_all_members();
    let (items, user) = try_join!(cx.abs.read::<Listing<Sourced<Item>>>(route), cx.abs.me())?;
    let (items, progress) = (items.into_entries(), user.progress_index());

    let min_idle = Duration::from_secs(u64::from(args.idle_days.unwrap_or(0)) * SECONDS_PER_DAY);
    let is_idle = |record: &Progress| {
        record
            .last_update
            .is_none_or(|moment| cx.ports.clock.since(moment) >= min_idle)
    };
    let mut entries: Vec<_> = items
        .iter()
        .filter(|item| user.can_see(item))
        .filter_map(|item| {
            Some((
                item,
                progress.get(
                    item.recent_episode
                        .as_ref()
                        .map_or(&item.id, |episode| &episode.id),
                )?,
            ))
        })
        .filter(|(_, record)| is_idle(record))
        .collect();
    let with_hidden = entries.len();
    entries.retain(|(_, record)| args.include_hidden || !record.hide_from_continue_listening);

    // Listed books have no chapters.
    let window = args.paging.window(25);
    let shown = window.of(&entries);
    let books = shown
        .iter()
        .filter(|(item, _)| !item.is_podcast() && args.detail == Detail::Compact);
    let ids: Vec<_> = books.map(|(item, _)| item.id.clone()).collect();
    let expanded = cx.abs.visible_items(&user, &ids).await?;

    let show = |&(listed, record): &(&Sourced<Item>, &Progress)| {
        args.detail.show(listed, |listed| {
            let item = expanded
                .iter()
                .find(|item| item.id == listed.id)
                .unwrap_or(listed);
            entry(item, record, args.speed.unwrap_or(1.0))
        })
    };
    Ok(InProgress {
        page: window.info(entries.len()),
        speed: args.speed.map(Decimal::exact),
        num_hidden: Some(with_hidden - entries.len()).filter(|hidden| *hidden > 0),
        library_items: shown.iter().map(show).collect(),
    })
}

fn entry(item: &Item, record: &Progress, speed: f64) -> Entry {
    let (length, chapters) = match &item.recent_episode {
        Some(episode) => (episode.duration(), &episode.chapters),
        None => (item.audio_length(), &item.media.chapters),
    };
    let is_listening = record.current_time > 0.0;
    let remaining = record
        .length(length)
        .filter(|_| is_listening)
        .map(|length| (length - record.current_time).max(0.0));
    Entry {
        item: ItemSummary::of_expanded(item),
        progress_percent: Decimal::percent(record.fraction(length)),
        current_time_seconds: Decimal::seconds(record.current_time),
        remaining_seconds: remaining.map(|seconds| Decimal::whole(seconds / speed)),
        chapter: ChapterMention::at(chapters, record.current_time).filter(|_| is_listening),
        last_update: record.last_update.map(Iso),
        hide_from_continue_listening: record.hide_from_continue_listening.then_some(true),
    }
}
