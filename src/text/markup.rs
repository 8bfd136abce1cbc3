//! Reads a tree as headings, paragraphs and scene breaks.

use std::collections::HashSet;

use super::blocks::{Block, Initial, Words};
use super::headings::{join_heading_lines, promote_labels};
use super::labels::{is_in, is_label};
use super::linked_notes::{MAX_NOTE_BYTES, NoteLinks, note_end, note_link};
use super::math;
use super::model::Matter;
use super::note_marks::{
    is_small_number, raised_text, without_bracketed_marks, without_note_marks,
};
use super::silent::matter_of;
use super::tree::{Node, Tree};
use super::words::{clean, is_ornament, is_speakable};

/// Stands for a `<br>` until its paragraph is complete.
const LINE_BREAK: char = '\u{2028}';
const SCENE_BREAK_CLASSES: &[&str] = &[
    "scenebreak",
    "scene-break",
    "scene_break",
    "spacebreak",
    "space-break",
    "sectionbreak",
    "section-break",
    "transition",
    "tb",
];
/// After a drop cap "I", these are words of their own.
const WORDS_AFTER_I: &str = "am was have had do did don didn can could will would shall should \
    think thought remember know knew see saw went woke never first";

/// Returns the blocks under `root`, without the elements for which `is_dropped` holds.
pub(super) fn blocks(tree: &Tree, root: usize, is_dropped: impl Fn(usize) -> bool) -> Vec<Block> {
    book_blocks(
        tree,
        root,
        "",
        &mut NoteLinks::new(),
        &|_| false,
        &is_dropped,
    )
}

/// Returns the blocks of a book's `file`. A note's mark may be in an earlier file than the note.
/// Only the ids that pass `is_anchor` get a block, because a book may give every paragraph one.
pub(super) fn book_blocks(
    tree: &Tree,
    root: usize,
    file: &str,
    notes: &mut NoteLinks,
    is_anchor: &dyn Fn(&str) -> bool,
    is_dropped: &dyn Fn(usize) -> bool,
) -> Vec<Block> {
    let mut reader = Reader::default();
    let mut open: Vec<&Node> = Vec::new();
    let mut silent_until = 0;
    for index in tree.descendants(root) {
        while let Some(ended) = open.pop_if(|node| node.end <= index) {
            reader.leave(ended);
        }
        reader.matter.take_if(|(_, end)| *end <= index);
        let node = &tree.0[index];
        let follows_words = reader.has_words;
        if index >= silent_until && (is_dropped(index) || reader.read_inline_element(tree, index)) {
            silent_until = node.end;
        }
        if index >= silent_until {
            reader.enter(tree, index);
            open.push(node);
        } else if follows_words && let Some((link, mark)) = note_link(tree, index, file) {
            reader.notes_from.take_if(|_| reader.matter.is_none());
            notes.insert(link, mark);
        }
        let names = [node.attribute("id"), node.attribute("name")];
        for name in names.into_iter().filter(|name| !name.is_empty()) {
            if !reader.has_words
                && !notes.is_empty()
                && let Some(mark) = notes.remove(&format!("{file}#{name}"))
            {
                reader.start_note(tree, index, &mark);
            }
            if is_anchor(name) {
                reader.blocks.push(Block::Anchor(name.into()));
            }
        }
    }
    reader.end_block();
    promote_labels(&mut reader.blocks);
    reader.blocks
}

#[derive(Default)]
struct Reader {
    blocks: Vec<Block>,
    words: String,
    has_words: bool,
    /// Where the last line of `words` starts.
    line_start: usize,
    line_has_words: bool,
    has_code: bool,
    /// True if the words start after a picture that is styled as a drop cap.
    has_drawn_initial: bool,
    has_linked_words: bool,
    has_unlinked_words: bool,
    has_web_link: bool,
    heading: Option<u8>,
    code_depth: usize,
    link_depth: usize,
    element: usize,
    /// The matter that is being read, and the node at which it ends.
    matter: Option<(Matter, usize)>,
    /// The first block of the last linked note, unless a heading or a mark has come since.
    notes_from: Option<usize>,
    /// The numbers of the marks in brackets whose notes have not come yet.
    marks: HashSet<u16>,
}

