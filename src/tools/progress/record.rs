use std::rc::Rc;

use futures_util::join;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::change::Change;
use super::playable::Playable;
use super::player;
use crate::abs::Id;
use crate::error::{Error, Result};
use crate::library::{Edition, NameMatch};
use crate::tools::args::{Moment, Position, Reference};
use crate::tools::context::Context;
use crate::tools::views::{ChapterList, Detail, Detailed, ProgressView, non_empty};

#[derive(Deserialize, JsonSchema)]
pub struct GetProgress {
    library_item_id: Reference,
    episode_id: Option<Id>,
    #[serde(default)]
    detail: Detail,
}

pub async fn get_media_progress(
    cx: Rc<Context>,
    args: GetProgress,
) -> Result<Detailed<ProgressView>> {
    let item = cx
        .audio_item_id(&args.library_item_id, NameMatch::Partial)
        .await?;
    let playable = Playable::load(&cx.abs, item, args.episode_id).await?;
    Ok(match &playable.progress {
        Some(stored) => args
            .detail
            .show(stored, |stored| playable.view(Some(stored))),
        None => Detailed::Compact(playable.view(None)),
    })
}

#[derive(Deserialize, JsonSchema)]
pub struct SetProgress {
    library_item_id: Reference,
    episode_id: Option<Id>,
    current_time: Option<Position>,
    /// 0.5 is halfway.
    #[schemars(range(min = 0, max = 1))]
    progress: Option<f64>,
    /// The book's own number, "Part 2, Chapter 3", or words of its title.
    chapter: Option<String>,
    /// Position in the chapter list, from 1.
    #[schemars(range(min = 1, max = 100_000))]
    chapter_index: Option<usize>,
    is_finished: Option<bool>,
    /// YYYY-MM-DD or ISO time; marks it finished.
    finished_at: Option<Moment>,
    hide_from_continue_listening: Option<bool>,
    /// These three restore an earlier record.
    started_at: Option<Moment>,
    #[schemars(range(min = 0, max = 1))]
    ebook_progress: Option<f64>,
    ebook_location: Option<String>,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Written {
    /// What a name was taken for.
    title: Option<String>,
    edition: Option<Edition>,
    /// What Audiobookshelf now holds.
    #[serde(flatten)]
    stored: Option<ProgressView>,
    /// Absent if it had not been started.
    previous: Option<ProgressView>,
    note: Option<String>,
    warning: Option<String>,
}

pub async fn set_media_progress(cx: Rc<Context>, args: SetProgress) -> Result<Written> {
    let (zone, now) = (cx.config.time_zone.as_ref(), cx.ports.clock.now());
    let [started_at, finished_at] = [&args.started_at, &args.finished_at]
        .map(|moment| moment.as_ref().map(|moment| moment.in_the_past(zone, now)));
    let (started_at, finished_at) = (started_at.transpose()?, finished_at.transpose()?);
    if finished_at.is_some() && args.is_finished == Some(false) {
        return Err(Error::invalid(
            "finished_at cannot go with is_finished=false.",
        ));
    }
    let item = cx
        .audio_item_id(&args.library_item_id, NameMatch::Exact)
        .await?;
    let playable = Playable::load(&cx.abs, item, args.episode_id.clone()).await?;
    let mut change = Change {
        position: position(&args, &playable)?,
        is_finished: args.is_finished.or(finished_at.map(|_| true)),
        finished_at,
        started_at,
        is_hidden: args.hide_from_continue_listening,
        ebook_progress: args.ebook_progress,
        ebook_location: args.ebook_location,
    };
    if change == Change::default() {
        return Err(Error::invalid(
            "There is nothing to change. Give current_time, progress, chapter, chapter_index, is_finished, finished_at or hide_from_continue_listening.",
        ));
    }
    let previous = playable.progress.as_deref();
    if started_at.is_some() && previous.is_some() {
        return Err(Error::invalid(
            "Audiobookshelf cannot change the start date of an existing record. Leave out started_at.",
        ));
    }
    if let (Some(position), None) = (change.position, change.is_finished) {
        let is_finished = playable.is_finished_at(&cx.abs, position).await?;
        if !is_finished && previous.is_some_and(|previous| previous.is_finished) {
            return Err(Error::invalid(
                "This is finished, and moving in it would erase its finish date. Nothing was \
                 changed. Add is_finished=true to move and keep the date, or is_finished=false to \
                 reopen it and give up the date.",
            ));
        }
        change.is_finished = Some(is_finished);
    }
    playable.write(&cx.abs, &change).await?;

    let (read_back, warning) = join!(playable.read_back(&cx.abs), player::warning(&cx, previous));
    let unread = read_back.is_err().then(|| {
        "The change was saved, but could not be read back. get_media_progress shows it.".into()
    });
    let counted = args
        .chapter
        .and_then(|typed| ChapterList::new(&playable.chapters).counting_note(&typed));
    let is_named = args.library_item_id.as_id().is_none();
    Ok(Written {
        title: playable.title.clone().filter(|_| is_named),
        edition: playable.edition.filter(|_| is_named),
        note: non_empty(unread.into_iter().chain(counted)).map(|notes| notes.join(" ")),
        stored: read_back.ok(),
        previous: previous.map(|previous| playable.view(Some(previous))),
        warning,
    })
}

/// The position that the arguments name. If they name it in several ways, those must agree.
fn position(args: &SetProgress, playable: &Playable) -> Result<Option<f64>> {
    let length = playable.length.unwrap_or(0.0);
    let by_chapter = ChapterList::new(&playable.chapters)
        .start_of(args.chapter.as_deref(), args.chapter_index)?;
    let named = [
        args.current_time.map(|position| position.0),
        by_chapter,
        args.progress
            .map(|fraction| fraction * playable.length.unwrap_or(1.0)),
    ];
    // An ebook's record has a position of 0, which comes back when the record is restored.
    let mut named = named
        .into_iter()
        .flatten()
        .filter(|position| length > 0.0 || *position != 0.0);
    let Some(position) = named.next() else {
        return Ok(None);
    };
    let position = Position(position).within(playable.length)?;
    if named.any(|other| (other - position).abs() > length / 100.0) {
        return Err(Error::invalid(
            "current_time, progress and chapter name different positions. Give only one of them.",
        ));
    }
    Ok(Some(position))
}
