//! Recognizes an entry of a bibliography.

use super::shapes::is_year;
use crate::text::labels::{is_in, words};

const MAX_CITATION_BYTES: usize = 600;

/// Returns true if `text` has a year and starts with a label, an author or "(1999)", or if
/// it is numbered and gives a journal's volume.
pub(super) fn is_citation(text: &str) -> bool {
    let is_author_or_date = |piece: &str| match piece.as_bytes() {
        [b'A'..=b'Z', b'.', ..] => true,
        [b'(', ..] => piece.get(1..).is_some_and(is_year),
        _ => false,
    };
    let is_labelled = || {
        let label = text.strip_prefix('[').and_then(|rest| rest.split_once(']'));
        label.is_some_and(|(label, _)| label.len() < 12)
    };
    let is_by_author = || {
        is_labelled() || opens_with_surname(text) || text.split(' ').take(4).any(is_author_or_date)
    };
    // A PDF may run several numbered entries into one paragraph.
    (text.len() < MAX_CITATION_BYTES && is_by_author() && words(text).any(is_year))
        || (text.len() < MAX_CITATION_BYTES * 2
            && text.starts_with(char::is_numeric)
            && has_volume(text))
}

/// Returns true if `text` starts as "Body, Ann. Tides" does.
pub(super) fn opens_with_surname(text: &str) -> bool {
    let mut names = text
        .split(' ')
        .take_while(|word| word.starts_with(char::is_uppercase));
    names.next().is_some_and(|surname| surname.ends_with(','))
        && names
            .take(2)
            .any(|name| name.ends_with('.') && !is_in("mr. mrs. dr. st.", name))
}

/// Returns true if `text` gives a year and a volume as medical journals do, as in "2008;88(3)".
pub(super) fn has_volume(text: &str) -> bool {
    text.match_indices(';').any(|(at, _)| {
        text.get(at.saturating_sub(4)..at).is_some_and(is_year)
            && text[at + 1..].starts_with(|c: char| c.is_ascii_digit())
    })
}