impl Reader {
    /// Reads an element that stands for other words than its text. Returns false for any other.
    fn read_inline_element(&mut self, tree: &Tree, index: usize) -> bool {
        let node = &tree.0[index];
        let before = &self.words[self
            .words
            .floor_char_boundary(self.words.len().saturating_sub(40))..];
        let is_attached = before.ends_with(|c: char| !c.is_whitespace() && !"([§#".contains(c));
        let words = match node.local_name() {
            "sup" if self.matter.is_none() => {
                let after = tree.0.get(node.end).map_or("", |next| &next.text);
                raised_text(before, &tree.label(index), after)
            }
            "a" if is_attached && node.attribute("href").contains('#') => {
                is_small_number(&tree.label(index)).then(String::new)
            }
            // A picture of one letter is a drop cap, or a character that fonts lack.
            "img" => Some(node.attribute("alt").to_owned()).filter(|alt| {
                let is_in_word = !self.has_words || !alt.is_ascii();
                (alt.chars().count() == 1 && is_in_word)
                    || tree.0[node.parent].is_any(&["ruby", "rb"])
            }),
            "ruby" => reading_without_base(tree, index),
            "math" => Some(format!(
                "{}{}",
                if before.ends_with(char::is_alphanumeric) {
                    " "
                } else {
                    ""
                },
                math::spoken(tree, index)
            )),
            // An `epub:switch` holds the same content in several forms.
            "case" if tree.0[node.parent].is("switch") => Some(String::new()),
            _ => None,
        };
        words.map(|words| self.push(&words)).is_some()
    }

    /// Treats the block around `target` as a note, if it starts with the `mark` that links to it.
    fn start_note(&mut self, tree: &Tree, target: usize, mark: &str) {
        let Some(end) = note_end(tree, target, mark).filter(|_| self.matter.is_none()) else {
            return;
        };
        self.matter = Some((Matter::Notes, end));
        // The text has marks, so what has none and stands between two notes is part of the first.
        let from = self.notes_from.replace(self.blocks.len());
        let between = self.blocks.iter_mut().skip(from.unwrap_or(usize::MAX));
        let rest = Vec::from_iter(between.filter_map(|block| match block {
            Block::Words(words) if words.matter.is_none() => Some(words),
            _ => None,
        }));
        if rest.iter().map(|words| words.text.len()).sum::<usize>() < MAX_NOTE_BYTES * 2 {
            rest.into_iter()
                .for_each(|words| words.matter = Some(Matter::Notes));
        }
    }

    fn push(&mut self, text: &str) {
        self.line_has_words |= is_speakable(text);
        self.has_words |= self.line_has_words;
        self.has_unlinked_words |= self.link_depth == 0 && text.contains(char::is_alphabetic);
        self.has_linked_words |= self.link_depth > 0 && is_speakable(text);
        self.words += text;
    }

