//! Splits a text into words, without copying it.

use std::borrow::Cow;
use std::ops::Range;

use unicode_normalization::char::is_combining_mark;

use crate::library::{fold, is_unspaced_script};

/// Returns where each word is. In a script without spaces, each character is a word. The `s` of a
/// possessive is left out, so that "Ahab's" is a mention of Ahab.
pub(super) fn tokens(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut chars = text.char_indices().peekable();
    let is_in_word = |c: char| match c.is_ascii() {
        true => c.is_ascii_alphanumeric(),
        false => !is_unspaced_script(c) && (c.is_alphanumeric() || is_combining_mark(c)),
    };
    let words = std::iter::from_fn(move || {
        let (start, first) = chars.find(|(_, c)| c.is_alphanumeric())?;
        while !is_unspaced_script(first) && chars.next_if(|(_, c)| is_in_word(*c)).is_some() {}
        Some(start..chars.peek().map_or(text.len(), |(end, _)| *end))
    });
    words.filter(|word| {
        word.len() > 1
            || !text.as_bytes()[word.start].eq_ignore_ascii_case(&b's')
            || !(text[..word.start].strip_suffix(['\'', '’']))
                .is_some_and(|before| before.ends_with(char::is_alphanumeric))
    })
}

/// Returns a word in lower case and without accents.
pub(super) fn key(word: &str) -> Cow<'_, str> {
    if !word.is_ascii() {
        fold(word).into()
    } else if word.bytes().any(|byte| byte.is_ascii_uppercase()) {
        word.to_ascii_lowercase().into()
    } else {
        word.into()
    }
}

/// Returns the [`key`] of each word.
pub(super) fn keys(text: &str) -> impl Iterator<Item = Cow<'_, str>> {
    tokens(text).map(|word| key(&text[word]))
}
