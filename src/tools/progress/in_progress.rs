//! Listing what the user has begun and not finished.

use std::rc::Rc;
use std::time::Duration;

use futures_util::{StreamExt, TryStreamExt, stream, try_join};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use serde_with::skip_serializing_none;

use crate::abs::PARALLEL_REQUESTS;
use crate::abs::lenient::Sourced;
use crate::abs::records::MediaKind;
use crate::abs::records::{Item, User};
use crate::error::Result;
use crate::library::progress::in_progress::{InProgressEntry, InProgressList};
use crate::library::progress::pace::Pace;
use crate::tools::args::{PageInfo, Paging};
use crate::tools::context::Context;
use crate::tools::presets::Preset;
use crate::tools::tool::Tool;
use crate::tools::views::{
    ChapterMention, Decimal, Detail, Detailed, EpisodeSummary, Iso, ItemSummary, raw, raw_with,
};

const SECONDS_PER_DAY: u64 = 86_400;
/// Each estimate costs a request, so a page with estimates is short.
const DEFAULT_ESTIMATES: usize = 3;
const MAX_ESTIMATES: usize = 25;

pub(super) fn tools() -> Vec<Tool> {
    vec![
        Tool::named(
            "list_items_in_progress",
            "What is in progress",
            "What the user is listening to, latest first, 25 by default: position, percentage, \
             current chapter and time left.",
        )
        .reads(list_items_in_progress)
        .with_view()
        .paged(&["libraryItems"])
        .in_presets(&[Preset::Essential, Preset::Listener, Preset::Classic]),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct ListInProgress {
    /// Playback speed for remainingSeconds.
    #[schemars(range(min = 0.25, max = 10))]
    speed: Option<f64>,
    /// Only those untouched for at least this many days.
    #[schemars(range(max = 100_000))]
    idle_days: Option<u32>,
    /// Also those hidden from Continue Listening.
    #[serde(default)]
    include_hidden: bool,
    /// Adds finish dates at the recent pace; 3 a page.
    #[serde(default)]
    estimate_finish: bool,
    #[serde(flatten)]
    paging: Paging,
    #[serde(default)]
    detail: Detail,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ItemsInProgress {
    #[serde(flatten)]
    page: PageInfo,
    speed: Option<Decimal>,
    /// Left out because they are hidden from Continue Listening.
    num_hidden: Option<usize>,
    library_items: Vec<Detailed<EntryView>>,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct EntryView {
    #[serde(flatten)]
    item: ItemSummary,
    progress_percent: Decimal,
    current_time_seconds: Decimal,
    remaining_seconds: Option<Decimal>,
    chapter: Option<ChapterMention>,
    last_update: Option<Iso>,
    hide_from_continue_listening: Option<bool>,
    estimate: Option<FinishEstimate>,
}

#[skip_serializing_none]
#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct FinishEstimate {
    /// YYYY-MM-DD.
    finish_date: Option<String>,
    /// Seconds of the recording, averaged over `basedOnDays`.
    seconds_per_day: Option<Decimal>,
    based_on_days: Option<Decimal>,
    note: Option<&'static str>,
}

async fn list_items_in_progress(cx: Rc<Context>, args: ListInProgress) -> Result<ItemsInProgress> {
    let user = cx.abs.me().await?;
    let min_idle = Duration::from_secs(u64::from(args.idle_days.unwrap_or(0)) * SECONDS_PER_DAY);
    let mut list = InProgressList::new(&user, |updated| cx.ports.clock.since(updated) >= min_idle);
    let mut requested = args.paging.page(25);
    if args.estimate_finish {
        requested.limit = args.paging.page(DEFAULT_ESTIMATES).limit.min(MAX_ESTIMATES);
    }
    let podcasts = podcasts(&cx, list.has_episodes());
    let (podcasts, ()) = try_join!(podcasts, async {
        if !user.sees_everything() {
            drop_invisible_books(&cx, &user, &mut list, requested.limit).await?;
        }
        let listed = list.listed(args.include_hidden);
        list.read(&cx.abs, requested.of(&listed)).await
    })?;
    list.set_podcasts(podcasts);
    let page = list
        .load_page(&cx.abs, requested, args.include_hidden)
        .await?;
    let estimated = page.entries.iter().filter(|_| args.estimate_finish);
    let estimates = stream::iter(estimated).map(|entry| estimate_finish(&cx, entry));
    let estimates: Vec<_> = estimates.buffered(PARALLEL_REQUESTS).try_collect().await?;
    let mut estimates = estimates.into_iter();
    let show = |entry| match (args.detail, estimates.next()) {
        (Detail::Compact, estimate) => {
            Detailed::Compact(entry_view(entry, args.speed.unwrap_or(1.0), estimate))
        }
        (Detail::Full, estimate) => Detailed::Full(raw_with(
            raw_entry(entry),
            estimate.map(|estimate| json!({"estimate": estimate})),
        )),
    };
    Ok(ItemsInProgress {
        page: requested.info(page.total),
        speed: args.speed.map(Decimal::exact),
        num_hidden: Some(page.num_hidden).filter(|hidden| *hidden > 0),
        library_items: page.entries.into_iter().map(show).collect(),
    })
}

/// Reads every podcast if `is_needed`. They come from their libraries' lists, which leave out the
/// episodes.
async fn podcasts(cx: &Context, is_needed: bool) -> Result<Vec<Sourced<Item>>> {
    let mut podcasts = Vec::new();
    if is_needed {
        for library in cx.library_ids(None, MediaKind::Podcasts).await? {
            podcasts.extend(cx.indexer().list(&library).await?);
        }
    }
    Ok(podcasts)
}

/// Drops the records of books that the user may no longer see, so that the counts leave them out.
async fn drop_invisible_books(
    cx: &Context,
    user: &User,
    list: &mut InProgressList<'_>,
    page_size: usize,
) -> Result<()> {
    let books = list.books();
    if books.len() <= page_size || user.is_allowed_no_tag() {
        return list.load(&cx.abs, &books).await;
    }
    let ids = books.iter().map(|book| &*book.library_item_id).collect();
    list.retain_books(&cx.indexed(user, &ids, MediaKind::Books).await?);
    Ok(())
}

async fn estimate_finish(cx: &Context, entry: &InProgressEntry<'_>) -> Result<FinishEstimate> {
    let now = cx.ports.clock.now();
    let pace = Pace::read(&cx.abs, entry.record, now).await?;
    let Some((pace, remaining)) = pace.zip(entry.remaining_seconds()) else {
        return Ok(FinishEstimate {
            note: Some("There is too little listening in the last 30 days to tell."),
            ..FinishEstimate::default()
        });
    };
    let finish = pace.finish(remaining, now);
    Ok(FinishEstimate {
        finish_date: finish.map(|at| cx.time_zone().to_datetime(at).date().to_string()),
        seconds_per_day: Some(Decimal::whole(pace.seconds_per_day)),
        based_on_days: Some(Decimal::whole(pace.days)),
        note: None,
    })
}

fn entry_view(entry: InProgressEntry, speed: f64, estimate: Option<FinishEstimate>) -> EntryView {
    let (length, remaining) = (entry.length(), entry.remaining_seconds());
    let InProgressEntry {
        record,
        item,
        episode,
    } = entry;
    let chapters = episode.map_or(&item.media.chapters, |episode| &episode.chapters);
    let mut item = ItemSummary::of_expanded(item);
    item.episode = episode.map(|episode| EpisodeSummary::new(episode, None));
    EntryView {
        item: if estimate.is_some() {
            item.brief()
        } else {
            item
        },
        progress_percent: Decimal::percent(record.fraction(length)),
        current_time_seconds: Decimal::seconds(record.current_time),
        remaining_seconds: remaining.map(|seconds| Decimal::whole(seconds / speed)),
        chapter: ChapterMention::of_progress(chapters, record),
        last_update: record.last_update.map(Iso),
        hide_from_continue_listening: record.hide_from_continue_listening.then_some(true),
        estimate,
    }
}

/// The record as Audiobookshelf's own list of items in progress has it: without files or chapters.
fn raw_entry(entry: InProgressEntry) -> Value {
    let InProgressEntry {
        record,
        item,
        episode,
    } = entry;
    let mut entry = raw(&item.json);
    for (path, list) in [
        ("", "libraryFiles"),
        ("/media", "audioFiles"),
        ("/media", "tracks"),
        ("/media", "chapters"),
    ] {
        if let Some(Value::Object(fields)) = entry.pointer_mut(path) {
            fields.shift_remove(list);
        }
    }
    let last_update = record.last_update.map(|moment| moment.as_millisecond());
    let entry = raw_with(entry, json!({"progressLastUpdate": last_update}));
    raw_with(
        entry,
        episode.map(|episode| json!({"recentEpisode": raw(&episode.json)})),
    )
}
