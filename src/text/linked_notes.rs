//! Finds the notes that have no markup of their own, by the links that lead to them.

use std::collections::HashMap;

use super::labels::letters;
use super::note_marks::is_small_number;
use super::silent::is_note_mark;
use super::tree::{Node, Tree};

/// A note that is only known by the link to it is shorter than this.
pub(super) const MAX_NOTE_BYTES: usize = 4000;
const MAX_NOTE_NODES: usize = 200;

/// The letters of each note's mark, by the link that it has: a file's name, `#` and a fragment.
pub(super) type NoteLinks = HashMap<String, String>;

/// Returns the key and the value that a note's mark has in [`NoteLinks`].
pub(super) fn note_link(tree: &Tree, index: usize, file: &str) -> Option<(String, String)> {
    let (path, fragment) = tree.0[index].attribute("href").split_once('#')?;
    let mark = tree.label(index);
    let name = path
        .rsplit('/')
        .next()
        .filter(|name| !name.is_empty())
        .unwrap_or(file);
    (is_note_mark(tree, index) || is_small_number(&mark)).then(|| {
        (
            format!("{}#{fragment}", name.to_lowercase()),
            letters(&mark),
        )
    })
}

/// Returns the node at which the note at `target` ends, or `None` if it does not start with `mark`.
pub(super) fn note_end(tree: &Tree, target: usize, mark: &str) -> Option<usize> {
    let is_block = |index: &usize| tree.0[*index].is_block();
    let inside = tree.descendants(target).take(3).find(is_block);
    let mut around = [target].into_iter().chain(tree.ancestors(target).take(4));
    let block = inside
        .filter(|_| !is_block(&target))
        .or_else(|| around.find(is_block))?;
    let (node, label) = (&tree.0[block], tree.label(block));
    if letters(&label) != mark {
        let first = label.split([' ', ']', '.']).next().unwrap_or_default();
        let is_note = letters(first) == mark
            && tree.descendants(block).len() < MAX_NOTE_NODES
            && node.is_any(&["p", "div", "li", "aside", "dd"]);
        return is_note.then_some(node.end);
    }
    // A book that was converted from FB2 has each note under its number, in an element or a file
    // of its own.
    let parent = &tree.0[node.parent];
    let rest = &tree.0[node.end..parent.end.min(node.end + MAX_NOTE_NODES)];
    let is_next = |other: &Node| other.heading_level().is_some() || other.has_attribute("id");
    let length = rest.iter().position(is_next).unwrap_or(rest.len());
    let bytes: usize = rest[..length].iter().map(|node| node.text.len()).sum();
    let is_whole = length < MAX_NOTE_NODES && bytes < MAX_NOTE_BYTES;
    match node.heading_level().is_some() || parent.has_attribute("id") && !parent.is_block() {
        true => is_whole.then_some(node.end + length),
        false => Some(node.end),
    }
}
