//! Adds up the sessions of a period, since Audiobookshelf's own totals cover only all time.
//!
//! `zone` is the configured time zone. Without one, days are those that the sessions recorded.

use std::ops::RangeInclusive;

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;

use super::days::{recorded_today, seconds_by_day};
use super::totals::ListeningTotals;
use crate::abs::Client;
use crate::abs::records::ListeningSession;
use crate::error::Result;

/// Today's date on the calendar of the statistics. `recent` has the latest sessions, newest first.
pub async fn today(
    abs: &Client,
    zone: Option<&TimeZone>,
    now: Timestamp,
    recent: &[ListeningSession],
) -> Result<Date> {
    Ok(match zone {
        Some(zone) => zone.to_datetime(now).date(),
        None => recorded_today(now, abs.server_time_zone().await?.as_ref(), recent),
    })
}

/// Returns the listening in `period`, and today's date on the same calendar.
pub async fn totals_in_period(
    abs: &Client,
    zone: Option<&TimeZone>,
    now: Timestamp,
    period: &RangeInclusive<Date>,
) -> Result<(ListeningTotals, Date)> {
    let (mut sessions, mut is_last) = abs.session_history(0).await?;
    let (mut totals, today) = (
        ListeningTotals::default(),
        today(abs, zone, now, &sessions).await?,
    );
    for next_page in 1.. {
        let mut is_before_period = false;
        for session in sessions {
            let mut days = seconds_by_day(&session, zone);
            // Sessions come in the order of their last update, which can be after their recorded day.
            let updated = session
                .updated_at
                .map(|at| zone.unwrap_or(&TimeZone::UTC).to_datetime(at).date());
            let day_after = updated.and_then(|day| day.tomorrow().ok());
            is_before_period = day_after.is_some_and(|day| day < *period.start());
            days.retain(|(day, _)| period.contains(day));
            totals.add(days, session);
        }
        if is_last || is_before_period {
            break;
        }
        (sessions, is_last) = abs.session_history(next_page).await?;
    }
    Ok((totals, today))
}
