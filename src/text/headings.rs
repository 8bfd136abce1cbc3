//! Finds headings that are not marked as such, and joins the lines of those that are.

use super::blocks::Block;
use super::labels::{is_in, is_label, names_chapter, names_part, words};
use super::words::is_speakable;

/// A title that breaks beside one of these words only continues on the next line.
const LINKING_WORDS: &str = "of and or in on to for with at from de du des et und der von y e";
const MAX_TITLE_BYTES: usize = 100;

/// Joins a heading's lines, with a stop between a number and a title or a title and a subtitle.
pub(super) fn join_heading_lines<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    let (mut heading, mut last) = (String::new(), "");
    for line in lines.map(str::trim).filter(|line| is_speakable(line)) {
        let runs_on = line.starts_with(char::is_lowercase)
            || words(line)
                .next()
                .is_some_and(|word| is_in(LINKING_WORDS, word))
            || words(last)
                .next_back()
                .is_some_and(|word| is_in(LINKING_WORDS, word) || is_in("the a an", word));
        let needs_stop = last.ends_with(char::is_alphanumeric) && (is_label(last) || !runs_on);
        heading.extend([if needs_stop { ". " } else { " " }, line]);
        last = line;
    }
    heading
}

/// Makes a heading of a paragraph such as "Chapter One", and of the title that follows a label.
pub(super) fn promote_labels(blocks: &mut [Block]) {
    // Where real headings give the chapters, these do not compete with them.
    let level = if blocks.iter().filter_map(Block::heading).count() > 1 {
        6
    } else {
        2
    };
    let mut follows_label = false;
    for block in blocks {
        let Block::Words(block) = block else { continue };
        let is_label = is_label(&block.text);
        if block.heading.is_none() && !block.is_link && block.matter.is_none() {
            if is_label && (names_chapter(&block.text) || names_part(&block.text)) {
                block.heading = Some(level);
            } else if follows_label && is_title(&block.text) {
                block.heading = Some(6);
            }
        }
        follows_label = is_label && block.heading.is_some();
    }
}

/// Returns true for a short line with no stop, whose first and last words have capitals.
pub(super) fn is_title(text: &str) -> bool {
    let has_capital =
        |word: Option<&str>| word.is_some_and(|word| !word.starts_with(char::is_lowercase));
    text.len() <= MAX_TITLE_BYTES
        && text.ends_with(char::is_alphanumeric)
        && has_capital(words(text).next())
        && has_capital(words(text).next_back())
}

/// Returns the first heading, if nothing is spoken before it.
pub(super) fn opening_heading(blocks: &[Block]) -> Option<String> {
    match blocks
        .iter()
        .find(|block| matches!(block, Block::Words(_)))?
    {
        Block::Words(words) if words.heading == Some(1) => Some(words.text.clone()),
        _ => None,
    }
}
