//! The days that a call asks about, and the years in which their sessions began.

use std::ops::RangeInclusive;

use jiff::civil::Date;
use jiff::tz::{Offset, TimeZone};
use jiff::{Timestamp, ToSpan};

use crate::library::statistics::days::{Timing, seconds_by_day};

/// A session that an app has left open for longer than this is found through its progress record.
const LONGEST_SESSION_DAYS: i64 = 28;
/// The dates of two time zones differ by at most this much.
const ZONE_DAYS: i64 = 2;

#[derive(Clone)]
pub struct Period {
    pub days: RangeInclusive<Date>,
    /// The configured time zone. Without one, days are those that the sessions recorded.
    pub zone: Option<TimeZone>,
}

impl Period {
    /// The seconds that `session` has on days of this period.
    pub(super) fn seconds_by_day(&self, session: &Timing) -> impl Iterator<Item = (Date, f64)> {
        let days = seconds_by_day(session, self.zone.as_ref()).into_iter();
        days.filter(|(day, _)| self.days.contains(day))
    }

    /// The years in which a session of this period can be expected to have begun.
    pub(super) fn years(&self, now: Timestamp) -> RangeInclusive<i16> {
        let first = self
            .days
            .start()
            .saturating_sub(LONGEST_SESSION_DAYS.days());
        let last = self.days.end().saturating_add(ZONE_DAYS.days());
        first.year()..=last.year().min(*years_at(now).end())
    }

    /// The years in which `session` may have begun, if it has a day in this period.
    pub(super) fn years_of(&self, session: &Timing) -> Option<RangeInclusive<i16>> {
        self.seconds_by_day(session).next()?;
        Some(years_at(session.span?.0))
    }

    /// True if `now` is in this period in some time zone.
    pub(super) fn may_include(&self, now: Timestamp) -> bool {
        let (first, last) = dates_at(now);
        first <= *self.days.end() && *self.days.start() <= last
    }
}

/// The years that it is at `moment`, in all time zones.
pub(super) fn years_at(moment: Timestamp) -> RangeInclusive<i16> {
    let (first, last) = dates_at(moment);
    first.year()..=last.year()
}

fn dates_at(moment: Timestamp) -> (Date, Date) {
    let date = |hours| Offset::constant(hours).to_datetime(moment).date();
    (date(-12), date(14))
}
