//! Changing the progress in one book or episode.

use std::rc::Rc;

use futures_util::join;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::active_player::active_player_warning;
use super::by_words::{Destination, SyncDirection, WordsMove};
use super::undo_token::{Undo, with_undo_token};
use crate::abs::Id;
use crate::abs::api::progress::ProgressUpdate;
use crate::error::{Error, Result};
use crate::library::progress::last_heard::last_read;
use crate::library::progress::media::BookOrEpisode;
use crate::library::progress::moves::{Move, resumes_just_finished};
use crate::library::{Edition, NameMatch};
use crate::tools::args::{Moment, Offset, Position, Reference};
use crate::tools::context::Context;
use crate::tools::presets::Preset;
use crate::tools::tool::{Access, Tool};
use crate::tools::views::{ChapterList, Decimal, ProgressView, non_empty};

pub(super) fn tools() -> Vec<Tool> {
    vec![
        Tool::named(
            "set_media_progress",
            "Set progress",
            "Moves the position (by current_time, move_by, progress, chapter, passage or sync), \
             finishes or reopens, or hides from Continue Listening. Takes ids or titles; defaults to the item \
             heard last. Moving in a finished book needs is_finished. Reopening without a position \
             starts over. Returns the new and the previous state.",
        )
        .writes(Access::Overwrite, set_media_progress)
        .not_idempotent()
        .in_presets(&[Preset::Essential, Preset::Listener, Preset::Classic]),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct SetProgress {
    library_item_id: Option<Reference>,
    episode_id: Option<Reference>,
    current_time: Option<Position>,
    /// Signed: -20m, +90s.
    #[schemars(with = "Option<String>")]
    move_by: Option<Offset>,
    /// 0.5 is halfway.
    #[schemars(range(min = 0, max = 1))]
    progress: Option<f64>,
    /// The book's own number, "Part 2, Chapter 3", words of its title, next or previous.
    chapter: Option<String>,
    /// Position in the chapter list, from 1.
    #[schemars(range(min = 1, max = 100_000))]
    chapter_index: Option<usize>,
    /// A few words of the book to go to.
    passage: Option<String>,
    sync: Option<SyncDirection>,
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
struct UpdatedProgress {
    /// The title of the book or episode, unless the call gave its id.
    title: Option<String>,
    edition: Option<Edition>,
    /// What Audiobookshelf now holds.
    #[serde(flatten)]
    stored: Option<ProgressView>,
    /// Absent if it had not been started.
    previous: Option<ProgressView>,
    /// After `passage` or `sync`: by how much the place may be off.
    margin_seconds: Option<Decimal>,
    /// After `passage`: the book's words that were taken for it.
    matched_words: Option<String>,
    /// After `to_ebook`: words at the place, to search for on an e-reader.
    search_phrase: Option<String>,
    undo_token: Option<String>,
    note: Option<String>,
    warning: Option<String>,
}

async fn set_media_progress(cx: Rc<Context>, args: SetProgress) -> Result<UpdatedProgress> {
    let (zone, now) = (cx.config.time_zone.as_ref(), cx.ports.clock.now());
    let [started_at, finished_at] = [&args.started_at, &args.finished_at]
        .map(|moment| moment.as_ref().map(|moment| moment.in_the_past(zone, now)));
    let (started_at, finished_at) = (started_at.transpose()?, finished_at.transpose()?);
    if finished_at.is_some() && args.is_finished == Some(false) {
        return Err(Error::invalid(
            "finished_at cannot go with is_finished=false.",
        ));
    }
    let words_move = args.words_move()?;
    let (named, episode) = named_media(&cx, &args).await?;
    let by_words = match words_move {
        Some(words_move) => (words_move.destination(&cx, &named, episode.as_ref())).await?,
        None => Destination {
            item: named.clone(),
            ..Destination::default()
        },
    };
    let media = BookOrEpisode::load(&cx.abs, by_words.item, episode).await?;
    let is_named = media.item != named
        || (args.episode_id.as_ref().or(args.library_item_id.as_ref()))
            .and_then(Reference::as_id)
            .is_none();
    let name_default = |mut error: Error| {
        if let (None, Some(title)) = (&args.library_item_id, &media.title) {
            error.message += &format!(" The item heard last is {title:?}.");
        }
        error
    };
    let (position, mut notes) = requested_position(&args, &media).map_err(name_default)?;
    notes.extend(by_words.notes);
    let mut is_finished = args.is_finished.or(finished_at.map(|_| true));
    let resumes = |position| resumes_just_finished(&media, position, &*cx.ports.clock);
    if is_finished.is_none() && args.relative_move().is_some() && position.is_some_and(resumes) {
        is_finished = Some(false);
        notes.push("It had just been finished, and is now in progress again.".into());
    }
    let update = ProgressUpdate {
        position: position.or(by_words.update.position),
        is_finished,
        finished_at,
        started_at,
        is_hidden: args.hide_from_continue_listening,
        ebook_progress: args.ebook_progress.or(by_words.update.ebook_progress),
        ebook_location: (args.ebook_location.clone()).or(by_words.update.ebook_location),
    };
    if update == ProgressUpdate::default() && words_move.is_none() {
        return Err(Error::invalid(
            "There is nothing to change. Give current_time, move_by, progress, chapter, chapter_index, passage, sync, is_finished, finished_at or hide_from_continue_listening.",
        ));
    }
    let previous = media.progress.as_deref();
    let update = media
        .complete_update(&cx.abs, update)
        .await
        .map_err(name_default)?;
    let previous_view = ProgressView::of_media(&media, previous);
    let written = cx.abs.update_progress(&media.target(), &update).await;
    let written = written.map_err(|error| error.with_previous(&previous_view));
    with_undo_token(&cx, &[media.target()], written).await?;
    let (read_back, warning) = join!(
        cx.abs.progress(&media.item, media.episode.as_ref()),
        active_player_warning(&cx, previous)
    );
    let stored = read_back.as_ref().ok().and_then(Option::as_ref);
    let undo = Undo::save_one(&cx, media.target(), stored).await;
    let read_back_note = read_back.is_err().then(|| {
        "The change was saved, but could not be read back. get_media_progress shows it.".into()
    });
    let chapter_note = args
        .chapter
        .and_then(|typed| ChapterList::new(&media.chapters).counting_note(&typed));
    notes.extend(read_back_note.into_iter().chain(chapter_note));
    notes.extend(undo.note);
    Ok(UpdatedProgress {
        title: media.title.clone().filter(|_| is_named),
        edition: media.edition.filter(|_| is_named),
        note: non_empty(notes).map(|notes| notes.join(" ")),
        stored: read_back
            .ok()
            .map(|stored| ProgressView::of_media(&media, stored.as_deref())),
        previous: previous.and(Some(previous_view)),
        margin_seconds: by_words.margin.map(Decimal::whole),
        matched_words: by_words.matched,
        search_phrase: by_words.phrase,
        undo_token: undo.token,
        warning,
    })
}

impl SetProgress {
    fn relative_move(&self) -> Option<Move> {
        // Models send 0 for an argument that they do not use.
        let offset = self.move_by.filter(|offset| offset.0 != 0.0);
        offset
            .map(|offset| Move::By(offset.0))
            .or_else(|| Move::of_chapter(self.chapter.as_deref()?))
    }

    fn words_move(&self) -> Result<Option<WordsMove<'_>>> {
        let passage = self.passage.as_deref().map(WordsMove::Passage);
        let has_other_move = self.relative_move().is_some()
            || self.chapter.is_some()
            || self.chapter_index.is_some()
            || self.current_time.is_some()
            || self.progress.is_some()
            || self.ebook_location.is_some();
        match (passage, self.sync.map(WordsMove::Sync)) {
            (None, None) => Ok(None),
            (Some(only), None) | (None, Some(only)) if !has_other_move => Ok(Some(only)),
            _ => Err(Error::invalid(
                "passage and sync each name a position, so give no other beside them.",
            )),
        }
    }
}

/// Returns the book or episode that the arguments name, or else the one heard last. A move from
/// the ebook is from the one read last.
async fn named_media(cx: &Context, args: &SetProgress) -> Result<(Id, Option<Id>)> {
    let (item, episode) = (args.library_item_id.as_ref(), args.episode_id.as_ref());
    if args.sync == Some(SyncDirection::FromEbook)
        && item.or(episode).is_none()
        && let Some(record) = last_read(&cx.abs.me().await?)
    {
        return Ok((record.library_item_id.clone(), None));
    }
    cx.named_or_last_heard(item, episode, NameMatch::Exact)
        .await
}

/// The position that the arguments ask for, and notes on it for the result.
fn requested_position(
    args: &SetProgress,
    media: &BookOrEpisode,
) -> Result<(Option<f64>, Vec<String>)> {
    let Some(relative) = args.relative_move() else {
        return Ok((absolute_position(args, media)?, Vec::new()));
    };
    if args.current_time.is_some()
        || args.progress.is_some()
        || args.chapter_index.is_some()
        || (matches!(relative, Move::By(_)) && args.chapter.is_some())
    {
        return Err(Error::invalid(
            "Give only one of move_by, chapter, chapter_index, current_time and progress.",
        ));
    }
    let (position, note) = relative.destination(media)?;
    let position = Position(position).within(media.length)?;
    Ok((Some(position), Vec::from_iter(note.map(String::from))))
}

/// The position that the arguments name. If they name it in several ways, those must agree.
fn absolute_position(args: &SetProgress, media: &BookOrEpisode) -> Result<Option<f64>> {
    let length = media.length.unwrap_or(0.0);
    let by_chapter =
        ChapterList::new(&media.chapters).start_of(args.chapter.as_deref(), args.chapter_index)?;
    let named = [
        args.current_time.map(|position| position.0),
        by_chapter,
        args.progress
            .map(|fraction| fraction * media.length.unwrap_or(1.0)),
    ];
    // An ebook's record has a position of 0, which comes back when the record is restored.
    let mut named = named
        .into_iter()
        .flatten()
        .filter(|position| length > 0.0 || *position != 0.0);
    let Some(position) = named.next() else {
        return Ok(None);
    };
    let position = Position(position).within(media.length)?;
    if named.any(|other| (other - position).abs() > length / 100.0) {
        return Err(Error::invalid(
            "current_time, progress and chapter name different positions. Give only one of them.",
        ));
    }
    Ok(Some(position))
}
