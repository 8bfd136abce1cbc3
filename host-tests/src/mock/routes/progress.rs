//! Progress. The server derives neither the percentage from the position nor the reverse.

use serde_json::{Value, json};

use super::filters::has_progress;
use super::paging::sort_by;
use super::{Call, done, ok};
use crate::json::{Json, js_number};
use crate::mock::exchange::{Outcome, Stop, require, validate};
use crate::mock::state::{new_id, now};

/// The server copies any of these from a request into the record.
const COPIED: [&str; 7] = [
    "duration",
    "currentTime",
    "isFinished",
    "hideFromContinueListening",
    "ebookLocation",
    "ebookProgress",
    "finishedAt",
];

pub(super) fn get(call: &Call, item: &str, episode: Option<&str>) -> Outcome {
    ok(call
        .user()
        .progress_of(item, episode)
        .ok_or(Stop::status(404))?
        .clone())
}

/// The caller's records that `wanted` accepts, each with its minified item.
pub(super) fn latest_first<'a>(
    call: &'a Call,
    wanted: impl Fn(&Value) -> bool,
) -> Vec<(&'a Value, Value)> {
    let with_item = |record: &'a Value| {
        let item = call.state.item(record["libraryItemId"].text())?;
        let episode = item.episode(record["episodeId"].text());
        Some((
            record,
            episode.map_or_else(|| item.listed.clone(), |episode| item.listed_with(episode)),
        ))
    };
    let mut entries = call
        .user()
        .progress
        .iter()
        .filter(|record| wanted(record))
        .filter_map(with_item)
        .collect();
    sort_by(&mut entries, true, |(record, _)| {
        record["lastUpdate"].clone()
    });
    entries
}

/// Includes items that are hidden from Continue Listening.
pub(super) fn items(call: &Call) -> Outcome {
    let entries = latest_first(call, |record| has_progress(record, "in-progress")).into_iter();
    let entries = entries
        .map(|(record, item)| item.with(json!({"progressLastUpdate": record["lastUpdate"]})));
    ok(json!({"libraryItems": entries.take(call.request.count("limit", 25)).collect::<Value>()}))
}

/// Does not check that the caller can see the item, nor that the episode belongs to it.
pub(super) fn set(call: &mut Call, item: &str, episode: Option<&str>, change: &Value) -> Outcome {
    let media = if let Some(id) = episode {
        let known = call
            .state
            .items
            .iter()
            .find_map(|podcast| podcast.episode(id));
        known.ok_or(Stop::message(404, "Episode not found"))?["id"].clone()
    } else {
        let book = call
            .state
            .item(item)
            .ok_or(Stop::message(404, "Library item not found"))?;
        validate(!book.is_podcast(), "Library item is not a book")?;
        book.media()["id"].clone()
    };
    let user = call.user_mut();
    if let Some(record) = user
        .progress
        .iter_mut()
        .find(|record| record["mediaItemId"] == media)
    {
        update(record, change.clone());
        return done();
    }
    let finished = change["isFinished"].flag();
    let number = |key: &str| js_number(change[key].number());
    user.progress.push(json!({
        "id": new_id(), "userId": user.id(), "libraryItemId": item, "episodeId": episode, "mediaItemId": media,
        "mediaItemType": if episode.is_some() { "podcastEpisode" } else { "book" },
        "duration": number("duration"), "progress": if finished { json!(1) } else { number("progress") },
        "currentTime": number("currentTime"), "isFinished": finished,
        "hideFromContinueListening": change["hideFromContinueListening"].flag(),
        "ebookLocation": change["ebookLocation"], "ebookProgress": number("ebookProgress"),
        "lastUpdate": now(), "startedAt": time_or_now(&change["createdAt"]),
        "finishedAt": finished.then(|| time_or_now(&change["finishedAt"])),
    }));
    done()
}

fn time_or_now(time: &Value) -> i64 {
    time.as_i64().unwrap_or_else(now)
}

fn update(record: &mut Value, mut change: Value) {
    let (was_finished, was_at) = (record["isFinished"].flag(), record["currentTime"].number());
    let duration = record["duration"].number();
    let ratio = if duration > 0.0 {
        (was_at / duration).clamp(0.0, 1.0)
    } else {
        0.0
    };
    match (change["isFinished"].as_bool(), change["progress"].as_f64()) {
        (Some(true), _) if !was_finished => {
            change["finishedAt"] = json!(time_or_now(&change["finishedAt"]));
            record["progress"] = json!(1);
        }
        (Some(false), _) if was_finished => {
            change = change.with(json!({"finishedAt": null, "currentTime": 0}));
            record["progress"] = json!(0);
        }
        (None, Some(progress)) if progress != ratio => {
            record["progress"] = js_number(progress.clamp(0.0, 1.0))
        }
        _ => {}
    }
    for key in COPIED {
        if let Some(value) = change.get(key) {
            record[key] = value.as_f64().map_or_else(|| value.clone(), js_number);
        }
    }
    let (position, duration) = (record["currentTime"].number(), record["duration"].number());
    let moved = position != was_at;
    if moved && !change["hideFromContinueListening"].flag() {
        record["hideFromContinueListening"] = json!(false);
    }
    let at_end = duration > 0.0
        && match change["markAsFinishedPercentComplete"]
            .as_f64()
            .filter(|&percent| percent > 0.0)
        {
            Some(percent) => percent / 100.0 < (position / duration).min(1.0),
            None => {
                duration - position
                    < change["markAsFinishedTimeRemaining"]
                        .as_f64()
                        .unwrap_or(10.0)
            }
        };
    let settled = match record["isFinished"].flag() {
        false if at_end => {
            json!({"isFinished": true, "finishedAt": time_or_now(&record["finishedAt"]), "progress": 1})
        }
        true if moved && !at_end => json!({"isFinished": false, "finishedAt": null}),
        _ => json!({}),
    };
    *record = record
        .take()
        .with(settled)
        .with(json!({"lastUpdate": time_or_now(&change["lastUpdate"])}));
}

/// Hides the entries that failed.
pub(super) fn set_many(call: &mut Call) -> Outcome {
    let changes = call.request.body.list();
    validate(!changes.is_empty(), "Missing request payload")?;
    for change in changes {
        set(
            call,
            change["libraryItemId"].text(),
            change["episodeId"].as_str(),
            change,
        )
        .ok();
    }
    done()
}

/// Takes the record's id. 2.26.0 answers 200 for any id and does not check whose it is.
pub(super) fn delete(call: &mut Call, id: &str) -> Outcome {
    require(
        call.state.is_old() || call.user().progress.iter().any(|record| record["id"] == id),
        404,
    )?;
    for user in &mut call.state.users {
        user.progress.retain(|record| record["id"] != id);
    }
    done()
}
