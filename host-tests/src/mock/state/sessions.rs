//! The listening history that the recorded server was given.

use jiff::civil::{Date, date};
use jiff::{Timestamp, ToSpan, tz::TimeZone};
use serde_json::{Value, json};

use super::{Item, State, new_id};
use crate::json::{Json, js_number};
use crate::recording::recorded;

/// A book, its first evening, and the share of it heard in four sessions, two days apart.
const BOOKS: [(&str, Date, f64); 7] = [
    ("scarlet", date(2024, 2, 3), 1.0),
    ("oz1", date(2024, 7, 10), 1.0),
    ("lantern1", date(2024, 12, 27), 1.0),
    ("lantern2", date(2025, 4, 5), 1.0),
    ("multi_file", date(2025, 6, 1), 0.25),
    ("neko", date(2025, 9, 14), 0.1),
    ("sign", date(2025, 11, 2), 0.5),
];
/// The first episodes of `science`, each heard in one session.
const EPISODES: [(Date, f64); 2] = [(date(2025, 3, 10), 1.0), (date(2025, 3, 17), 0.25)];

pub(super) fn history(state: &State, user: &str) -> Vec<Value> {
    let model = recorded("listening_sessions")["sessions"][0]
        .take()
        .with(json!({"userId": user}));
    let mut sessions = Vec::new();
    for (key, first, share) in BOOKS {
        let book = state.keyed(key);
        let length = book.duration() * share / 4.0;
        for n in 0..4 {
            let when = timing(
                evening(first + (2 * n).days()),
                length * f64::from(n),
                length,
            );
            sessions.push(model.clone().with(subject(book)).with(when));
        }
    }
    let podcast = state.keyed("science");
    for (episode, (day, share)) in podcast.episodes.iter().zip(EPISODES) {
        let played = json!({
            "bookId": null, "episodeId": episode["id"], "duration": episode["duration"],
            "displayAuthor": "",
        });
        let when = timing(evening(day), 0.0, episode["duration"].number() * share);
        sessions.push(model.clone().with(subject(podcast)).with(played).with(when));
    }
    sessions.sort_by_key(|session| std::cmp::Reverse(session["updatedAt"].as_i64()));
    sessions
}

pub(super) fn subject(item: &Item) -> Value {
    json!({
        "id": new_id(), "libraryId": item.library(), "libraryItemId": item.id(), "bookId": item.media()["id"],
        "mediaType": item.listed["mediaType"], "mediaMetadata": item.plain()["media"]["metadata"],
        "displayTitle": item.title(), "displayAuthor": item.metadata()["authorName"],
        "coverPath": item.media()["coverPath"], "duration": item.media()["duration"],
    })
}

fn evening(day: Date) -> Timestamp {
    let time = TimeZone::UTC.to_timestamp(day.at(19, 0, 0, 0));
    time.expect("a valid date")
}

pub(super) fn timing(began: Timestamp, position: f64, length: f64) -> Value {
    let (day, began) = (
        TimeZone::UTC.to_datetime(began).date(),
        began.as_millisecond(),
    );
    json!({
        "date": day.to_string(), "dayOfWeek": day.strftime("%A").to_string(), "timeListening": js_number(length),
        "startTime": js_number(position), "currentTime": js_number(position + length),
        "startedAt": began, "updatedAt": began + (length * 1000.0) as i64,
    })
}
