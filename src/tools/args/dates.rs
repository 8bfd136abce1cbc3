//! Dates as people type them.

use jiff::civil::{Date, DateTime};
use jiff::fmt::temporal::Pieces;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::error::{Error, Result};

const FORMATS: &[&str] = &[
    "%Y %m %d", "%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y", "%d %m %Y", "%m %d %Y",
];

/// No zone is further ahead of UTC than this.
const MAX_OFFSET: SignedDuration = SignedDuration::from_hours(14);

/// A day, a month or a year.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(with = "String")]
pub struct Days {
    pub first: Date,
    pub last: Date,
}

impl TryFrom<String> for Days {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let day = |day| Self {
            first: day,
            last: day,
        };
        // The date as written, whatever time and offset follow it.
        if let Ok(date) = Pieces::parse(&text).map(|pieces| pieces.date()) {
            return Ok(day(date));
        }
        let lower_case = text.to_lowercase();
        let words: Vec<_> = lower_case
            .split(|c: char| !c.is_ascii_alphanumeric())
            .filter(|word| !word.is_empty())
            .map(normalize_word)
            .collect();
        let has_year = words
            .iter()
            .any(|word| word.len() == 4 && word.parse::<u16>().is_ok());
        let spelled = words.join(" ");
        let mut readings = match words.len() {
            _ if !has_year => Vec::new(),
            1 => parse_all(&format!("{spelled} 1 1"), &["%Y %m %d"]),
            2 => parse_all(
                &format!("{spelled} 1"),
                &["%Y %m %d", "%m %Y %d", "%B %Y %d", "%b %Y %d"],
            ),
            _ => parse_all(&spelled, FORMATS),
        };
        readings.dedup();
        match (readings.as_slice(), words.len()) {
            (&[first], 1) => Ok(Self {
                first,
                last: first.last_of_year(),
            }),
            (&[first], 2) => Ok(Self {
                first,
                last: first.last_of_month(),
            }),
            (&[only], _) => Ok(day(only)),
            ([a, b, ..], _) => Err(format!("{text:?} is ambiguous: write {a} or {b}")),
            _ => Err(format!("{text:?} is not a date: write it as YYYY-MM-DD")),
        }
    }
}

/// Turns "24th" into "24", and "sept" into "sep".
fn normalize_word(word: &str) -> &str {
    if word == "sept" {
        return "sep";
    }
    let number = ["st", "nd", "rd", "th"]
        .into_iter()
        .find_map(|suffix| word.strip_suffix(suffix));
    number
        .filter(|number| number.parse::<u8>().is_ok())
        .unwrap_or(word)
}

fn parse_all(text: &str, formats: &[&str]) -> Vec<Date> {
    let dates = formats
        .iter()
        .filter_map(|format| Date::strptime(format, text).ok());
    dates.filter(|date| date.year() >= 1000).collect()
}

/// When something happened: a day, or a time with or without an offset.
#[derive(Clone, Deserialize, JsonSchema)]
pub struct Moment(String);

impl Moment {
    /// A day stands for its noon, which is the same day in most other zones, or for `now` if that is
    /// earlier. Without a zone it is read in UTC, and is in the future only if it is so everywhere.
    pub fn in_the_past(&self, zone: Option<&TimeZone>, now: Timestamp) -> Result<Timestamp> {
        let Self(text) = self;
        let latest = match zone {
            Some(zone) => zone.to_datetime(now),
            None => TimeZone::UTC.to_datetime(now).saturating_add(MAX_OFFSET),
        };
        let local = |earliest: DateTime, time: DateTime| {
            let moment = zone.unwrap_or(&TimeZone::UTC).to_timestamp(time).ok()?;
            (earliest <= latest).then(|| moment.min(now))
        };
        let moment = match (text.parse::<Timestamp>(), text.parse::<DateTime>()) {
            (Ok(moment), _) => Some(moment),
            (_, Ok(time)) if text.contains(':') => local(time, time),
            _ => {
                let Days { first, last } = Days::try_from(text.clone())
                    .map_err(|problem| Error::invalid(problem + "."))?;
                if first != last {
                    return Err(Error::invalid(format!(
                        "{text:?} is not one day: write it as YYYY-MM-DD."
                    )));
                }
                local(first.into(), first.at(12, 0, 0, 0))
            }
        };
        let is_past = |moment: &Timestamp| Timestamp::UNIX_EPOCH < *moment && *moment <= now;
        moment.filter(is_past).ok_or_else(|| {
            Error::invalid(format!(
                "{text:?} is in the future or before 1970. It is now {now:.0}."
            ))
        })
    }
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;

    use super::*;

    fn days(text: &str) -> Result<(Date, Date), String> {
        Days::try_from(text.to_owned()).map(|days| (days.first, days.last))
    }

    #[test]
    fn a_date_reads_the_same_in_every_clear_spelling() {
        let day = date(2025, 3, 24);
        for typed in [
            "2025-03-24",
            "2025/3/24",
            "24.03.2025",
            "3/24/2025",
            "March 24th, 2025",
            "24 mar 2025",
            "20250324",
            "2025-03-24T23:00:00Z",
            "MARCH 24TH 2025",
            "2025年3月24日",
        ] {
            assert_eq!(days(typed), Ok((day, day)), "{typed}");
        }
        assert_eq!(days("2024-02"), Ok((date(2024, 2, 1), date(2024, 2, 29))));
        assert_eq!(days("May 2024"), Ok((date(2024, 5, 1), date(2024, 5, 31))));
        assert_eq!(days("Sept 2024"), days("2024-09"));
        assert_eq!(days("2024"), Ok((date(2024, 1, 1), date(2024, 12, 31))));
    }

    #[test]
    fn a_date_with_two_readings_is_refused_with_both() {
        assert_eq!(
            days("03/04/2025").unwrap_err(),
            "\"03/04/2025\" is ambiguous: write 2025-04-03 or 2025-03-04"
        );
        assert!(days("03/04/25").is_err());
    }

    #[test]
    fn a_day_is_its_noon_in_the_zone_and_never_the_future() {
        let zone = TimeZone::get("Asia/Tokyo").unwrap();
        let now = "2025-03-24T01:00:00Z".parse().unwrap();
        let read = |text: &str| Moment(text.into()).in_the_past(Some(&zone), now);
        assert_eq!(
            read("2025-03-01").unwrap().to_string(),
            "2025-03-01T03:00:00Z"
        );
        assert_eq!(read("2025-03-24").unwrap(), now);
        assert!(read("2025-03-25").is_err());
    }

    #[test]
    fn without_a_zone_a_day_that_has_begun_anywhere_is_not_the_future() {
        let morning_in_sydney = "2025-03-24T08:00+11".parse().unwrap();
        let read = |text: &str| Moment(text.into()).in_the_past(None, morning_in_sydney);
        assert_eq!(read("2025-03-24"), Ok(morning_in_sydney));
        assert_eq!(read("2025-03-24 07:30"), Ok(morning_in_sydney));
        assert!(read("2025-03-25").is_err());
    }
}
