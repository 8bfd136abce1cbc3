//! Recognizes the tables and figures that stand in the way of a page's text.

use std::ops::Range;

use super::lines::{Line, Page};
use crate::text::labels::{is_caption, is_table_caption, words};

const MIN_LABELS: usize = 4;
const MAX_CAPTION_LINES: usize = 4;
/// Labels seldom have these, and formulas and listings do.
const SYMBOLS: [char; 8] = ['=', '≤', '≥', '∈', '∑', ';', '{', '}'];

/// On a page with a figure's caption, marks runs of short lines in small print that, unlike a list
/// or a poem, also move up the page. The cells of a table and the parts of a formula do that too.
pub(super) fn mark_diagrams(pages: &mut [Page], body_size: f32) {
    let is_small = |line: &Line| line.size < body_size * 0.9;
    let is_figure = |line: &Line| is_caption(&line.text) && !is_table_caption(&line.text);
    for Page { lines, .. } in pages.iter_mut().filter(|p| p.lines.iter().any(is_figure)) {
        let blocks = lines.chunk_by(|a, b| is_small(a) && is_small(b));
        let mut start = 0;
        for length in Vec::from_iter(blocks.map(<[_]>::len)) {
            let block = start..start + length;
            if length >= MIN_LABELS && !is_table(lines, block.clone()) {
                mark_labels(&mut lines[block]);
            }
            start += length;
        }
    }
}

fn mark_labels(small_print: &mut [Line]) {
    let is_short = |line: &Line| words(&line.text).count() <= 5 && !is_caption(&line.text);
    for run in small_print.chunk_by_mut(|a, b| is_short(a) && is_short(b)) {
        let rises = run
            .windows(2)
            .any(|pair| pair[1].y < pair[0].y - pair[0].size);
        let word_count: usize = run.iter().map(|line| words(&line.text).count()).sum();
        let has_symbols = run.iter().any(|line| line.text.contains(SYMBOLS));
        if run.len() >= MIN_LABELS && rises && word_count <= run.len() * 3 && !has_symbols {
            run.iter_mut().for_each(|line| line.is_in_diagram = true);
        }
    }
}

/// Returns true if the small print at `range` has a table's caption, in it or beside it.
fn is_table(lines: &[Line], range: Range<usize>) -> bool {
    let start = range.start.saturating_sub(MAX_CAPTION_LINES);
    let around = &lines[start..lines.len().min(range.end + 1)];
    around.iter().any(|line| is_table_caption(&line.text))
}
