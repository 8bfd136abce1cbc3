//! Ordering a user's bookmarks, and finding the one that a typed time means.

use crate::abs::Id;
use crate::abs::lenient::Sourced;
use crate::abs::records::{Bookmark, Item, User};
use crate::error::{Error, Result};

const MAX_SUGGESTED_TIMES: usize = 10;

/// Sorts bookmarks by book, and within a book by time.
pub fn sort_bookmarks(bookmarks: &mut [Sourced<Bookmark>]) {
    bookmarks.sort_by(|a, b| {
        a.library_item_id
            .cmp(&b.library_item_id)
            .then(a.time.total_cmp(&b.time))
    });
}

/// The user's position in `book`, where a bookmark goes unless it is given a time.
pub(crate) fn current_position(user: &User, book: &Item) -> Result<f64> {
    let record = user.progress_index().get(&book.id).ok_or_else(|| {
        Error::invalid("This book has not been started, so it has no current position. Give time.")
    })?;
    // A player can report a position slightly past the end.
    Ok(record.current_time.min(book.audio_length().unwrap_or(0.0)))
}

/// Finds the bookmark at exactly `time`. A whole second also finds the only bookmark within that
/// second, because a time typed as `1:02:03` has lost its fraction.
pub fn find_bookmark<'a>(user: &'a User, book: &Id, time: f64) -> Result<&'a Bookmark> {
    if let Some(exact) = user
        .bookmarks_in(book)
        .find(|bookmark| bookmark.time == time)
    {
        return Ok(exact);
    }
    let mut near = user
        .bookmarks_in(book)
        .filter(|bookmark| time.fract() == 0.0 && (time..time + 1.0).contains(&bookmark.time));
    if let (Some(only), None) = (near.next(), near.next()) {
        return Ok(only);
    }
    let mut times: Vec<_> = user
        .bookmarks_in(book)
        .map(|bookmark| bookmark.time)
        .collect();
    times.sort_by(|a, b| (a - time).abs().total_cmp(&(b - time).abs()));
    times.truncate(MAX_SUGGESTED_TIMES);
    Err(Error::not_found(format!(
        "This book has no bookmark at exactly {time} seconds. The nearest are at: {times:?}."
    )))
}
