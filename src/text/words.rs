//! Normalizes text, so that the same words compare as equal however they were typed or saved.

use unicode_normalization::UnicodeNormalization;

/// A longer run of symbols is a rule or a drawing.
const MAX_SYMBOLS: usize = 12;

/// Returns `text` as one line in NFC, without invisible characters.
pub fn clean(text: &str) -> String {
    // The joiners U+200C and U+200D stay: they are part of Persian and Indic spelling.
    let is_invisible = |c: &char| {
        (c.is_control() && !c.is_whitespace())
            || matches!(
                c,
                '\u{ad}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2060}' | '\u{feff}'
            )
    };
    let mut cleaned = String::with_capacity(text.len());
    let mut symbols = 0;
    // Without `stream_safe`, a run of accents is gathered whole.
    for c in text
        .chars()
        .filter(|c| !is_invisible(c))
        .stream_safe()
        .nfc()
    {
        if !c.is_whitespace() {
            symbols = if c.is_alphanumeric() { 0 } else { symbols + 1 };
            cleaned.extend((symbols <= MAX_SYMBOLS).then_some(c));
        } else if !cleaned.is_empty() && !cleaned.ends_with(' ') {
            cleaned.push(' ');
        }
    }
    cleaned.truncate(cleaned.trim_end().len());
    cleaned
}

/// Removes note marks, such as the `[12]` of "as shown.[12]".
pub(super) fn without_note_marks(text: &str) -> String {
    let mut pieces = text.split('[');
    let mut kept = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        // After a name of one letter, it is an index.
        let is_name = kept.ends_with(|c: char| c.is_ascii_alphabetic())
            && ending(&kept, char::is_alphanumeric) == 1;
        let is_attached = kept.ends_with(|c: char| !c.is_whitespace()) && !is_name;
        match piece.split_once(']') {
            Some((mark, rest)) if is_attached && is_small_number(mark) => kept.push_str(rest),
            _ => kept.extend(["[", piece]),
        }
    }
    kept
}

/// Returns what a raised number stands for, between `before` and `after`. `None` if `label` is no
/// number.
pub(super) fn raised_number(before: &str, label: &str, after: &str) -> Option<String> {
    let digits = label.trim_start_matches(['-', '−']);
    if !is_small_number(digits) {
        return None;
    }
    if after.starts_with(['/', '⁄']) {
        return Some(format!(" {label}"));
    }
    // A short number, a variable or a unit has an exponent. A word, a year or a sentence has a note.
    let is_exponent = digits != label
        || before.ends_with(')')
        || (1..=3).contains(&ending(before, |c| c.is_ascii_digit()))
        || (1..=2).contains(&ending(before, char::is_alphabetic));
    let raise = |c: char| {
        c.to_digit(10).map_or(Some('⁻'), |digit| {
            "⁰¹²³⁴⁵⁶⁷⁸⁹".chars().nth(digit as usize)
        })
    };
    Some(
        label
            .chars()
            .filter(|_| is_exponent)
            .filter_map(raise)
            .collect(),
    )
}

/// Returns how many of the last few characters are of one kind.
fn ending(text: &str, is_of_kind: impl Fn(char) -> bool) -> usize {
    text.chars()
        .rev()
        .take(5)
        .take_while(|c| is_of_kind(*c))
        .count()
}

pub(super) fn is_small_number(text: &str) -> bool {
    (1..=3).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_digit())
}

pub(super) fn is_speakable(text: &str) -> bool {
    text.contains(char::is_alphanumeric)
}
