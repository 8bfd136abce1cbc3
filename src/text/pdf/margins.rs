//! Removes what surrounds a page's text: running heads, page numbers and footnotes.

use std::collections::HashMap;

use super::lines::{Line, PROSE_LETTERS, Page};
use crate::text::labels::{is_caption, is_in, is_roman, names_chapter, words};
use crate::text::matter::{is_journal_line, opens_rights};

/// A running head is looked for again this many pages before and after.
const NEARBY_PAGES: usize = 4;
const MAX_MARGIN_ROWS: usize = 4;
const MAX_MARGIN_LINES: usize = 12;
const MAX_SIDE_LINES: usize = 40;

/// A line at the top or the bottom of a page.
struct Candidate {
    line: usize,
    y: f32,
    /// Its words, without numbers.
    wording: String,
    /// The numbers at its ends, less the page's index. A page number keeps this from page to page.
    offsets: Vec<i64>,
    /// True if a gap separates it from the page's text.
    is_apart: bool,
    /// True if it is in the first or the last row, or beside the text.
    is_outermost: bool,
    is_number: bool,
    /// True if it is a number that needs no other page to be taken for the page number.
    is_lone_number: bool,
}

pub(super) fn remove_running_heads(pages: &mut [Page], body_size: f32) {
    let candidates: Vec<_> = pages
        .iter()
        .enumerate()
        .map(|(index, page)| candidates(page, index, body_size))
        .collect();
    let repeats = |page: usize, own: &Candidate| {
        let nearby =
            page.saturating_sub(NEARBY_PAGES)..(page + NEARBY_PAGES + 1).min(candidates.len());
        let others = || {
            nearby
                .clone()
                .filter(|other| *other != page)
                .flat_map(|other| &candidates[other])
        };
        let level = || others().filter(|other| (other.y - own.y).abs() < body_size * 0.6);
        let shares_number = |other: &&Candidate| {
            other
                .offsets
                .iter()
                .any(|offset| own.offsets.contains(offset))
        };
        let needed = if candidates.len() <= 4 { 1 } else { 2 };
        let same_words = level().filter(|other| other.wording == own.wording).count();
        // The pages of a scan are not level with each other.
        let same_number = others()
            .filter(|other| other.is_outermost && (other.y - own.y).abs() < body_size * 3.0)
            .filter(shares_number)
            .count();
        let is_alone = own.is_apart && own.is_outermost;
        (own.is_lone_number)
            || (own.is_apart && level().filter(shares_number).count() >= needed)
            || (own.is_outermost && own.wording.len() < 60 && same_number >= 2)
            || (own.is_number && others().any(|other| shares_number(&other)))
            || (!own.wording.is_empty()
                && same_words
                    >= if is_alone {
                        needed
                    } else {
                        (candidates.len() / 2).clamp(2, 4)
                    })
    };
    let found: Vec<Vec<_>> = candidates
        .iter()
        .enumerate()
        .map(|(page, own)| own.iter().map(|own| repeats(page, own)).collect())
        .collect();
    // At a height where most pages have a running head, a line that stands apart is one too.
    let mut heights = HashMap::new();
    for (own, is_head) in candidates.iter().flatten().zip(found.iter().flatten()) {
        let (heads, all) = heights.entry(own.y.round() as i32).or_insert((0, 0));
        (*heads, *all) = (*heads + usize::from(*is_head), *all + 1);
    }
    let min_heads = (pages.len() / 3).max(3);
    let is_head_height = |y: f32| {
        heights
            .get(&(y.round() as i32))
            .is_some_and(|(heads, all)| *heads >= min_heads && heads * 2 > *all)
    };
    for ((page, candidates), found) in pages.iter_mut().zip(&candidates).zip(found) {
        for (own, is_head) in candidates.iter().zip(found) {
            if is_head || (own.is_apart && is_head_height(own.y)) {
                page.lines[own.line].text.clear();
            }
        }
        page.lines.retain(|line| !line.text.is_empty());
    }
}

