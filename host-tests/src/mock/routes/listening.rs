//! Listening sessions and the statistics made from them.

use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde_json::{Value, json};

use super::{Call, ok};
use crate::json::{Json, js_number};
use crate::mock::exchange::{Outcome, Stop, require, validate};
use crate::recording::recorded;

pub(super) fn sessions(call: &Call) -> Outcome {
    page_of(call, call.user().sessions.iter())
}

pub(super) fn sessions_of_item(call: &Call, item: &str, episode: Option<&str>) -> Outcome {
    let found = call.state.item(item).ok_or(Stop::status(404))?;
    require(call.state.is_old() || call.user().sees(found), 403)?;
    let is_its =
        |one: &&Value| one["libraryItemId"] == item && one["episodeId"].as_str() == episode;
    page_of(call, call.user().sessions.iter().filter(is_its))
}

/// Only 2.36.0 gives the server's time zone.
pub(super) fn authorize(call: &Call) -> Outcome {
    let settings = match call.state.is_old() {
        true => json!({}),
        false => json!({"timeZone": "UTC"}),
    };
    let device = |name| json!({"name": name, "email": "reader@example.com"});
    let devices = Vec::from_iter(call.user().ereaders.iter().map(device));
    ok(json!({"user": call.user().me(), "serverSettings": settings, "ereaderDevices": devices}))
}

fn page_of<'a>(call: &Call, all: impl Iterator<Item = &'a Value>) -> Outcome {
    let all = Vec::from_iter(all);
    let (size, page) = (
        call.request.count("itemsPerPage", 10),
        call.request.count("page", 0),
    );
    ok(json!({
        "total": all.len(), "numPages": all.len().div_ceil(size), "page": page, "itemsPerPage": size,
        "sessions": all.chunks(size).nth(page).unwrap_or_default(),
    }))
}

pub(super) fn stats(call: &Call) -> Outcome {
    let sessions = &call.user().sessions;
    let mut stats = recorded("listening_stats_empty");
    for session in sessions {
        let add = |total: &mut Value| {
            *total = js_number(total.number() + session["timeListening"].number())
        };
        add(&mut stats["totalTime"]);
        add(&mut stats["days"][session["date"].text()]);
        add(&mut stats["dayOfWeek"][session["dayOfWeek"].text()]);
        let item = &mut stats["items"][session["libraryItemId"].text()];
        item["id"] = session["libraryItemId"].clone();
        add(&mut item["timeListening"]);
        item["mediaMetadata"] = session["mediaMetadata"].clone();
    }
    let today = Timestamp::now().strftime("%F").to_string();
    stats["today"] = js_number(stats["days"][today].number());
    ok(stats.with(json!({"recentSessions": sessions.chunks(10).next().unwrap_or_default()})))
}

/// The count and the total are those of the sessions that began in the year. The rest is a recorded
/// answer, which holds for the seeded history only.
pub(super) fn year(call: &Call, year: &str) -> Outcome {
    validate(
        year.parse()
            .is_ok_and(|year: u32| (2000..=9999).contains(&year)),
        "Invalid year",
    )?;
    let listened = matches!(year, "2024" | "2025") && !call.user().sessions.is_empty();
    let review = recorded(&format!(
        "year_stats_{}",
        if listened { year } else { "empty" }
    ));
    let (mut count, mut seconds) = (0, 0.0);
    let number = year.parse::<i16>().ok();
    for session in &call.user().sessions {
        let start = Timestamp::from_millisecond(session["startedAt"].number() as i64);
        if start
            .ok()
            .map(|start| TimeZone::UTC.to_datetime(start).year())
            != number
        {
            continue;
        }
        let lists = ["authors", "narrators", "genres"].map(|key| &session["mediaMetadata"][key]);
        if lists.iter().any(|list| list.is_string()) {
            return Err(Stop::Exit(
                "a year's review of a session that has a text for a list",
            ));
        }
        count += 1;
        seconds += session["timeListening"].number();
    }
    ok(review.with(
        json!({"totalListeningSessions": count, "totalListeningTime": js_number(seconds.round())}),
    ))
}
