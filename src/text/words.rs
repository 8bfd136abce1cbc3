//! Normalizes text, so that the same words compare as equal however they were typed or saved.

use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_stream_safe_quick};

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
    let visible = text.chars().filter(|c| !is_invisible(c));
    // Nearly all text is in NFC already, and checking that is much quicker than composing it.
    if text.is_ascii() || is_nfc_stream_safe_quick(visible.clone()) == IsNormalized::Yes {
        return one_line(visible, text.len());
    }
    // Without `stream_safe`, a run of accents is gathered whole.
    one_line(visible.stream_safe().nfc(), text.len())
}

fn one_line(characters: impl Iterator<Item = char>, capacity: usize) -> String {
    let mut cleaned = String::with_capacity(capacity);
    let mut symbols = 0;
    for c in characters {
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

/// Returns true for a line such as `* * *`, which marks a scene break.
pub(super) fn is_ornament(line: &str) -> bool {
    let is_ornament = |c: char| "*∗⁂#~•·§—–-_=".contains(c) || ('─'..='➿').contains(&c);
    let mut marks = line.chars().filter(|c| !c.is_whitespace()).peekable();
    marks.peek().is_some() && marks.all(is_ornament)
}

pub(super) fn is_speakable(text: &str) -> bool {
    text.contains(char::is_alphanumeric)
}
