//! One spelling for the same words, however they were typed or saved.

use unicode_normalization::UnicodeNormalization;

/// A longer run of symbols is a rule or a drawing.
const MAX_SYMBOLS: usize = 12;

/// One line in NFC, without invisible characters.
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
    for c in text.chars().filter(|c| !is_invisible(c)).nfc() {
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

/// Without marks such as the `[12]` of "as shown.[12]".
pub fn without_note_marks(text: &str) -> String {
    let mut pieces = text.split('[');
    let mut kept = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let is_attached = kept.ends_with(|c: char| !c.is_whitespace());
        match piece.split_once(']') {
            Some((mark, rest)) if is_attached && is_small_number(mark) => kept.push_str(rest),
            _ => kept.extend(["[", piece]),
        }
    }
    kept
}

pub fn is_small_number(text: &str) -> bool {
    (1..=3).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_digit())
}

pub fn is_speakable(text: &str) -> bool {
    text.contains(char::is_alphanumeric)
}
