//! JavaScript writes half an emoji as an escape, such as `\ud83d`, that no Rust string can hold.
//! One in a tag must not make a whole page unreadable.

use std::borrow::Cow;
use std::ops::RangeInclusive;

const ESCAPE_BYTES: usize = 6;
const HIGH: RangeInclusive<u16> = 0xd800..=0xdbff;
const LOW: RangeInclusive<u16> = 0xdc00..=0xdfff;

/// Returns `json` with the replacement character for each surrogate that has no partner.
pub(super) fn well_formed(json: &str) -> Cow<'_, str> {
    let is_escape_of = |at: usize, units: RangeInclusive<u16>| {
        let digits = json
            .get(at..at + ESCAPE_BYTES)
            .and_then(|escape| escape.strip_prefix(r"\u"));
        let unit = digits.and_then(|digits| u16::from_str_radix(digits, 16).ok());
        unit.is_some_and(|unit| units.contains(&unit))
    };
    let mut repaired = Cow::Borrowed(json);
    let mut next_escape = 0;
    for at in memchr::memchr_iter(b'\\', json.as_bytes()) {
        if at < next_escape {
            continue;
        }
        next_escape = at + 2;
        if is_escape_of(at, HIGH) && is_escape_of(at + ESCAPE_BYTES, LOW) {
            next_escape = at + 2 * ESCAPE_BYTES;
        } else if is_escape_of(at, *HIGH.start()..=*LOW.end()) {
            repaired
                .to_mut()
                .replace_range(at..at + ESCAPE_BYTES, r"\ufffd");
        }
    }
    repaired
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_surrogate_without_a_partner_is_replaced() {
        let json = r#"["a\ud83d", "\uDE00\ud83d\ud83d\ude00", "\\ud83d", "\\\ud83dé", "\u00e9"]"#;
        let texts: Vec<String> = serde_json::from_str(&well_formed(json)).unwrap();
        assert_eq!(texts, ["a�", "��😀", r"\ud83d", r"\�é", "é"]);
    }
}
