//! Numbers in titles and sequences: digits, English words and Roman numerals.

use crate::text::roman;

const UNITS: &[&str] = &[
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "eleven",
    "twelve",
    "thirteen",
    "fourteen",
    "fifteen",
    "sixteen",
    "seventeen",
    "eighteen",
    "nineteen",
];
const TENS: &[&str] = &[
    "twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety",
];
/// Larger Roman numerals, such as "mix" and "di", are more often words.
const MAX_ROMAN: u32 = 39;

/// Returns the number that `words` begin with, in digits, and how many words it took.
pub(super) fn number<'a>(words: impl Iterator<Item = &'a str>) -> Option<(String, usize)> {
    let mut words = words.peekable();
    let place = |list: &[&str], word: &str| Some(list.iter().position(|known| *known == word)? + 1);
    let first = words.next()?;
    if first.bytes().all(|byte| byte.is_ascii_digit()) {
        let digits = first.trim_start_matches('0');
        return Some((if digits.is_empty() { "0" } else { digits }.to_owned(), 1));
    }
    // Every word of every title comes here, and most begin as no number does.
    if !matches!(
        first.as_bytes()[0],
        b'e' | b'f' | b'i' | b'n' | b'o' | b's' | b't' | b'v' | b'x'
    ) {
        return None;
    }
    if let Some(value) = roman(first).filter(|value| *value <= MAX_ROMAN) {
        return Some((value.to_string(), 1));
    }
    let tens = place(TENS, first).map(|place| (place + 1) * 10);
    let (mut value, mut used) = (tens.or_else(|| place(UNITS, first))?, 1);
    if let Some(units) = words
        .peek()
        .and_then(|word| place(&UNITS[..9], word))
        .filter(|_| tens.is_some())
    {
        words.next();
        (value, used) = (value + units, 2);
    }
    for (name, factor) in [("hundred", 100), ("thousand", 1000)] {
        if words.next_if_eq(&name).is_some() {
            (value, used) = (value * factor, used + 1);
        }
    }
    Some((value.to_string(), used))
}

/// Returns the number that all of `words` spell, such as "2.5", "twenty one" or "iv".
pub fn value(words: &[&str]) -> Option<f64> {
    match words {
        [digits] if digits.starts_with(|c: char| c.is_ascii_digit()) => digits.parse().ok(),
        _ => {
            let (digits, used) = number(words.iter().copied())?;
            digits.parse().ok().filter(|_| used == words.len())
        }
    }
}
