//! Joins lines into headings and paragraphs, across columns and pages.

use std::collections::{BTreeMap, HashSet};

use super::lines::{Line, PROSE_LETTERS, Page, is_right_to_left};
use crate::text::blocks::{Block, Words};
use crate::text::headings::promote_labels;
use crate::text::labels::{is_caption, is_label, is_roman, names_chapter, words};
use crate::text::matter::kind_of;
use crate::text::model::Matter;
use crate::text::note_marks::without_note_marks;
use crate::text::words::{clean, is_ornament, is_speakable};

const HYPHENS: [char; 3] = ['-', '‐', '\u{ad}'];
const BULLETS: [char; 6] = ['•', '◦', '▪', '●', '■', '‣'];
/// A line that is this many times the size of the text is a heading.
pub(super) const HEADING_SIZE: f32 = 1.14;
const MAX_HEADING_BYTES: usize = 200;
const MAX_FLOAT_BLOCKS: usize = 200;

/// Returns the blocks of all pages. An anchor holds the title of a chapter that starts there.
pub(super) fn blocks(pages: Vec<Page>, body_size: f32) -> Vec<Block> {
    let compounds = compounds(&pages);
    let spacing = line_spacing(&pages, body_size);
    let levels = heading_sizes(&pages, body_size);
    let (count, mut matter) = (pages.len(), None);
    let mut flow = Flow {
        body_size,
        levels,
        ..Flow::default()
    };
    for (index, page) in pages.into_iter().enumerate() {
        flow.page = index + 1;
        let list_end;
        (matter, list_end) = if lists_sections(&page, matter) {
            (Some(Matter::Contents), page.lines.len())
        } else {
            let last_entry = page.lines.iter().rposition(ends_in_page_number);
            (
                page_matter(&page, matter, index * 2 < count),
                last_entry.unwrap_or(0),
            )
        };
        for (row, mut line) in page.lines.into_iter().enumerate() {
            let matter = matter
                .filter(|_| row <= list_end)
                .or(line.is_in_diagram.then_some(Matter::Diagram));
            let is_next = |(words, last): &(Words, Line)| {
                words.matter == matter && continues(last, &line, spacing)
            };
            if !flow.open.as_ref().is_some_and(is_next) {
                flow.end_paragraph();
                if matter.is_some() || !flow.resume(&line) {
                    flow.blocks.extend(line.chapter.take().map(Block::Anchor));
                    let text = line.text.trim_start_matches(BULLETS).into();
                    flow.open = Some((
                        Words {
                            text,
                            element: index + 1,
                            matter,
                            ..Words::default()
                        },
                        line,
                    ));
                    continue;
                }
            }
            if let Some((words, last)) = &mut flow.open {
                append(&mut words.text, &line.text, &compounds);
                *last = line;
            }
        }
        for (lines, kind) in [
            (page.footnotes, Matter::Notes),
            (page.imprint, Matter::Copyright),
        ] {
            let mut text = String::new();
            for line in &lines {
                append(&mut text, &line.text, &compounds);
            }
            let words = Words {
                text: clean(&text),
                element: index + 1,
                matter: Some(kind),
                ..Words::default()
            };
            flow.waiting
                .extend(is_speakable(&words.text).then_some(Block::Words(words)));
        }
    }
    flow.end_paragraph();
    promote_labels(&mut flow.blocks);
    flow.blocks
}

#[derive(Default)]
struct Flow {
    body_size: f32,
    levels: Vec<f32>,
    blocks: Vec<Block>,
    /// The paragraph so far, and its last line.
    open: Option<(Words, Line)>,
    /// The footnotes, tables and figures that wait for the end of the open paragraph.
    waiting: Vec<Block>,
    /// The index of the last paragraph that stopped in the middle of a sentence, and its last page.
    unfinished: Option<(usize, usize)>,
    /// True if a table or a figure has come since then.
    has_float: bool,
    page: usize,
}

impl Flow {
    fn end_paragraph(&mut self) {
        if let Some((words, last)) = self.open.take() {
            let is_float = is_caption(&words.text) || last.is_in_diagram;
            let is_prose = !is_float
                && words.matter.is_none()
                && self.is_prose(&last)
                && last.column.1 - last.right < last.size * 4.0;
            if is_prose
                && words
                    .text
                    .ends_with(|c: char| c.is_alphabetic() || ",-".contains(c))
            {
                (self.unfinished, self.has_float) = (Some((self.blocks.len(), self.page)), false);
            }
            self.has_float |= is_float;
            self.blocks
                .extend(finish(words, &last, self.body_size, &self.levels));
        }
        self.blocks.append(&mut self.waiting);
    }

