//! Recognizes the tables and figures that stand in the way of a page's text.

use super::lines::{Line, Page};
use crate::text::labels::{is_in, is_label, words};

const CAPTION_WORDS: &str =
    "table figure fig listing algorithm plate tabelle abbildung abb tableau tabla figura";
const MIN_LABELS: usize = 4;

/// Marks runs of short lines in small print that, unlike a list or a poem, also move up the page.
pub(super) fn mark_diagrams(pages: &mut [Page], body_size: f32) {
    let is_short = |line: &Line| {
        line.size < body_size * 0.9 && words(&line.text).count() <= 5 && !is_caption(&line.text)
    };
    for page in pages {
        for run in page.lines.chunk_by_mut(|a, b| is_short(a) && is_short(b)) {
            let rises = run
                .windows(2)
                .any(|pair| pair[1].y < pair[0].y - pair[0].size);
            let word_count: usize = run.iter().map(|line| words(&line.text).count()).sum();
            if run.len() >= MIN_LABELS && rises && word_count <= run.len() * 3 {
                run.iter_mut().for_each(|line| line.is_in_diagram = true);
            }
        }
    }
}

/// Returns true for a line such as "Table 1: Tides".
pub(super) fn is_caption(text: &str) -> bool {
    let mut pieces = text.split(' ');
    let (name, number) = (
        pieces.next().unwrap_or_default(),
        pieces.next().unwrap_or_default(),
    );
    // "Table 1 shows" starts a sentence.
    is_in(CAPTION_WORDS, name.trim_end_matches('.'))
        && is_label(number)
        && (number.ends_with([':', '.'])
            || !pieces
                .next()
                .is_some_and(|next| next.starts_with(char::is_lowercase)))
}
