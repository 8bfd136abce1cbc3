//! Standard input, as the program and then the component part it into lines.
//!
//! The first three bytes are the size of a write, the size of a read, and the longest line.

use std::iter::from_fn;

use audiobookshelf_mcp::mcp::LineSplitter;

use crate::pending::PendingRequests;

pub(crate) fn check(input: &[u8]) {
    let Some((sizes, text)) = input.split_first_chunk() else {
        return;
    };
    let [write, read, longest] = sizes.map(|size| usize::from(size) + 1);
    component(text, write, longest);
    program(text, write, read);
}

fn component(text: &[u8], write: usize, longest: usize) {
    let mut lines = LineSplitter::new(longest);
    text.chunks(write).for_each(|chunk| lines.add(chunk));
    lines.end_line();
    for whole in text.split(|byte| *byte == b'\n') {
        let line = lines.pop().unwrap();
        let is_cut_well = whole.starts_with(&line) && line.len() > longest;
        assert!(line == whole || is_cut_well);
        assert!(line.len() <= longest + write);
    }
    assert_eq!(lines.pop(), None);
}

/// Every byte is read once, and after a trap the lines that were not settled are left whole.
fn program(text: &[u8], write: usize, read: usize) {
    let (pending, mut pieces) = (PendingRequests::default(), Vec::new());
    let next = || pending.is_readable().then(|| pending.read(read)).flatten();
    for chunk in text.chunks(write) {
        pending.add_input(chunk);
        pieces.extend(from_fn(next));
    }
    pending.end_input();
    pieces.extend(from_fn(next));

    let mut expected = text.to_vec();
    if text.last().is_some_and(|last| *last != b'\n') {
        expected.push(b'\n');
    }
    assert_eq!(pieces.concat(), expected);
    for piece in &pieces {
        assert!(piece.len() <= read && !piece[..piece.len() - 1].contains(&b'\n'));
    }
    let lines = expected.split_inclusive(|byte| *byte == b'\n');
    for (_, number) in lines.clone().zip(0..).skip(1).step_by(2) {
        pending.settle(number);
    }
    assert_eq!(
        pending.take_interrupted().unsettled,
        Vec::from_iter(lines.step_by(2))
    );
}