fn candidates(page: &Page, page_index: usize, body_size: f32) -> Vec<Candidate> {
    let lines = &page.lines;
    let mut order: Vec<_> = (0..lines.len()).collect();
    order.sort_by(|a, b| lines[*a].y.total_cmp(&lines[*b].y));
    let mut rows: Vec<_> = order
        .chunk_by(|a, b| lines[*b].y - lines[*a].y < body_size * 0.4)
        .collect();
    let mut found: Vec<Candidate> = Vec::new();
    for is_foot in [false, true] {
        let has_gap_after = |row: &usize| {
            rows.get(row + 1).is_none_or(|next| {
                (lines[next[0]].y - lines[rows[*row][0]].y).abs() > body_size * 1.7
            })
        };
        let gap = (0..rows.len().min(MAX_MARGIN_ROWS)).find(has_gap_after);
        // A page number may stand apart from a running head that also stands apart.
        let second = gap
            .filter(|gap| *gap == 0 && rows.len() > 2 && has_gap_after(&1))
            .map(|_| 1);
        let margin = rows
            .iter()
            .take(second.or(gap).unwrap_or(0) + 1)
            .enumerate();
        for (row, &index) in margin
            .flat_map(|(row, own)| own.iter().map(move |index| (row, index)))
            .take(MAX_MARGIN_LINES)
        {
            let line = &lines[index];
            let is_title = line.size > body_size * 1.3
                || (names_chapter(&line.text) && line.size > body_size * 1.1);
            // A large number at the head of a page is a chapter's, and one at the foot is not.
            let is_large_number =
                is_title && is_foot && row == 0 && line.text.parse::<u16>().is_ok();
            if (!is_title || is_large_number)
                && !is_in_listing(lines, index, body_size)
                && line.text.len() < 250
                && found.iter().all(|known| known.line != index)
            {
                let mut own = candidate(line, index, page_index, gap.is_some());
                own.is_outermost = row == 0;
                own.is_lone_number = (own.is_number || (is_foot && is_roman(&line.text)))
                    && own.is_apart
                    && row == 0
                    && !is_title;
                found.push(own);
            }
        }
        rows.reverse();
    }
    // Some journals print them beside the text, as transcripts do their line numbers.
    let prose = || {
        lines
            .iter()
            .filter(|line| line.text.len() > PROSE_LETTERS * 3 / 2)
    };
    let left = prose()
        .map(|line| line.left)
        .reduce(f32::min)
        .unwrap_or(f32::MIN);
    let right = prose()
        .map(|line| line.right)
        .reduce(f32::max)
        .unwrap_or(f32::MAX);
    let beside = lines
        .iter()
        .enumerate()
        .filter(|(_, line)| line.right < left || line.left > right);
    let beside: Vec<_> = beside.take(MAX_SIDE_LINES).collect();
    let has_line_numbers = beside
        .iter()
        .filter(|(_, line)| line.text.parse::<u16>().is_ok())
        .count()
        >= 10;
    for (index, line) in beside {
        if !names_chapter(&line.text) {
            let own = candidate(line, index, page_index, true);
            found.retain(|known| known.line != index);
            found.push(Candidate {
                is_outermost: !has_line_numbers,
                is_lone_number: own.is_number && has_line_numbers,
                ..own
            });
        }
    }
    found
}

/// Returns true if a line's number counts on from the line just above it, or to the one just below.
fn is_in_listing(lines: &[Line], index: usize, body_size: f32) -> bool {
    let number = |line: &Line| line.text.split(' ').next()?.parse::<u16>().ok();
    let around = &lines[index.saturating_sub(1)..lines.len().min(index + 2)];
    around.windows(2).any(|pair| {
        let next = number(&pair[0]).and_then(|number| number.checked_add(1));
        next.is_some()
            && next == number(&pair[1])
            && (0.4..1.7).contains(&((pair[1].y - pair[0].y) / body_size))
    })
}

fn candidate(line: &Line, index: usize, page_index: usize, is_apart: bool) -> Candidate {
    let is_number = |word: &str| {
        word.parse::<u16>().is_ok() || (is_roman(word) && word.starts_with(char::is_lowercase))
    };
    let all = words(&line.text);
    let ends = [all.clone().next(), all.clone().next_back()];
    // The "2." or "2.1" of a heading is not a page number.
    let is_heading = ends[0].is_some_and(|first| {
        line.text
            .strip_prefix(first)
            .is_some_and(|rest| rest.starts_with('.'))
    });
    // OCR puts spaces between the digits of a page number.
    let is_digit = |c: &char| c.is_ascii_digit() || *c == ' ';
    let head = line.text.chars().take_while(is_digit).count();
    let tail = line.text.chars().rev().take_while(is_digit).count();
    let spaced = [&line.text[..head], &line.text[line.text.len() - tail..]];
    let spaced = spaced
        .into_iter()
        .filter(|digits| digits.trim().contains(' ') && digits.len() <= 6);
    let numbers = ends
        .into_iter()
        .skip(usize::from(is_heading))
        .flatten()
        .filter_map(|word| word.parse::<u16>().ok())
        .chain(spaced.filter_map(|digits| digits.replace(' ', "").parse().ok()));
    Candidate {
        line: index,
        y: line.y,
        wording: all.clone().filter(|word| !is_number(word)).collect(),
        offsets: numbers
            .map(|number| i64::from(number) - page_index as i64)
            .collect(),
        is_apart,
        is_outermost: false,
        is_lone_number: false,
        is_number: all.clone().any(is_number)
            && all.clone().count() <= 4
            && !line.text.ends_with('.')
            && all
                .clone()
                .all(|word| is_number(word) || is_in("page p of seite von página de sur", word)),
    }
}

