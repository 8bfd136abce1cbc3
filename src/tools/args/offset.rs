//! Moves within audio, as people say them.

use serde::Deserialize;
use serde_json::Value;

use super::position::Position;

const BACKWARD: &[&str] = &[
    "-",
    "back",
    "backward",
    "backwards",
    "rewind",
    "earlier",
    "ago",
];
const FORWARD: &[&str] = &["+", "forward", "forwards", "ahead", "later"];
const FILLERS: &[&str] = &["go", "skip", "jump", "move", "fast", "by"];

/// A signed number of seconds, typed as `-20m`, `+90`, `-1:30` or `back 20 minutes`.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Offset(pub f64);

impl TryFrom<String> for Offset {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        parse(&text)
            .map(Self)
            .ok_or("a move is a time with one direction, such as -20m, +90 or -1:30")
    }
}

fn parse(text: &str) -> Option<f64> {
    let text = text.to_lowercase().replace(['−', '–'], "-");
    let (sign, rest) = text.split_at(usize::from(text.starts_with(['-', '+'])));
    let (mut is_backward, mut is_forward, mut amount) = (false, false, Vec::new());
    for word in sign.split_whitespace().chain(rest.split_whitespace()) {
        match word {
            _ if BACKWARD.contains(&word) => is_backward = true,
            _ if FORWARD.contains(&word) => is_forward = true,
            _ if FILLERS.contains(&word) => {}
            "a" | "an" => amount.push("1"),
            _ => amount.push(word),
        }
    }
    let amount = amount.join(" ").replace("half 1 hour", "30m");
    let amount = amount.parse::<f64>().map_or(amount.into(), Value::from);
    let Position(seconds) = amount.try_into().ok()?;
    match (is_backward, is_forward) {
        (true, true) => None,
        (true, false) => Some(-seconds),
        (false, _) => Some(seconds),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_move_reads_with_a_sign_or_a_word_for_its_direction() {
        for (seconds, spellings) in [
            (
                -1200.0,
                "-20m|−20 min|- 20:00|-1200|Go back 20 minutes|20 minutes ago|rewind 20m",
            ),
            (
                90.0,
                "+90|90|1:30|+1m30s|skip ahead 90 seconds|forward by 1.5 min",
            ),
            (-1800.0, "back half an hour|-0.5h"),
            (-60.0, "a minute back"),
        ] {
            for typed in spellings.split('|') {
                assert_eq!(parse(typed), Some(seconds), "{typed}");
            }
        }
        for typed in ["back", "-", "+20m back", "--5", "inf", "NaN", "-20%", "é"] {
            assert_eq!(parse(typed), None, "{typed}");
        }
    }
}
