//! The headings and paragraphs of a tree, less what a person reading aloud would pass over.

use super::tree::{Node, Tree};
use super::words::{clean, is_small_number, is_speakable, raised_number, without_note_marks};

const SILENT_ELEMENTS: &[&str] = &[
    "head",
    "title",
    "script",
    "style",
    "template",
    "noscript",
    "iframe",
    "svg",
    "canvas",
    "video",
    "audio",
    "nav",
    "button",
    "select",
    "textarea",
    "dialog",
    "del",
    "rt",
    "rp",
    "annotation",
    "annotation-xml",
];
const SILENT_ROLES: &[&str] = &[
    "navigation",
    "doc-toc",
    "doc-noteref",
    "doc-backlink",
    "doc-footnote",
    "doc-endnote",
    "doc-endnotes",
    "doc-pagebreak",
    "doc-pagelist",
    "doc-index",
];
const SILENT_EPUB_TYPES: &[&str] = &[
    "toc",
    "landmarks",
    "page-list",
    "pagebreak",
    "noteref",
    "backlink",
    "footnote",
    "footnotes",
    "endnote",
    "endnotes",
    "rearnote",
    "rearnotes",
    "index",
];
/// The class names that common publishing tools give to notes, page numbers and tables of contents.
const SILENT_CLASSES: &[&str] = &[
    "footnote",
    "footnotes",
    "footnote-ref",
    "footnote-reference",
    "fnanchor",
    "noteref",
    "references",
    "mw-editsection",
    "headerlink",
    "pagenum",
    "toc",
    "toctree-wrapper",
    "sr-only",
    "visually-hidden",
    "screen-reader-text",
    "noprint",
];

#[derive(Debug, PartialEq)]
pub(super) enum Block {
    Words(Words),
    SceneBreak,
    /// A place that a link can point to.
    Anchor(String),
}

/// A heading or a paragraph.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Words {
    pub text: String,
    pub heading: Option<u8>,
    /// The last block element or line break that began before the words.
    pub element: usize,
}

impl Block {
    pub(super) fn heading(&self) -> Option<u8> {
        match self {
            Self::Words(words) => words.heading,
            _ => None,
        }
    }
}

pub(super) fn is_silent(tree: &Tree, index: usize) -> bool {
    is_never_spoken(tree, index) || is_hidden(&tree.0[index])
}

pub(super) fn is_never_spoken(tree: &Tree, index: usize) -> bool {
    let node = &tree.0[index];
    !node.name.is_empty()
        && (node.is_any(SILENT_ELEMENTS)
            || node.has_token("role", SILENT_ROLES)
            || node.has_token("epub:type", SILENT_EPUB_TYPES)
            || (node.has_token("class", SILENT_CLASSES) && !node.is_any(&["html", "body"]))
            || is_note_mark(tree, index))
}

fn is_hidden(node: &Node) -> bool {
    let style = node.attribute("style").replace(' ', "");
    // A page may hide all of itself until its script has run.
    !node.is_any(&["html", "body"])
        && ((node.has_attribute("hidden") && node.attribute("hidden") != "until-found")
            || node.attribute("aria-hidden") == "true"
            || style.contains("display:none")
            || style.contains("visibility:hidden"))
}

fn is_note_mark(tree: &Tree, index: usize) -> bool {
    let node = &tree.0[index];
    if !node.is("a") || !node.attribute("href").contains('#') {
        return false;
    }
    let label = tree.label(index);
    let is_all_raised = |child: usize| tree.0[child].is("sup") && tree.label(child) == label;
    let is_raised =
        tree.0[node.parent].is("sup") || tree.children(index).take(2).any(is_all_raised);
    let bracketed = label
        .strip_prefix('[')
        .and_then(|rest| rest.strip_suffix(']'));
    let link = node.attribute("href");
    is_raised
        || (is_small_number(&label) && (link.contains("note") || link.contains("#fn")))
        || bracketed.is_some_and(|mark| mark.len() == 1 || is_small_number(mark))
        || (!label.is_empty() && !is_speakable(&label))
}

/// Returns the blocks under `root`, without the elements for which `is_dropped` holds.
pub(super) fn blocks(tree: &Tree, root: usize, is_dropped: impl Fn(usize) -> bool) -> Vec<Block> {
    let mut reader = Reader::default();
    let mut open: Vec<&Node> = Vec::new();
    let mut silent_until = 0;
    for index in tree.descendants(root) {
        while let Some(ended) = open.pop_if(|node| node.end <= index) {
            reader.leave(ended);
        }
        let node = &tree.0[index];
        let names = [node.attribute("id"), node.attribute("name")];
        let anchors = names.into_iter().filter(|name| !name.is_empty());
        if index >= silent_until && (is_dropped(index) || reader.read_inline_element(tree, index)) {
            silent_until = node.end;
        }
        if index >= silent_until {
            reader.enter(node, index);
            open.push(node);
        }
        reader
            .blocks
            .extend(anchors.map(|name| Block::Anchor(name.into())));
    }
    reader.end_block();
    reader.blocks
}

#[derive(Default)]
struct Reader {
    blocks: Vec<Block>,
    words: String,
    heading: Option<u8>,
    code_depth: usize,
    element: usize,
}

impl Reader {
    /// Reads an element whose meaning depends on the words before it. Returns false for any other
    /// element.
    fn read_inline_element(&mut self, tree: &Tree, index: usize) -> bool {
        let node = &tree.0[index];
        let is_attached = self
            .words
            .ends_with(|c: char| !c.is_whitespace() && !"([§#".contains(c));
        let words = match &*node.name {
            "sup" if is_attached => {
                let after = tree.0.get(node.end).map_or("", |next| &next.text);
                raised_number(&self.words, &tree.label(index), after)
            }
            "a" if is_attached && node.attribute("href").contains('#') => {
                is_small_number(&tree.label(index)).then(String::new)
            }
            // A drop cap.
            "img" if self.words.len() < 50 && !is_speakable(&self.words) => {
                Some(node.attribute("alt").to_owned()).filter(|alt| alt.chars().count() == 1)
            }
            _ => None,
        };
        words.map(|words| self.words += &words).is_some()
    }

    fn enter(&mut self, node: &Node, index: usize) {
        if node.is_block() {
            self.end_block();
            self.element = index;
        }
        self.heading = node.heading_level().or(self.heading);
        match &*node.name {
            // In code, `a[1]` has no footnote mark.
            "" if self.code_depth > 0 => {
                self.words += &node.text.replace('[', "(").replace(']', ")")
            }
            "" => self.words += &node.text,
            "br" => self.words.push(' '),
            "hr" => self.blocks.push(Block::SceneBreak),
            "pre" | "code" => self.code_depth += 1,
            "td" | "th" => {
                self.words.truncate(self.words.trim_end().len());
                let needs_pause = self.words.ends_with(char::is_alphanumeric);
                self.words += if needs_pause { ", " } else { " " };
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
        if matches!(&*node.name, "pre" | "code") {
            self.code_depth -= 1;
        }
    }

    fn end_block(&mut self) {
        let words = clean(&without_note_marks(&std::mem::take(&mut self.words)));
        if is_speakable(&words) {
            self.blocks.push(Block::Words(Words {
                text: words,
                heading: self.heading,
                element: self.element,
            }));
        } else if words.contains(['*', '⁂', '#', '~', '•', '◆', '❦']) && self.code_depth == 0
        {
            self.blocks.push(Block::SceneBreak);
        }
    }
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
