//! Moves an offset in a text to where a sentence or a word begins, so that no excerpt cuts one.

use std::ops::Range;

/// An offset moves at most this many bytes to reach a sentence's start.
const REACH: usize = 160;
const CLOSERS: [char; 9] = ['"', '\'', '”', '’', '»', '«', ')', '」', '』'];

/// Returns the last start of a word at or before `at`. Without a space near, any letter starts one.
pub(super) fn word_start(text: &str, at: usize) -> usize {
    if at >= text.len() {
        return text.len();
    }
    let starts_word = |at: &usize| *at == 0 || text[..*at].ends_with([' ', '\n']);
    let found = before(text, at, REACH / 4).find(starts_word);
    found.unwrap_or(text.floor_char_boundary(at))
}

/// Returns the last start of a sentence at or before `at`, or of a word if that is too far.
pub(super) fn sentence_start(text: &str, at: usize) -> usize {
    let found = before(text, at, REACH).find(|at| starts_sentence(text, *at));
    found.unwrap_or_else(|| word_start(text, at))
}

/// Widens `found` by about `context` bytes on each side, to whole sentences where it can.
pub(super) fn with_context(text: &str, found: &Range<usize>, context: usize) -> Range<usize> {
    let start = sentence_start(text, found.start.saturating_sub(context / 2));
    let end = sentence_start(text, found.end + context + REACH / 2);
    start..end.max(found.end)
}

/// Returns the character boundaries from `at` back over `reach` bytes.
fn before(text: &str, at: usize, reach: usize) -> impl Iterator<Item = usize> {
    let at = at.min(text.len());
    let offsets = (at.saturating_sub(reach)..=at).rev();
    offsets.filter(|at| text.is_char_boundary(*at))
}

pub(super) fn starts_sentence(text: &str, at: usize) -> bool {
    let (before, after) = text.split_at(at);
    if before.is_empty() || after.is_empty() || before.ends_with('\n') {
        return true;
    }
    let Some(before) = before.strip_suffix(' ') else {
        return before.ends_with(['。', '！', '？']) && !after.starts_with(CLOSERS);
    };
    let before = before.trim_end_matches(CLOSERS);
    // "Mr." and an initial end no sentence.
    let letters = before.chars().rev().skip(1).take(3);
    let mut letters = letters.take_while(|c| c.is_alphabetic());
    let is_abbreviation = before.ends_with('.') && letters.any(char::is_uppercase);
    before.ends_with(['.', '!', '?', '…', '।', '؟'])
        && !is_abbreviation
        && !after.starts_with(char::is_lowercase)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_offset_moves_back_to_its_sentence() {
        let text = "It rained. “Why?” asked Mr. Darcy of nobody. 吾輩は猫である。名前はまだ無い。";
        let from = |word| &text[sentence_start(text, text.find(word).unwrap() + 1)..];
        assert!(from("nobody").starts_with("“Why?”"));
        assert!(from("まだ").starts_with("名前"));
        assert!(from("rained").starts_with("It"));
    }
}