    fn enter(&mut self, tree: &Tree, index: usize) {
        let node = &tree.0[index];
        if node.is_block() {
            self.end_block();
            self.element = index;
            self.matter = self.matter.or_else(|| Some((matter_of(node)?, node.end)));
            if node.has_token("class", SCENE_BREAK_CLASSES) {
                self.blocks.push(Block::SceneBreak);
            }
        }
        self.heading = node.heading_level().or(self.heading);
        self.notes_from
            .take_if(|_| node.heading_level().is_some() && self.matter.is_none());
        self.link_depth += usize::from(is_inner_link(node));
        match node.local_name() {
            "" if self.code_depth > 0 => {
                // In code, `a[1]` has no note's mark. A whole book may be preformatted, too.
                let text = node.text.replace('[', "(").replace(']', ")");
                for (index, paragraph) in text.split("\n\n").enumerate() {
                    if index > 0 {
                        self.end_block();
                    }
                    self.has_code = true;
                    self.push(paragraph);
                }
            }
            "" => self.push(&node.text),
            "a" => self.has_web_link |= is_web_link(node),
            "br" => self.end_line(index),
            "img" if !self.has_words => {
                let class = [node, &tree.0[node.parent]]
                    .map(|node| node.attribute("class").to_ascii_lowercase());
                self.has_drawn_initial = class
                    .iter()
                    .any(|class| class.contains("drop") || class.contains("initial"));
            }
            "hr" => self.blocks.push(Block::SceneBreak),
            "pre" | "code" | "samp" => self.code_depth += 1,
            "td" | "th" => {
                self.words.truncate(self.words.trim_end().len());
                (self.line_start, self.line_has_words) = (0, self.has_words);
                let needs_pause = self.words.ends_with(char::is_alphanumeric);
                self.words += if needs_pause { ", " } else { " " };
            }
            "text" => self.start_drawn_line(),
            "tspan" if node.has_attribute("y") || node.has_attribute("dy") => {
                self.start_drawn_line()
            }
            // A style sheet puts the title on a line below its number.
            "span" if self.heading.is_some() && self.words.len() < 100 && is_label(&self.words) => {
                let title = tree.label(index);
                // Small capitals go on with a word such as "CHAPTER", whose "C" is no numeral.
                let is_in_word =
                    self.words.trim_start().len() == 1 && tree.0[node.parent].is("small");
                if title.starts_with(char::is_uppercase)
                    && title.len() > 2
                    && !is_label(&title)
                    && !is_in_word
                {
                    self.words.push(LINE_BREAK);
                }
            }
            _ => {}
        }
    }

    fn leave(&mut self, node: &Node) {
        if node.is_block() {
            self.end_block();
        }
        if node.heading_level().is_some() {
            self.heading = None;
        }
        self.link_depth -= usize::from(is_inner_link(node));
        self.code_depth -= usize::from(node.is_any(&["pre", "code", "samp"]));
    }

    /// Starts a line of SVG, in which a word may be broken with a hyphen as it is in print.
    fn start_drawn_line(&mut self) {
        let stem = self
            .words
            .trim_end_matches([' ', '\n', '\t', '\r'])
            .strip_suffix('-');
        match stem.filter(|stem| stem.ends_with(char::is_lowercase)) {
            Some(stem) => self.words.truncate(stem.len()),
            None => self.words.push('\u{a0}'),
        }
    }

    /// Ends a line. An empty one ends the paragraph, and one of ornaments is a scene break.
    fn end_line(&mut self, element: usize) {
        if self.heading.is_some() || self.line_has_words {
            self.words.push(LINE_BREAK);
            (self.line_start, self.line_has_words) = (self.words.len(), false);
        } else {
            self.end_block();
            self.element = element;
        }
    }

    fn end_block(&mut self) {
        let mut source = std::mem::take(&mut self.words);
        let line_start = std::mem::take(&mut self.line_start);
        let has_code = std::mem::take(&mut self.has_code);
        let is_link = std::mem::take(&mut self.has_linked_words)
            & !std::mem::take(&mut self.has_unlinked_words);
        (self.has_words, self.line_has_words) = (false, false);
        let is_break = !has_code && is_ornament(&source[line_start..]);
        if is_break {
            source.truncate(line_start);
        }
        let mut text = if has_code {
            without_bracketed_marks(&source)
        } else {
            without_note_marks(&source)
        };
        if self.heading.is_some() {
            text = join_heading_lines(text.split(LINE_BREAK));
        }
        let is_note = (!has_code || source.starts_with('[')) && self.is_plain_note(&source);
        let starts_with_space = source.starts_with([' ', '\u{a0}']);
        let initial = if starts_with_space {
            Initial::Word
        } else {
            Initial::Letter
        };
        let mut words = Words {
            text: clean(&text),
            heading: self.heading,
            element: self.element,
            matter: self
                .matter
                .map(|(kind, _)| kind)
                .or(is_note.then_some(Matter::Notes)),
            is_link,
            has_web_link: std::mem::take(&mut self.has_web_link),
            lost_initial: std::mem::take(&mut self.has_drawn_initial).then_some(initial),
        };
        if is_speakable(&words.text) {
            self.join_drop_cap(&mut words, starts_with_space);
            self.blocks.push(Block::Words(words));
        }
        if is_break {
            self.blocks.push(Block::SceneBreak);
        }
    }

