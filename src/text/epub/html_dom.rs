//! The shape that a file has in epub.js when its name ends in `.html`.
//!
//! epub.js gives such a file to the browser's HTML parser, for which `<a id="x"/>` or `<div/>` does
//! not close its element. What follows then lies elsewhere than the XML says, and so has other CFIs.
//! This replays the rules of <https://html.spec.whatwg.org/#tree-construction> that decide where.

use crate::text::tree::{MAX_CFI_STEPS, MAX_DEPTH, Node, Tree, VOID};

const CELLS: &[&str] = &["td", "th", "caption"];
const TABLE_PARTS: &[&str] = &["table", "thead", "tbody", "tfoot", "tr"];

#[derive(Clone, Copy, Default)]
struct Element {
    parent: usize,
    /// The element's place among its parent's elements, from 1.
    position: u32,
    num_children: u32,
}

#[derive(Clone, Copy)]
struct Open {
    element: usize,
    /// The node of the tree that it was made from.
    node: usize,
    /// For a table's cell, the link that was unclosed outside it.
    outer_link: Option<usize>,
}

pub(super) struct HtmlDom<'a> {
    tree: &'a Tree,
    /// The first is the document.
    elements: Vec<Element>,
    /// The element that each node of the tree became.
    element_of: Vec<usize>,
    open: Vec<Open>,
    /// The `<a/>` that nothing has closed. The parser makes a copy of it around any further text.
    link: Option<usize>,
}

fn is_unclosed(node: &Node) -> bool {
    node.is_self_closing && !VOID.contains(&&*node.name)
}

fn is_block(node: &Node) -> bool {
    node.is_block() || node.is_any(CELLS) || node.is_any(TABLE_PARTS)
}

impl<'a> HtmlDom<'a> {
    /// Returns `None` if the browser gives this file the shape of `tree`.
    pub(super) fn of(tree: &'a Tree, path: &str) -> Option<Self> {
        let is_html = path.ends_with(".html") || path.ends_with(".htm");
        (is_html && tree.0.iter().any(is_unclosed)).then_some(())?;
        let mut dom = Self {
            tree,
            elements: vec![Element::default()],
            element_of: vec![0; tree.0.len()],
            open: Vec::new(),
            link: None,
        };
        let (mut with_end_tags, mut foreign_until) = (Vec::<&Node>::new(), 0);
        for (index, node) in tree.0.iter().enumerate().skip(1) {
            while let Some(ended) = with_end_tags.pop_if(|node| node.end <= index) {
                dom.close(&ended.name);
            }
            if index < foreign_until {
                dom.element_of[index] = dom.element_of[node.parent];
                continue;
            }
            dom.start(index);
            // Inside these two, the parser honours `/>`.
            let is_foreign = node.is_any(&["svg", "math"]);
            foreign_until = if is_foreign { node.end } else { 0 };
            if !node.name.is_empty() && (is_foreign || !is_unclosed(node)) {
                with_end_tags.push(node);
            }
        }
        Some(dom)
    }

    /// Works like [`Tree::cfi_steps`].
    pub(super) fn cfi_steps(&self, node: usize) -> Box<[u32]> {
        let parent = |element: &usize| Some(self.elements[*element].parent);
        let path = std::iter::successors(Some(self.element_of[node]), parent);
        let path = Vec::from_iter(path.take_while(|element| *element > 0));
        let steps = path.iter().rev().map(|at| self.elements[*at].position * 2);
        steps.skip(1).take(MAX_CFI_STEPS).collect()
    }

    fn node(&self, open: &Open) -> &'a Node {
        &self.tree.0[open.node]
    }

    fn start(&mut self, index: usize) {
        let node = &self.tree.0[index];
        if node.is("a") {
            self.end_link();
        }
        if is_block(node) {
            // A cell ends the cell before it, and any other block a paragraph.
            let inner = self.open.iter().rev().map(|open| self.node(open));
            let ended = inner
                .clone()
                .find(|outer| is_block(outer))
                .filter(|outer| outer.is("p") || (outer.is_any(CELLS) && node.is_any(CELLS)));
            ended.inspect(|outer| self.close(&outer.name));
        } else if let Some(link) = self.link
            && !self.open.iter().any(|open| open.node == link)
            && !(self.open.last()).is_some_and(|open| self.node(open).is_any(TABLE_PARTS))
        {
            self.push(link);
        }
        if !node.name.is_empty() {
            self.element_of[index] = self.push(index);
        }
        if node.is("a") && is_unclosed(node) {
            self.link = Some(index);
        }
    }

    fn push(&mut self, node: usize) -> usize {
        let parent = self.open.last().map_or(0, |open| open.element);
        self.elements[parent].num_children += 1;
        self.elements.push(Element {
            parent,
            position: self.elements[parent].num_children,
            num_children: 0,
        });
        let element = self.elements.len() - 1;
        if self.open.len() < MAX_DEPTH {
            let outer_link = self.link.take_if(|_| self.tree.0[node].is_any(CELLS));
            self.open.push(Open {
                element,
                node,
                outer_link,
            });
        }
        element
    }

    fn close(&mut self, name: &str) {
        let is_named = |open: &Open| *self.node(open).name == *name;
        let depth = self.open.iter().rposition(is_named);
        let closed = self.open.split_off(depth.unwrap_or(self.open.len()));
        if let Some(cell) = closed.iter().find(|open| self.node(open).is_any(CELLS)) {
            self.link = cell.outer_link;
        }
    }

    /// Closes the unclosed link, as the next link does. Each block that is open inside it moves out
    /// to follow it, and what that block holds so far goes into a copy of the link.
    fn end_link(&mut self) {
        let link = self.link.take();
        let Some(depth) = self.open.iter().rposition(|open| Some(open.node) == link) else {
            return;
        };
        for block in self.open.split_off(depth) {
            if is_block(self.node(&block)) {
                let moved = self.push(block.node);
                self.element_of[block.node] = moved;
                self.elements[moved].num_children = 1;
                let copy = &mut self.elements[block.element];
                (copy.parent, copy.position) = (moved, 1);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::tree::Syntax;

    /// The expected steps are those of Chromium's `DOMParser`.
    #[test]
    fn an_empty_link_wraps_the_paragraphs_up_to_the_next_link() {
        let markup = "<html><head></head><body><h2><a id='one'/>One</h2>\n<p>a</p>\n<p>b</p>\n\
            <p>c<a id='page'/></p>\n<div/><p>d</p></body></html>";
        let tree = Tree::parse(markup, Syntax::Html).unwrap();
        let dom = HtmlDom::of(&tree, "one.html").unwrap();
        let steps = tree.named(0, "p").map(|p| dom.cfi_steps(p).into_vec());
        let expected = [&[4, 4, 2][..], &[4, 4, 4], &[4, 6], &[4, 8, 2, 2]];
        assert_eq!(Vec::from_iter(steps), expected);
        assert!(HtmlDom::of(&tree, "one.xhtml").is_none());
    }
}
