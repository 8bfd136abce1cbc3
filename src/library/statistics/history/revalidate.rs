//! Brings a cached history up to date, with requests that Audiobookshelf filters in its database.
//!
//! Listening updates a progress record, so the latest sessions of each changed record are read again.
//! A deleted session changes no record, and one that an app syncs late may not. So the result must
//! also have the count and the seconds of Audiobookshelf's review of each year that matters.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashSet};

use futures_util::{StreamExt, TryStreamExt, stream};
use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::period::{Period, years_at};
use super::sessions::{History, Session};
use crate::abs::api::listening::REVIEWED_YEARS;
use crate::abs::records::{ListeningSession, User, YearStats};
use crate::abs::{Client, PARALLEL_REQUESTS};
use crate::error::Result;

/// These two limits keep a call within the requests that a Worker may send.
const MAX_CHANGED_RECORDS: usize = 8;
const MAX_YEARS: usize = 14;
const SESSIONS_PER_RECORD: usize = 25;
/// A review rounds its total to whole seconds, and adds the sessions up in a random order.
const TOLERANCE_SECONDS: f64 = 0.501;

/// Returns the history as it is now in `period`, or `None` if it has to be read again.
pub(super) async fn revalidate(
    mut history: History,
    abs: &Client,
    user: &User,
    period: &Period,
    now: Timestamp,
) -> Result<Option<History>> {
    let is_known = |time| history.progress_times.contains(&time);
    let records = user.media_progress.iter();
    let changed = Vec::from_iter(records.filter(|record| !record.last_update.is_none_or(is_known)));
    if changed.len() > MAX_CHANGED_RECORDS {
        return Ok(None);
    }
    let latest = stream::iter(changed).map(|record| abs.sessions_of(record, SESSIONS_PER_RECORD));
    let latest: Vec<_> = latest.buffered(PARALLEL_REQUESTS).try_collect().await?;
    merge(&mut history, latest.into_iter().flatten().flatten());

    let Some(years) = years_to_check(&history, period, now) else {
        return Ok(None);
    };
    let reviews = stream::iter(&years).map(|year| abs.year_stats(*year));
    let reviews: Vec<_> = reviews.buffered(PARALLEL_REQUESTS).try_collect().await?;
    // A server that does not name its time zone is most likely in the user's, or in UTC.
    let zones = match &history.server_zone {
        Some(zone) => vec![zone.clone()],
        None => period.zone.iter().cloned().chain([TimeZone::UTC]).collect(),
    };
    let agrees = |zone: &TimeZone| agrees_with(&history, years.iter().zip(&reviews), zone);
    Ok(zones.iter().any(agrees).then_some(history))
}

/// Adds `sessions`. Each replaces the session of its item that began at the same moment.
fn merge(history: &mut History, sessions: impl Iterator<Item = ListeningSession>) {
    let start = |session: &Session| session.timing.span.map(|(start, _)| start);
    let item = |session: &Session| session.item.as_ref().map(|item| item.0.clone());
    let cached = history.sessions.len();
    for session in sessions {
        history.push(session);
    }
    let latest = history.sessions.split_off(cached);
    if latest.is_empty() {
        return;
    }
    let replaced: HashSet<_> = latest.iter().map(|new| (item(new), start(new))).collect();
    let all = &mut history.sessions;
    all.retain(|old| !replaced.contains(&(item(old), start(old))));
    all.extend(latest);
    all.sort_by_key(|session| Reverse(session.timing.span.map(|(_, end)| end)));
}

/// Returns the years whose reviews cover `period`, or `None` if reviews cannot vouch for it.
fn years_to_check(history: &History, period: &Period, now: Timestamp) -> Option<BTreeSet<i16>> {
    let timings = history.sessions.iter().map(|session| &session.timing);
    let of_sessions = timings.clone().filter_map(|timing| period.years_of(timing));
    let mut years = BTreeSet::new();
    years.extend(of_sessions.flatten());
    let (first, last) = period.years(now).into_inner();
    let needed_from = years.first().map_or(first, |year| first.min(*year));
    // A period without a start is checked from the year before the first session.
    let starts = timings.filter_map(|timing| Some(timing.span?.0));
    let oldest = starts
        .min()
        .map_or(last, |start| last.min(*years_at(start).start()));
    years.extend(first.max(oldest - 1).max(*REVIEWED_YEARS.start())..=last);
    let can_check = !history.breaks_year_stats
        && history
            .first_whole_year
            .is_none_or(|year| year <= needed_from)
        && years.len() <= MAX_YEARS
        && years.iter().all(|year| REVIEWED_YEARS.contains(year));
    can_check.then_some(years)
}

/// True if the sessions that began in each year, in `zone`, are as many and as long as its review says.
fn agrees_with<'a>(
    history: &History,
    mut reviews: impl Iterator<Item = (&'a i16, &'a YearStats)>,
    zone: &TimeZone,
) -> bool {
    let mut totals = BTreeMap::<i16, (u64, f64)>::new();
    for Session { timing, .. } in &history.sessions {
        if let Some((start, _)) = timing.span {
            let (count, seconds) = totals.entry(zone.to_datetime(start).year()).or_default();
            *count += 1;
            *seconds += timing.seconds;
        }
    }
    reviews.all(|(year, review)| {
        let (count, seconds) = totals.get(year).copied().unwrap_or_default();
        review.total_listening_sessions == Some(count)
            && (review.total_listening_time - seconds).abs() <= TOLERANCE_SECONDS
    })
}
