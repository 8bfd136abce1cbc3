//! Parts a stream of bytes into messages, one to a line.

use std::collections::VecDeque;
use std::mem::take;

pub struct Lines {
    max_bytes: usize,
    partial: Vec<u8>,
    complete: VecDeque<Vec<u8>>,
}

impl Lines {
    /// Of a line past `max_bytes`, only enough is kept to show that it is.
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

    /// Also for the end of input, where the last line may lack its break.
    pub fn end_line(&mut self) {
        self.complete.push_back(take(&mut self.partial));
    }

    pub fn pop(&mut self) -> Option<Vec<u8>> {
        self.complete.pop_front()
    }
}
