//! Which day a session belongs to, and which day it is now.

use jiff::civil::Date;
use jiff::tz::{Offset, TimeZone};
use jiff::{SignedDuration, Timestamp};

use crate::abs::records::ListeningSession;

const HOUR: i64 = 3600;
const DAY: i64 = 24 * HOUR;
/// The sessions from which today's date is inferred. Audiobookshelf's statistics include this many.
const RECENT_SESSIONS: usize = 10;

/// When a session took place, and how much of it was listening.
#[derive(Clone, Copy)]
pub(super) struct Timing {
    pub seconds: f64,
    /// See [`ListeningSession::recorded_day`].
    pub recorded_day: Option<Date>,
    /// See [`ListeningSession::span`].
    pub span: Option<(Timestamp, Timestamp)>,
}

impl From<&ListeningSession> for Timing {
    fn from(session: &ListeningSession) -> Self {
        Self {
            seconds: session.time_listening,
            recorded_day: session.recorded_day(),
            span: session.span(),
        }
    }
}

/// The seconds of a session on each of its days. Without a zone, they all go to its recorded day.
pub(super) fn seconds_by_day(session: &Timing, zone: Option<&TimeZone>) -> Vec<(Date, f64)> {
    let seconds = session.seconds;
    let (Some(zone), Some((start, end))) = (zone, session.span) else {
        let begun = || Some(Offset::UTC.to_datetime(session.span?.0).date());
        let day = session.recorded_day.or_else(begun);
        return Vec::from_iter(day.map(|day| (day, seconds)));
    };
    let (first, last) = (zone.to_datetime(start).date(), zone.to_datetime(end).date());
    // A session can be paused for days, so only its first and last day are known to have listening.
    let midnight = |day: Date| zone.to_timestamp(day.into()).ok();
    let fraction_on_first_day = || {
        let before = midnight(first.tomorrow().ok()?)?.duration_since(start);
        let after = end.duration_since(midnight(last)?);
        Some(before.as_secs_f64() / (before + after).as_secs_f64())
    };
    match (first < last).then(fraction_on_first_day).flatten() {
        Some(fraction) => vec![
            (first, seconds * fraction),
            (last, seconds * (1.0 - fraction)),
        ],
        None => vec![(first, seconds)],
    }
}

/// Today's date on the calendar in which `recent` sessions, newest first, were recorded.
///
/// That is the server's, unless the sessions contradict it: an app dates what it plays offline.
pub(super) fn recorded_today(
    now: Timestamp,
    server_zone: Option<&TimeZone>,
    recent: impl IntoIterator<Item = Timing>,
) -> Date {
    // A session touches its recorded day, which bounds the calendar's offset from UTC.
    let (mut least, mut most) = (-12 * HOUR, 14 * HOUR);
    for session in recent.into_iter().take(RECENT_SESSIONS) {
        let midnight = |day: Date| Offset::UTC.to_timestamp(day.into()).ok();
        let midnight = session.recorded_day.and_then(midnight);
        let Some((midnight, (start, end))) = midnight.zip(session.span) else {
            continue;
        };
        let low = least.max(midnight.as_second() - end.as_second());
        let high = most.min(midnight.as_second() + DAY - 1 - start.as_second());
        if low <= high {
            (least, most) = (low, high);
        }
    }
    let of_server = server_zone.map(|zone| i64::from(zone.to_offset(now).seconds()));
    let offset = of_server.filter(|offset| (least..=most).contains(offset));
    let offset = SignedDuration::from_secs(offset.unwrap_or(least.midpoint(most)));
    Offset::UTC.to_datetime(now).saturating_add(offset).date()
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;

    use super::*;

    fn session(day: &str, start: &str, end: &str) -> Timing {
        Timing {
            seconds: 3600.0,
            recorded_day: day.parse().ok(),
            span: start.parse().ok().zip(end.parse().ok()),
        }
    }

    #[test]
    fn a_session_across_midnight_counts_for_both_days() {
        let late = session("2025-03-01", "2025-03-01T23:45-08", "2025-03-02T00:45-08");
        let zone = TimeZone::get("America/Los_Angeles").unwrap();
        let (first, second) = (date(2025, 3, 1), date(2025, 3, 2));
        assert_eq!(
            seconds_by_day(&late, Some(&zone)),
            [(first, 900.0), (second, 2700.0)]
        );
        assert_eq!(seconds_by_day(&late, None), [(first, 3600.0)]);
    }

    #[test]
    fn today_follows_the_recorded_days_whatever_the_server_says_of_its_zone() {
        for (name, offset, listened, now) in [
            ("America/Los_Angeles", "-08", "20", "21"),
            ("Australia/Sydney", "+11", "07", "08"),
        ] {
            let time = |day, hour| format!("2025-03-0{day}T{hour}:00{offset}");
            let recent = [session(
                "2025-03-01",
                &time(1, listened),
                &time(1, listened),
            )];
            for zone in [TimeZone::get(name).ok(), Some(TimeZone::UTC), None] {
                let today = recorded_today(time(2, now).parse().unwrap(), zone.as_ref(), recent);
                assert_eq!(today, date(2025, 3, 2), "{name}, {zone:?}");
            }
        }
    }
}
