//! HTML or XML as a flat tree. Nothing recurses, so no nesting can exhaust the stack.

use std::ops::Range;

use html5gum::emitters::callback::{CallbackEmitter, CallbackEvent};
use html5gum::{Span, State, Tokenizer, naive_next_state};

use crate::error::{Code, Error, Result};

/// A tree has at most this many elements, attributes and texts.
const MAX_PARTS: usize = 500_000;
/// Names are limited to this length, because an element's name is compared again for each of its
/// children.
const MAX_NAME_BYTES: usize = 100;
/// An element that is nested deeper is read as empty, and its content as what follows it.
pub(super) const MAX_DEPTH: usize = 200;
const MAX_LABEL_CHARS: usize = 300;
/// The path to a deeper element ends at one of its ancestors.
pub(super) const MAX_CFI_STEPS: usize = 16;

pub(super) const VOID: &[&str] = &[
    "area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "param", "source",
    "track", "wbr",
];
const BLOCKS: &[&str] = &[
    "address",
    "article",
    "aside",
    "blockquote",
    "body",
    "caption",
    "center",
    "dd",
    "details",
    "div",
    "dl",
    "dt",
    "fieldset",
    "figcaption",
    "figure",
    "footer",
    "form",
    "h1",
    "h2",
    "h3",
    "h4",
    "h5",
    "h6",
    "header",
    "hgroup",
    "hr",
    "li",
    "main",
    "menu",
    "nav",
    "ol",
    "p",
    "pre",
    "section",
    "summary",
    "table",
    "tr",
    "ul",
];

#[derive(Default)]
pub(super) struct Node {
    /// The element's name in lower case, or an empty string for text.
    pub name: Box<str>,
    pub text: Box<str>,
    attributes: Box<[(Box<str>, Box<str>)]>,
    pub parent: usize,
    /// The index after the node's last descendant.
    pub end: usize,
    /// The element's place among its parent's elements, from 1.
    pub position: u32,
    child_elements: u32,
    pub is_self_closing: bool,
}

impl Node {
    /// Returns the attribute's value, or an empty string if it is absent.
    pub(super) fn attribute(&self, name: &str) -> &str {
        let found = self.attributes.iter().find(|(key, _)| **key == *name);
        found.map_or("", |(_, value)| value)
    }

    pub(super) fn has_attribute(&self, name: &str) -> bool {
        self.attributes.iter().any(|(key, _)| **key == *name)
    }

    /// Returns true if an attribute that is a list has one of `tokens`.
    pub(super) fn has_token(&self, attribute: &str, tokens: &[&str]) -> bool {
        let mut listed = self.attribute(attribute).split_whitespace();
        listed.any(|token| tokens.iter().any(|known| token.eq_ignore_ascii_case(known)))
    }

    /// Returns true if the element has this name, with or without a namespace prefix.
    pub(super) fn is(&self, name: &str) -> bool {
        self.local_name() == name
    }

    pub(super) fn local_name(&self) -> &str {
        self.name.rsplit(':').next().unwrap_or_default()
    }

    pub(super) fn is_any(&self, names: &[&str]) -> bool {
        names.contains(&self.local_name())
    }

    pub(super) fn is_block(&self) -> bool {
        BLOCKS.contains(&&*self.name)
    }

    pub(super) fn heading_level(&self) -> Option<u8> {
        match self.name.as_bytes() {
            [b'h', level @ b'1'..=b'6'] => Some(level - b'0'),
            _ => None,
        }
    }
}

/// Nodes in document order. The first is the root.
pub(super) struct Tree(pub Vec<Node>);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Syntax {
    /// HTML or XHTML.
    Html,
    Xml,
}

impl Tree {
    pub(super) fn parse(markup: &str, syntax: Syntax) -> Result<Self> {
        let mut builder = Builder {
            nodes: vec![Node::default()],
            ..Builder::default()
        };
        // The default emitter would gather every attribute and syntax error before we could count.
        let read = |event: CallbackEvent, _: Span<()>| builder.read(event, syntax);
        let mut tokens = Tokenizer::new_with_emitter(markup, CallbackEmitter::new(read));
        while let Some(Ok(next)) = tokens.next() {
            tokens.set_state(next?);
        }
        drop(tokens);
        builder.close_from(0);
        builder.nodes[0].end = builder.nodes.len();
        Ok(Self(builder.nodes))
    }

    pub(super) fn descendants(&self, index: usize) -> Range<usize> {
        index + 1..self.0[index].end
    }

    pub(super) fn children(&self, index: usize) -> impl Iterator<Item = usize> {
        let end = self.0[index].end;
        let inside = move |child: usize| (child < end).then_some(child);
        std::iter::successors(inside(index + 1), move |child| inside(self.0[*child].end))
    }

    /// Returns the node's ancestors, nearest first and without the root.
    pub(super) fn ancestors(&self, index: usize) -> impl Iterator<Item = usize> {
        let parent = |index: &usize| Some(self.0[*index].parent).filter(|parent| *parent > 0);
        std::iter::successors(parent(&index), parent)
    }

    /// Returns the steps of an EPUB CFI from the document's root element to this one.
    pub(super) fn cfi_steps(&self, index: usize) -> Box<[u32]> {
        let path: Vec<_> = [index].into_iter().chain(self.ancestors(index)).collect();
        let steps = path.iter().rev().map(|index| self.0[*index].position * 2);
        steps.skip(1).take(MAX_CFI_STEPS).collect()
    }