/// Moves to `footnotes` the small print that starts with a note's mark and has no ordinary text
/// below it, and to `imprint` such print that starts as a publisher's notice does.
pub(super) fn separate_footnotes(pages: &mut [Page], body_size: f32) {
    let is_small = |line: &Line| line.size < body_size * 0.94;
    let mut last_page_had_notes = false;
    for (index, page) in pages.iter_mut().enumerate() {
        let Page {
            lines,
            marks,
            footnotes,
            imprint,
        } = page;
        let lowest: Vec<_> = {
            let mut ordinary: Vec<_> = lines.iter().filter(|line| !is_small(line)).collect();
            ordinary.sort_by(|a, b| b.y.total_cmp(&a.y));
            ordinary.truncate(200);
            let is_lowest = |line: &Line| {
                ordinary
                    .iter()
                    .find(|other| other.overlaps(line))
                    .is_some_and(|other| other.y < line.y)
            };
            lines
                .iter()
                .map(|line| is_small(line) && is_lowest(line))
                .collect()
        };
        let (mut is_in_note, mut is_in_imprint) = (false, false);
        let (mut follows_text, mut last_y) = (true, 0.0);
        let mut plain_marks = Vec::new();
        for (line, is_lowest) in lines.iter_mut().zip(lowest) {
            let first = line.text.split([' ', '.', ')']).next().unwrap_or_default();
            // Some fonts have raised digits of their own, which look like any digit here.
            let words = line.text.trim_start_matches(|c: char| c.is_ascii_digit());
            let digits = &line.text[..line.text.len() - words.len()];
            let has_plain_mark = is_lowest
                && (1..=3).contains(&digits.len())
                && words.starts_with(char::is_uppercase);
            if has_plain_mark && plain_marks.len() < 20 {
                plain_marks.push(digits.to_owned());
            }
            let has_mark = has_plain_mark
                || line.starts_with_mark
                || line.text.starts_with(['*', '∗', '†'])
                || marks.iter().any(|mark| mark == first);
            let continues = last_page_had_notes
                && follows_text
                && line.text.starts_with(char::is_lowercase)
                && line.right - line.left > (line.column.1 - line.column.0) * 0.9
                && line.text.len() > 60;
            // A row of a table may start with a mark, and a table may head the next column.
            // The exponents of a formula at the foot of a page look like marks, but have no words.
            let starts_note =
                is_lowest && (has_mark || continues) && line.gaps < 2 && has_word(&line.text);
            // Small print after a gap, such as an abstract under the affiliations, is something else.
            let is_below =
                (is_lowest || line.y > last_y - body_size) && line.y < last_y + line.size * 2.5;
            is_in_note = starts_note
                || (is_in_note && is_small(line) && is_below && !is_caption(&line.text));
            last_y = line.y;
            follows_text = !is_small(line);
            // A paper may have a cover sheet before its first page.
            is_in_imprint = index < 2
                && is_lowest
                && (is_in_imprint || opens_rights(&line.text) || is_journal_line(&line.text));
            if is_in_note {
                footnotes.push(std::mem::take(line));
            } else if is_in_imprint {
                imprint.push(std::mem::take(line));
            }
        }
        lines.retain(|line| !line.text.is_empty());
        for mark in plain_marks {
            remove_plain_mark(lines, &mark);
        }
        last_page_had_notes = !footnotes.is_empty();
    }
}

fn has_word(text: &str) -> bool {
    text.split(|c: char| !c.is_alphabetic())
        .any(|letters| letters.len() > 2)
}

/// Removes the first `mark` that is attached to the end of a sentence or a clause.
fn remove_plain_mark(lines: &mut [Line], mark: &str) {
    for line in lines {
        let is_mark = |at: &usize| {
            let (before, after) = (&line.text[..*at], &line.text[at + mark.len()..]);
            let word = before.strip_suffix(['.', ',', ':', ';', ')']);
            word.is_some_and(|word| !word.ends_with(char::is_numeric))
                && (after.is_empty() || after.starts_with(' '))
        };
        if let Some(at) = line
            .text
            .match_indices(mark)
            .map(|(at, _)| at)
            .find(is_mark)
        {
            return line.text.replace_range(at..at + mark.len(), "");
        }
    }
}
