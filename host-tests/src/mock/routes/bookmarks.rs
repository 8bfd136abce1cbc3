//! Bookmarks, whose key is the item and the exact time.

use serde_json::json;

use super::{Call, done, ok};
use crate::json::{Json, js_number};
use crate::mock::exchange::{Outcome, Stop, require, validate};
use crate::mock::state::now;

pub(super) fn of_item(call: &Call, item: &str) -> Outcome {
    call.item(item)?;
    let bookmarks = call
        .user()
        .bookmarks
        .iter()
        .filter(|bookmark| bookmark["libraryItemId"] == item);
    ok(json!({"bookmarks": bookmarks.collect::<Vec<_>>()}))
}

/// The place of the bookmark among the caller's. 2.26.0 does not check access to the item.
fn find(call: &Call, item: &str, time: f64) -> Result<Option<usize>, Stop> {
    let found = call.state.item(item).ok_or(Stop::status(404))?;
    require(call.state.is_old() || call.user().sees(found), 403)?;
    Ok(call
        .user()
        .bookmarks
        .iter()
        .position(|mark| mark["libraryItemId"] == item && mark["time"].number() == time))
}

/// Creating a bookmark that exists renames it.
pub(super) fn save(call: &mut Call, item: &str) -> Outcome {
    let request = call.request;
    let (time, title) = (&request.body["time"], &request.body["title"]);
    let place = find(call, item, time.number())?;
    validate(time.is_number(), "Invalid time")?;
    validate(!title.text().is_empty(), "Invalid title")?;
    let bookmarks = &mut call.user_mut().bookmarks;
    if let Some(place) = place {
        bookmarks[place]["title"] = title.clone();
        return ok(bookmarks[place].clone());
    }
    require(request.method == "POST", 404)?;
    let bookmark = json!({"libraryItemId": item, "time": js_number(time.number()), "title": title, "createdAt": now()});
    bookmarks.push(bookmark.clone());
    ok(bookmark)
}

pub(super) fn delete(call: &mut Call, item: &str, time: &str) -> Outcome {
    let time = time
        .parse()
        .map_err(|_| Stop::message(400, "Invalid time"))?;
    let place = find(call, item, time)?.ok_or(Stop::status(404))?;
    call.user_mut().bookmarks.remove(place);
    done()
}