    pub(super) fn named(&self, under: usize, name: &str) -> impl Iterator<Item = usize> {
        let descendants = self.descendants(under);
        descendants.filter(move |index| self.0[*index].is(name))
    }

    pub(super) fn elements(&self, name: &str) -> impl Iterator<Item = &Node> {
        self.0.iter().filter(move |node| node.is(name))
    }

    /// Returns the start of the text inside an element: enough for a label.
    pub(super) fn label(&self, index: usize) -> String {
        let nodes = self.0[self.descendants(index)].iter().take(50);
        let texts = nodes.map(|node| if node.is("br") { " " } else { &*node.text });
        super::clean(
            &texts
                .flat_map(str::chars)
                .take(MAX_LABEL_CHARS)
                .collect::<String>(),
        )
    }

    pub(super) fn first_label(&self, name: &str) -> Option<String> {
        let label = self.label(self.named(0, name).next()?);
        (!label.is_empty()).then_some(label)
    }
}

fn text(bytes: &[u8]) -> Box<str> {
    String::from_utf8_lossy(bytes).into()
}

fn name(bytes: &[u8]) -> Box<str> {
    text(&bytes[..bytes.len().min(MAX_NAME_BYTES)])
}

#[derive(Default)]
struct Builder {
    nodes: Vec<Node>,
    open: Vec<usize>,
    /// The name of the start tag that is being read.
    tag: Box<str>,
    attributes: Vec<(Box<str>, Box<str>)>,
    parts: usize,
}

impl Builder {
    /// Gives the state that the tokenizer must change to, or why it must stop.
    fn read(&mut self, event: CallbackEvent, syntax: Syntax) -> Option<Result<State>> {
        if self.parts > MAX_PARTS {
            return None;
        }
        match event {
            CallbackEvent::OpenStartTag { name: tag } => {
                self.tag = name(tag);
                self.attributes.clear();
                self.parts += 1;
            }
            CallbackEvent::AttributeName { name: key } => {
                self.attributes.push((name(key), Box::default()));
                self.parts += 1;
            }
            CallbackEvent::AttributeValue { value } => self.attributes.last_mut()?.1 = text(value),
            CallbackEvent::CloseStartTag { self_closing } => {
                let state = naive_next_state(self.tag.as_bytes());
                self.start(self_closing, syntax);
                return state
                    .filter(|_| syntax == Syntax::Html && !self_closing)
                    .map(Ok);
            }
            CallbackEvent::EndTag { name: tag } => self.end(&name(tag)),
            CallbackEvent::String { value } => self.text(text(value)),
            // HTML has no CDATA, and reads one as a comment.
            CallbackEvent::Comment { value } => {
                let words = value.strip_prefix(b"[CDATA[")?;
                self.text(text(words.strip_suffix(b"]]").unwrap_or(words)));
            }
            _ => {}
        }
        (self.parts > MAX_PARTS).then(|| {
            let message =
                format!("The markup has more than {MAX_PARTS} elements, attributes and texts.");
            Err(Error::new(Code::TooLarge, message))
        })
    }

    fn start(&mut self, is_self_closing: bool, syntax: Syntax) {
        let node = Node {
            name: std::mem::take(&mut self.tag),
            attributes: self.attributes.drain(..).collect(),
            is_self_closing,
            ..Node::default()
        };
        let is_html = syntax == Syntax::Html;
        while is_html
            && self
                .open
                .last()
                .is_some_and(|open| implies_end(&self.nodes[*open], &node))
        {
            self.close_from(self.open.len() - 1);
        }
        // A browser adds this element, and an EPUB CFI counts it.
        let parent = self.open.last().map(|open| &self.nodes[*open]);
        if is_html && node.is("tr") && parent.is_some_and(|parent| parent.is("table")) {
            self.parts += 1;
            self.push(Node {
                name: "tbody".into(),
                ..Node::default()
            });
            self.open.push(self.nodes.len() - 1);
        }
        let is_empty = is_self_closing || (is_html && VOID.contains(&&*node.name));
        self.push(node);
        if !is_empty && self.open.len() < MAX_DEPTH {
            self.open.push(self.nodes.len() - 1);
        }
    }

    fn end(&mut self, name: &str) {
        let is_named = |open: &usize| *self.nodes[*open].name == *name;
        if let Some(depth) = self.open.iter().rposition(is_named) {
            self.close_from(depth);
        }
    }

    fn text(&mut self, text: Box<str>) {
        self.parts += 1;
        self.push(Node {
            text,
            ..Node::default()
        });
    }

    fn push(&mut self, node: Node) {
        let parent = self.open.last().copied().unwrap_or(0);
        self.nodes[parent].child_elements += u32::from(!node.name.is_empty());
        self.nodes.push(Node {
            parent,
            position: self.nodes[parent].child_elements,
            end: self.nodes.len() + 1,
            ..node
        });
    }

    fn close_from(&mut self, depth: usize) {
        let end = self.nodes.len();
        for index in self.open.drain(depth..) {
            self.nodes[index].end = end;
        }
    }
}

/// Returns true if `next` closes `open`, whose end tag HTML lets an author leave out.
fn implies_end(open: &Node, next: &Node) -> bool {
    match &*open.name {
        "p" | "head" => next.is_block(),
        "li" => next.is("li"),
        "dd" | "dt" => next.is_any(&["dd", "dt"]),
        "td" | "th" => next.is_any(&["td", "th", "tr"]),
        "tr" => next.is("tr"),
        "rt" | "rp" => next.is_any(&["rt", "rp", "rb"]),
        _ => false,
    }
}
