//! Rewrites a heading for a voice.

use super::labels::{COMMON_WORDS, is_division, is_in, small_roman};

/// Returns a heading as it is to be spoken. Voices spell out capitals and Roman numerals, and
/// without a stop they run on into the next sentence.
pub fn spoken_heading(heading: &str) -> String {
    let is_in_capitals = !heading.contains(char::is_lowercase);
    let (mut spoken, mut last) = (String::new(), "");
    for piece in heading.split_inclusive(|c: char| !c.is_alphanumeric()) {
        let word = piece.trim_end_matches(|c: char| !c.is_alphanumeric());
        // Alone, "C" and "L" are more likely an appendix or an initial, and "I" may be a word.
        let is_numbering = is_division(last)
            || (spoken.is_empty()
                && !["C", "L"].contains(&word)
                && (word.len() > 1 || !piece.ends_with([' ', '\'', '’', ',', '-'])));
        let number =
            small_roman(word).filter(|_| is_numbering && !word.contains(char::is_lowercase));
        let is_word = is_in(COMMON_WORDS, word)
            || (word.chars().count() > 3
                && small_roman(word).is_none()
                && (!word.is_ascii() || word.contains(['A', 'E', 'I', 'O', 'U', 'Y'])));
        if let Some(number) = number {
            spoken += &number.to_string();
        } else if is_in_capitals && is_word {
            let (first, rest) = word.split_at(word.ceil_char_boundary(1));
            spoken.extend([first, &rest.to_lowercase()]);
        } else {
            spoken += word;
        }
        spoken += &piece[word.len()..];
        last = word;
    }
    if spoken.ends_with(char::is_alphanumeric) {
        spoken.push('.');
    }
    spoken
}
