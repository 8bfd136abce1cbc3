//! Finds the book or episode that the user heard last.
//!
//! The latest progress record is not always that one, because hiding a book or marking it finished
//! updates its record too. The list of all sessions would tell, but Audiobookshelf loads the user's
//! whole history for it. So the latest few records are checked against their own sessions.
//! The history is read only if that cannot settle it, as after an undo of many records.

use std::cmp::Reverse;

use jiff::{SignedDuration, Timestamp};

use crate::abs::records::{Progress, User};
use crate::abs::{Client, Page};
use crate::error::Result;

/// How many unfinished records are checked, and how many finished ones.
const MAX_CHECKED: usize = 5;
/// More records than that within this time were changed by a program, not by listening.
const BULK_CHANGE: SignedDuration = SignedDuration::from_mins(1);
const HISTORY_PAGE: Page = Page { page: 0, limit: 10 };

/// Returns the one of `records` that was heard last, among those that the user may still see.
pub(crate) async fn last_heard<'a>(
    abs: &Client,
    records: impl Iterator<Item = &'a Progress>,
) -> Result<Option<&'a Progress>> {
    let mut records = Vec::from_iter(records.filter(|record| has_audio_position(record)));
    records.sort_by_key(|record| Reverse(record.last_update));
    let mut counts = [0, 0];
    let (checked, unchecked): (Vec<&Progress>, Vec<_>) = records.iter().partition(|record| {
        let count = &mut counts[usize::from(record.is_finished)];
        *count += 1;
        *count <= MAX_CHECKED
    });
    let mut latest: Option<(Timestamp, &Progress)> = None;
    for record in checked {
        // Listening updates the record, so no older record can have been heard later.
        if latest.is_some_and(|(heard, _)| Some(heard) >= record.last_update) {
            break;
        }
        let heard = heard_at(abs, record).await?;
        if heard > latest.map(|(heard, _)| heard) {
            latest = heard.zip(Some(record));
        }
    }
    let next_unfinished = unchecked.iter().find(|record| !record.is_finished);
    let is_unsettled = next_unfinished
        .and_then(|record| record.last_update)
        .is_some_and(|updated| {
            latest.is_none_or(|(heard, _)| heard.duration_since(updated) < BULK_CHANGE)
        });
    if is_unsettled && let Some(record) = last_in_history(abs, &records).await? {
        return Ok(Some(record));
    }
    Ok(latest.map(|(_, record)| record))
}

/// Returns the latest of the user's records that have a position in an ebook.
pub(crate) fn last_read(user: &User) -> Option<&Progress> {
    let records = user.media_progress.iter();
    let read = records.filter(|it| it.ebook_location.is_some() || it.ebook_progress > 0.0);
    read.max_by_key(|record| record.last_update)
}

/// Returns the one of `records` that has the latest session, among those that the user may see.
async fn last_in_history<'a>(
    abs: &Client,
    records: &[&'a Progress],
) -> Result<Option<&'a Progress>> {
    for session in abs.sessions(HISTORY_PAGE).await?.0 {
        let is_its_record = |record: &&&Progress| {
            session.library_item_id.as_ref() == Some(&record.library_item_id)
                && session.episode_id == record.episode_id
        };
        if let Some(record) = records.iter().find(is_its_record)
            && abs.sessions_of(record, 1).await?.is_some()
        {
            return Ok(Some(record));
        }
    }
    Ok(None)
}

/// True also for a book that was moved back to its start, but not for one that was only read as an
/// ebook or marked finished.
fn has_audio_position(record: &Progress) -> bool {
    record.current_time > 0.0
        || (record.duration > 0.0 && !record.is_finished && record.ebook_progress <= 0.0)
}

async fn heard_at(abs: &Client, record: &Progress) -> Result<Option<Timestamp>> {
    let Some(sessions) = abs.sessions_of(record, 1).await? else {
        return Ok(None);
    };
    // Some apps save a position and no session.
    let is_current = !record.is_finished && !record.hide_from_continue_listening;
    Ok(match sessions.first() {
        Some(session) => session.updated_at,
        None => record.last_update.filter(|_| is_current),
    })
}