    /// Opens again the paragraph that a table or a figure interrupted, if `line` continues it.
    fn resume(&mut self, line: &Line) -> bool {
        let (count, page) = (self.blocks.len(), self.page);
        self.unfinished.take_if(|(at, last_page)| {
            line.chapter.is_some() || page > *last_page + 2 || count > *at + MAX_FLOAT_BLOCKS
        });
        let continues =
            self.has_float && self.is_prose(line) && line.text.starts_with(char::is_lowercase);
        let Some((at, _)) = self.unfinished.take_if(|(at, _)| continues && *at < count) else {
            return false;
        };
        self.waiting = self.blocks.split_off(at + 1);
        if let Some(Block::Words(words)) = self.blocks.pop() {
            self.open = Some((words, Line::default()));
        }
        self.open.is_some()
    }

    fn is_prose(&self, line: &Line) -> bool {
        line.gaps == 0
            && line.text.len() >= PROSE_LETTERS
            && (line.size - self.body_size).abs() < 0.5
    }
}

fn finish(mut words: Words, last: &Line, body_size: f32, levels: &[f32]) -> Option<Block> {
    if is_ornament(&words.text) {
        return (words.text.chars().count() > 2 || words.text == "⁂").then_some(Block::SceneBreak);
    }
    words.text = clean(&without_note_marks(&words.text));
    if words.text.len() <= MAX_HEADING_BYTES && words.matter.is_none() {
        let level = levels
            .iter()
            .position(|size| (size - 0.01..size + 0.5).contains(&last.size));
        let is_bold_line =
            last.is_bold && last.size > body_size * 0.9 && words.text.len() <= last.text.len();
        let stands_out = is_bold_line || last.size > body_size * HEADING_SIZE;
        words.heading = level
            .map(|level| level as u8 + 1)
            .or(stands_out.then_some(6));
    }
    is_speakable(&words.text).then_some(Block::Words(words))
}

/// Returns true if `line` belongs to the paragraph of the line before it.
fn continues(last: &Line, line: &Line, spacing: f32) -> bool {
    let size = last.size.max(line.size);
    let is_broken_word = last.text.ends_with(HYPHENS) && line.text.starts_with(char::is_lowercase);
    let is_set_off = |line: &Line| {
        is_ornament(&line.text) || (is_label(&line.text) && names_chapter(&line.text))
    };
    // OCR guesses the size of each line.
    let is_mid_sentence = line.text.starts_with(char::is_lowercase)
        && (0.5..1.5).contains(&((line.y - last.y) / size))
        && last.text.len() > PROSE_LETTERS;
    let tolerance = if is_mid_sentence { 0.35 } else { 0.13 };
    if line.chapter.is_some()
        || (last.size - line.size).abs() > size * tolerance
        || line.text.starts_with(BULLETS)
        || is_set_off(last)
        || is_set_off(line)
        || last.gaps > 1 && line.gaps > 1
    {
        return false;
    }
    let ends_sentence = last
        .text
        .trim_end_matches(['”', '’', '"', '\'', ')', '»', '」'])
        .ends_with(['.', '!', '?', ':', '。']);
    let runs_on = !ends_sentence && line.text.starts_with(char::is_lowercase);
    // The line before ended early if this line's first word would have fitted on it.
    let first_word = line
        .text
        .chars()
        .take_while(|c| !c.is_whitespace() && !is_unspaced(*c))
        .count();
    let letter = (line.right - line.left) / line.text.chars().count() as f32;
    let is_mirrored = last.text.starts_with(is_right_to_left);
    let room = if is_mirrored {
        last.left - last.column.0
    } else {
        last.column.1 - last.right
    };
    let ended_early = room > letter * (first_word as f32 * 1.3 + 4.0);
    let step = line.y - last.y;
    if step < size * 0.5 {
        // This is the top of another column or page.
        let is_indented = !is_mirrored && line.left - line.column.0 > size * 0.8;
        let is_float = line.gaps > 0 || is_caption(&line.text);
        let is_full = !ended_early && !is_float && last.right - last.left > size * 12.0;
        return is_broken_word
            || (runs_on && !last.is_bold)
            || (is_full && !(ends_sentence && is_indented) && last.is_bold == line.is_bold);
    }
    let is_indented = !is_mirrored && line.left - last.left > size * 0.8;
    let is_next = step < size * spacing * 1.25;
    is_next
        && (is_broken_word
            || (runs_on && !(last.is_bold && ended_early))
            || !(ended_early || (ends_sentence && is_indented) || last.is_bold != line.is_bold))
}