    /// Returns true if `text` starts with a mark such as `[3]` that an earlier paragraph had.
    fn is_plain_note(&mut self, text: &str) -> bool {
        // A converter leaves `[#]` for a mark that it could not number, which fits any note.
        let number = |rest: &str| match rest.split_once(']')?.0 {
            "#" => Some(u16::MAX),
            digits => digits.parse().ok(),
        };
        let own = text.trim_start().strip_prefix('[').and_then(number);
        let is_note =
            own.is_some_and(|own| self.marks.remove(&own) || self.marks.remove(&u16::MAX));
        self.marks.extend(
            text.split('[')
                .skip(1 + usize::from(own.is_some()))
                .filter_map(number),
        );
        is_note
    }

    /// Moves a capital that stands alone before `words` to their start.
    fn join_drop_cap(&mut self, words: &mut Words, starts_with_space: bool) {
        let is_words = |block: &Block| matches!(block, Block::Words(_));
        let Some(back) = self.blocks.iter().rev().take(4).position(is_words) else {
            return;
        };
        let at = self.blocks.len() - 1 - back;
        let Block::Words(cap) = &self.blocks[at] else {
            return;
        };
        let letter = cap.text.trim_start_matches(['“', '‘', '"', '«']);
        let first = words
            .text
            .split(|c: char| !c.is_alphabetic())
            .next()
            .unwrap_or_default();
        let is_letter = letter.chars().count() == 1 && letter.starts_with(char::is_uppercase);
        // Under a letter of an index, the entries start with that letter. "I" may number a chapter.
        let continues = (first.starts_with(char::is_lowercase)
            && !first.starts_with(&letter.to_lowercase()))
            || (first.len() > 1
                && !first.contains(char::is_lowercase)
                && words.text.len() > 80
                && !is_label(letter));
        if is_letter
            && continues
            && cap.heading.is_none()
            && words.heading.is_none()
            && cap.matter.is_none()
        {
            let is_word = (starts_with_space && "AIO".contains(letter))
                || (letter == "I" && is_in(WORDS_AFTER_I, first));
            words.text = [
                cap.text.as_str(),
                if is_word { " " } else { "" },
                &words.text,
            ]
            .concat();
            words.text = clean(&words.text);
            words.element = cap.element;
            self.blocks.remove(at);
        }
    }
}

fn is_inner_link(node: &Node) -> bool {
    node.is("a") && node.has_attribute("href") && !node.attribute("href").contains(':')
}

fn is_web_link(link: &Node) -> bool {
    let scheme = link.attribute("href").split_once(':');
    scheme.is_some_and(|(scheme, _)| is_in("http https mailto", scheme))
}

/// Returns the reading of a `ruby` whose base is a picture without words.
fn reading_without_base(tree: &Tree, ruby: usize) -> Option<String> {
    let is_base = |index: usize| {
        let node = &tree.0[index];
        !tree.0[node.parent].is_any(&["rt", "rp"])
            && (is_speakable(&node.text) || is_speakable(node.attribute("alt")))
    };
    let inside = tree.descendants(ruby);
    (inside.len() < 20 && !inside.into_iter().any(is_base)).then(|| {
        tree.named(ruby, "rt")
            .map(|reading| tree.label(reading))
            .collect()
    })
}
