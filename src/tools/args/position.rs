//! Positions in audio, as people type them.

use std::borrow::Cow;
use std::fmt;

use jiff::SignedDuration;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use serde_json::Value;

use crate::error::{Error, Result};
use crate::tools::views::Decimal;

/// Seconds from the start of a book or episode, typed as `3723`, `1:02:03` or `1h 2m 3s`.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "Value")]
pub struct Position(pub f64);

impl Position {
    /// Refuses a position past the end of audio of `length` seconds.
    pub fn within(self, length: Option<f64>) -> Result<f64> {
        match length {
            Some(length) if self.0 <= length + Decimal::MILLISECOND => Ok(self.0.min(length)),
            Some(length) => Err(Error::invalid(format!(
                "{} seconds is past the end: the audio is {length:.3} seconds long.",
                self.0
            ))),
            None => Err(Error::invalid(
                "This item has no audio, so it has no positions.",
            )),
        }
    }
}

/// Formats a position as a player shows it: `1:02:03`.
impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let seconds = self.0 as u64;
        write!(
            f,
            "{}:{:02}:{:02}",
            seconds / 3600,
            seconds / 60 % 60,
            seconds % 60
        )
    }
}

impl TryFrom<Value> for Position {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        let seconds = value.as_f64().or_else(|| {
            let text = value.as_str()?;
            if text.contains(':') {
                return from_clock(text);
            }
            Some(
                text.to_lowercase()
                    .replace(" and ", " ")
                    .parse::<SignedDuration>()
                    .ok()?
                    .as_secs_f64(),
            )
        });
        let seconds = seconds.filter(|seconds| *seconds >= 0.0);
        seconds
            .map(Self)
            .ok_or("a time is a number of seconds, m:ss or h:mm:ss")
    }
}

fn from_clock(text: &str) -> Option<f64> {
    let (larger, seconds) = text.rsplit_once(':')?;
    let seconds = seconds
        .trim()
        .parse()
        .ok()
        .filter(|seconds| (0.0..60.0).contains(seconds))?;
    let whole = |part: &str| part.trim().parse::<u32>().ok().map(f64::from);
    let minutes = match larger.split_once(':') {
        Some((hours, minutes)) => {
            whole(hours)? * 60.0 + whole(minutes).filter(|minutes| *minutes < 60.0)?
        }
        None => whole(larger)?,
    };
    Some(f64::mul_add(minutes, 60.0, seconds))
}

impl JsonSchema for Position {
    fn schema_name() -> Cow<'static, str> {
        "Position".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "number", "minimum": 0, "description": "Seconds, or h:mm:ss."})
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Option<f64> {
        Position::try_from(Value::from(text))
            .ok()
            .map(|position| position.0)
    }

    #[test]
    fn a_time_reads_as_a_player_shows_it_or_a_person_says_it() {
        for typed in [
            "1:02:03",
            "01:02:03.0",
            "62:03",
            "1h 2m 3s",
            "62 MIN and 3 sec",
            "1 hour, 2 minutes, 3 seconds",
        ] {
            assert_eq!(read(typed), Some(3723.0), "{typed}");
        }
        for typed in ["1:60:00", "1:02:75", "-1:00", "soon", "1:2:3:4"] {
            assert_eq!(read(typed), None, "{typed}");
        }
    }
}