/// Adds a line to a paragraph. A hyphen at the end of a line stays only if the book also writes
/// that word with one inside a line.
fn append(text: &mut String, line: &str, compounds: &HashSet<String>) {
    match text.strip_suffix(HYPHENS) {
        Some(stem) if stem.ends_with(char::is_alphanumeric) => {
            let before = stem[stem.floor_char_boundary(stem.len().saturating_sub(60))..]
                .rsplit(|c: char| !c.is_alphabetic())
                .next()
                .unwrap_or_default();
            let after = line
                .split(|c: char| !c.is_alphabetic())
                .next()
                .unwrap_or_default();
            let is_one_word = !before.is_empty()
                && (after.starts_with(char::is_lowercase)
                    || !(before.contains(char::is_lowercase)
                        || after.contains(char::is_lowercase)
                        || after.is_empty()));
            if is_one_word && !compounds.contains(&format!("{before}-{after}").to_lowercase()) {
                text.pop();
            }
        }
        _ if text.ends_with(is_unspaced) && line.starts_with(is_unspaced) => {}
        _ if text.ends_with('—') => {}
        _ => text.push(' '),
    }
    *text += line;
}

/// Returns true for a character of Chinese or Japanese, which have no spaces between words.
fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{3000}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{ff00}'..='\u{ff65}')
}

/// Returns each pair of words that the book joins with a hyphen inside a line.
fn compounds(pages: &[Page]) -> HashSet<String> {
    let lines = pages.iter().flat_map(|page| &page.lines);
    let tokens = lines.flat_map(|line| {
        line.text
            .split(|c: char| !c.is_alphabetic() && !HYPHENS.contains(&c))
    });
    let pairs = tokens.flat_map(|token| token.split(HYPHENS).zip(token.split(HYPHENS).skip(1)));
    pairs
        .take(100_000)
        .map(|(first, second)| format!("{first}-{second}").to_lowercase())
        .collect()
}

/// Returns the usual distance between the lines of a paragraph, in units of their size.
fn line_spacing(pages: &[Page], body_size: f32) -> f32 {
    let mut steps = BTreeMap::new();
    for pair in pages.iter().flat_map(|page| page.lines.windows(2)) {
        let step = (pair[1].y - pair[0].y) / body_size;
        if (0.9..3.0).contains(&step) && (pair[0].size - body_size).abs() < 0.5 {
            *steps.entry((step * 20.0).round() as u32).or_insert(0) += pair[0].text.len();
        }
    }
    let usual = steps.into_iter().max_by_key(|(_, letters)| *letters);
    usual.map_or(1.2, |(step, _)| step as f32 / 20.0)
}

/// Returns the sizes of headings, largest first, without those that only one page has.
fn heading_sizes(pages: &[Page], body_size: f32) -> Vec<f32> {
    let mut sizes: BTreeMap<u32, (usize, bool)> = BTreeMap::new();
    for (index, page) in pages.iter().enumerate() {
        for line in page
            .lines
            .iter()
            .filter(|line| line.size > body_size * HEADING_SIZE)
        {
            let (first, repeats) = sizes
                .entry((line.size * 2.0) as u32)
                .or_insert((index, false));
            *repeats |= *first != index;
        }
    }
    let repeated = sizes.iter().rev().filter(|(_, (_, repeats))| *repeats);
    let sizes = repeated.map(|(size, _)| *size as f32 / 2.0);
    sizes.take(4).collect()
}

/// Recognizes a page of the contents or the index by the page numbers that end its lines.
fn page_matter(page: &Page, before: Option<Matter>, is_in_front: bool) -> Option<Matter> {
    let titled = page
        .lines
        .iter()
        .take(2)
        .find_map(|line| kind_of(&line.text));
    let titled = titled.filter(|kind| matches!(kind, Matter::Contents | Matter::Index));
    let entries = || page.lines.iter().filter(|line| ends_in_page_number(line));
    let with_leaders = entries()
        .filter(|line| line.text.contains(". . .") || line.text.contains("...."))
        .count();
    let listed = page.lines.iter().rposition(ends_in_page_number)? + 1;
    let by_leaders = (with_leaders > 3 && with_leaders * 2 > listed).then_some(if is_in_front {
        Matter::Contents
    } else {
        Matter::Index
    });
    titled
        .or(before)
        .filter(|_| entries().count() * 2 >= listed && listed * 2 > page.lines.len())
        .or(by_leaders)
}

/// Recognizes a page of the contents that has a column of section numbers, such as "1.2.3", in
/// place of page numbers. GitBook prints its contents so.
fn lists_sections(page: &Page, before: Option<Matter>) -> bool {
    let is_number = |line: &&Line| {
        line.text.contains('.') && line.text.chars().all(|c| c.is_ascii_digit() || c == '.')
    };
    let numbers = page.lines.iter().filter(is_number).count();
    let is_title = |line: &Line| kind_of(&line.text) == Some(Matter::Contents);
    numbers > 3
        && (numbers * 2..=numbers * 2 + 3).contains(&page.lines.len())
        && (before == Some(Matter::Contents) || page.lines.iter().any(is_title))
}

fn ends_in_page_number(line: &Line) -> bool {
    line.text.ends_with(char::is_alphanumeric)
        && words(&line.text)
            .next_back()
            .is_some_and(|word| (word.len() < 5 && word.parse::<u16>().is_ok()) || is_roman(word))
}
