//! Splits a stream of bytes into lines, each of which is one message.

use std::collections::VecDeque;
use std::mem::take;

pub struct LineSplitter {
    max_bytes: usize,
    partial: Vec<u8>,
    complete: VecDeque<Vec<u8>>,
}

impl LineSplitter {
    /// A line over `max_bytes` is cut short, but stays long enough to be refused as too long.
    pub fn new(max_bytes: usize) -> Self {
        Self {
            max_bytes,
            partial: Vec::new(),
            complete: VecDeque::new(),
        }
    }

    pub fn add(&mut self, bytes: &[u8]) {
        for piece in bytes.split_inclusive(|byte| *byte == b'\n') {
            let text = piece.strip_suffix(b"\n");
            if self.partial.len() <= self.max_bytes {
                self.partial.extend_from_slice(text.unwrap_or(piece));
            }
            if text.is_some() {
                self.end_line();
            }
        }
    }

    /// Completes the current line. Call it at the end of input, which may lack a last line break.
    pub fn end_line(&mut self) {
        self.complete.push_back(take(&mut self.partial));
    }

    pub fn pop(&mut self) -> Option<Vec<u8>> {
        self.complete.pop_front()
    }
}
