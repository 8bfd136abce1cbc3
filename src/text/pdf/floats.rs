//! Recognizes the tables and figures that stand in the way of a page's text.

use std::ops::Range;

use super::lines::{Line, Page};
use crate::text::labels::{is_caption, is_table_caption, words};

const MIN_LABELS: usize = 4;
const MAX_CAPTION_LINES: usize = 4;
const MIN_TABLE_ROWS: usize = 3;
/// Larger blocks are not searched for rows and columns, which takes quadratic time.
const MAX_CELLS: usize = 300;

/// Marks runs of short lines in small print that, unlike a list or a poem, also move up the page.
/// The cells of a table and the parts of a formula do that too, and are never marked.
pub(super) fn mark_diagrams(pages: &mut [Page], body_size: f32) {
    let is_small = |line: &Line| line.size < body_size * 0.9;
    for Page { lines, .. } in pages {
        // On a page with a figure, its blocks and axes may line up as a table's cells do.
        let has_figure = lines
            .iter()
            .any(|line| is_caption(&line.text) && !is_table_caption(&line.text));
        let blocks = lines.chunk_by(|a, b| is_small(a) && is_small(b));
        let mut start = 0;
        for length in Vec::from_iter(blocks.map(<[_]>::len)) {
            let block = start..start + length;
            if length >= MIN_LABELS && !is_table(lines, block.clone(), has_figure) {
                mark_labels(&mut lines[block], has_figure);
            }
            start += length;
        }
    }
}

fn mark_labels(small_print: &mut [Line], has_figure: bool) {
    let is_short = |line: &Line| words(&line.text).count() <= 5 && !is_caption(&line.text);
    for run in small_print.chunk_by_mut(|a, b| is_short(a) && is_short(b)) {
        let rises = run
            .windows(2)
            .any(|pair| pair[1].y < pair[0].y - pair[0].size);
        let word_count: usize = run.iter().map(|line| words(&line.text).count()).sum();
        let is_text =
            || !has_figure && (run.iter().any(|line| line.text.contains('=')) || is_grid(run));
        if run.len() >= MIN_LABELS && rises && word_count <= run.len() * 3 && !is_text() {
            run.iter_mut().for_each(|line| line.is_in_diagram = true);
        }
    }
}

/// Returns true if the small print at `range` has a table's caption or its rows, in it or beside it.
fn is_table(lines: &[Line], range: Range<usize>, has_figure: bool) -> bool {
    let start = range.start.saturating_sub(MAX_CAPTION_LINES);
    let until = |more: usize| &lines[start..lines.len().min(range.end + more)];
    let is_row = |line: &Line| line.gaps > 0 && words(&line.text).any(is_word);
    let is_next_row = |a: &Line, b: &Line| {
        is_row(a)
            && is_row(b)
            && (0.8..2.5).contains(&((b.y - a.y) / a.size))
            && (a.left - b.left).abs() < a.size
    };
    until(1).iter().any(|line| is_table_caption(&line.text))
        || (!has_figure
            && until(MIN_TABLE_ROWS)
                .chunk_by(is_next_row)
                .any(|rows| rows.len() >= MIN_TABLE_ROWS))
}

/// Returns true if the lines are cells that were drawn column by column: nearly all have others in
/// both their row and their column.
fn is_grid(cells: &[Line]) -> bool {
    let is_cell = |own: &&Line| {
        let is_near = |a: f32, b: f32| (a - b).abs() < own.size * 0.3;
        let row = cells.iter().filter(|other| is_near(own.y, other.y));
        let column = cells.iter().filter(|other| {
            is_near(own.left, other.left)
                || is_near(own.right, other.right)
                || is_near(own.left + own.right, other.left + other.right)
        });
        row.count() > 1 && column.count() >= MIN_TABLE_ROWS
    };
    let has_words = cells
        .iter()
        .filter(|cell| words(&cell.text).any(is_word))
        .count()
        >= MIN_TABLE_ROWS;
    has_words
        && (cells.len() > MAX_CELLS || cells.iter().filter(is_cell).count() * 4 >= cells.len() * 3)
}

fn is_word(word: &str) -> bool {
    word.len() > 2 && word.starts_with(char::is_alphabetic)
}
