//! What the user has begun, from their own progress records.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;
use std::time::Duration;

use futures_util::try_join;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use serde_with::skip_serializing_none;

use crate::abs::Id;
use crate::abs::lenient::Sourced;
use crate::abs::records::{Episode, Item, Progress, User};
use crate::error::Result;
use crate::tools::args::{PageInfo, Paging};
use crate::tools::context::Context;
use crate::tools::lookup::MediaKind;
use crate::tools::views::{
    ChapterMention, Decimal, Detail, Detailed, EpisodeSummary, Iso, ItemSummary, raw, raw_with,
};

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
    let user = cx.abs.me().await?;
    let min_idle = Duration::from_secs(u64::from(args.idle_days.unwrap_or(0)) * SECONDS_PER_DAY);
    let is_idle = |record: &&Progress| {
        record
            .last_update
            .is_none_or(|moment| cx.ports.clock.since(moment) >= min_idle)
    };
    let begun = user.media_progress.iter();
    let mut records = Vec::from_iter(begun.filter(|r| r.is_in_progress()).filter(is_idle));
    records.sort_by_key(|record| Reverse(record.last_update));
    let window = args.paging.window(25);
    let is_listed =
        |record: &&Progress| args.include_hidden || !record.hide_from_continue_listening;

    let mut media = Media::default();
    media.load_podcasts(&cx, &user, &mut records).await?;
    // The counts must leave out books that the user may no longer see.
    if !user.sees_everything() {
        let books = Vec::from_iter(records.iter().copied().filter(|r| r.episode_id.is_none()));
        if books.len() <= window.limit || user.is_allowed_no_tag() {
            media.load(&cx, &user, &books, &mut records).await?;
        } else {
            let ids = books.iter().map(|book| &*book.library_item_id).collect();
            let visible = cx.indexed(&user, &ids, MediaKind::Books).await?;
            records.retain(|r| r.episode_id.is_some() || visible.contains(&*r.library_item_id));
        }
    }
    // A record can outlive its item, and then the next one moves up into the page.
    let (page, total) = loop {
        let listed = Vec::from_iter(records.iter().copied().filter(is_listed));
        let (page, before) = (window.of(&listed), records.len());
        media.load(&cx, &user, page, &mut records).await?;
        if records.len() == before {
            break (page.to_vec(), listed.len());
        }
    };

    let show = |record: &&Progress| {
        let (item, episode) = media.of(record)?;
        Some(match args.detail {
            Detail::Compact => {
                let episode = episode.map(|episode| &episode.record);
                Detailed::Compact(entry(item, episode, record, args.speed.unwrap_or(1.0)))
            }
            Detail::Full => Detailed::Full(raw_entry(item, episode, record)),
        })
    };
    Ok(InProgress {
        page: window.info(total),
        speed: args.speed.map(Decimal::exact),
        num_hidden: Some(records.len() - total).filter(|hidden| *hidden > 0),
        library_items: page.iter().filter_map(show).collect(),
    })
}

/// The items and episodes that have been read so far, by id.
#[derive(Default)]
struct Media {
    items: HashMap<Id, Sourced<Item>>,
    episodes: HashMap<Id, Sourced<Episode>>,
}

type Found<'a> = (&'a Sourced<Item>, Option<&'a Sourced<Episode>>);

impl Media {
    fn of(&self, record: &Progress) -> Option<Found<'_>> {
        let item = self.items.get(&record.library_item_id)?;
        match &record.episode_id {
            Some(id) => Some((item, Some(self.episodes.get(id)?))),
            None => Some((item, None)),
        }
    }

    /// Takes podcasts from their libraries' lists, which leave out the episodes, and drops the
    /// records of those that are not there.
    async fn load_podcasts(
        &mut self,
        cx: &Context,
        user: &User,
        records: &mut Vec<&Progress>,
    ) -> Result<()> {
        if records.iter().any(|record| record.episode_id.is_some()) {
            for library in cx.library_ids(None, MediaKind::Podcasts).await? {
                let shows = cx.indexer().list::<Sourced<Item>>(&library).await?;
                let shows = shows.into_iter().filter(|show| user.can_see(show));
                self.items.extend(shows.map(|show| (show.id.clone(), show)));
            }
        }
        records.retain(|r| r.episode_id.is_none() || self.items.contains_key(&r.library_item_id));
        Ok(())
    }

    /// Reads what `wanted` are about, and drops from `records` those whose subject is hidden or gone.
    async fn load(
        &mut self,
        cx: &Context,
        user: &User,
        wanted: &[&Progress],
        records: &mut Vec<&Progress>,
    ) -> Result<()> {
        let (mut books, mut shows) = (Vec::new(), HashMap::<_, HashSet<_>>::new());
        for record in wanted.iter().filter(|record| self.of(record).is_none()) {
            match &record.episode_id {
                Some(id) => drop(shows.entry(&record.library_item_id).or_default().insert(id)),
                None => books.push(record.library_item_id.clone()),
            }
        }
        let books = cx.abs.visible_items(user, &books, |_| true);
        let (books, episodes): (Vec<Sourced<Item>>, _) = try_join!(books, cx.abs.episodes(&shows))?;
        self.items
            .extend(books.into_iter().map(|book| (book.id.clone(), book)));
        self.episodes
            .extend(episodes.into_iter().map(|found| (found.id.clone(), found)));
        let gone = wanted.iter().filter(|record| self.of(record).is_none());
        let gone: HashSet<_> = gone.map(|record| &record.id).collect();
        records.retain(|record| !gone.contains(&record.id));
        Ok(())
    }
}

fn entry(item: &Item, episode: Option<&Episode>, record: &Progress, speed: f64) -> Entry {
    let (length, chapters) = match episode {
        Some(episode) => (episode.duration(), &episode.chapters),
        None => (item.audio_length(), &item.media.chapters),
    };
    let remaining = record
        .length(length)
        .filter(|_| record.current_time > 0.0)
        .map(|length| (length - record.current_time).max(0.0));
    let mut item = ItemSummary::of_expanded(item);
    item.episode = episode.map(|episode| EpisodeSummary::new(episode, None));
    Entry {
        item,
        progress_percent: Decimal::percent(record.fraction(length)),
        current_time_seconds: Decimal::seconds(record.current_time),
        remaining_seconds: remaining.map(|seconds| Decimal::whole(seconds / speed)),
        chapter: ChapterMention::of_progress(chapters, record),
        last_update: record.last_update.map(Iso),
        hide_from_continue_listening: record.hide_from_continue_listening.then_some(true),
    }
}

/// The record as Audiobookshelf's own list of items in progress has it: without files or chapters.
fn raw_entry(item: &Sourced<Item>, episode: Option<&Sourced<Episode>>, record: &Progress) -> Value {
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
