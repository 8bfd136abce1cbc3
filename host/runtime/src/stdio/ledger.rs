//! What must outlive an instance: the input that it has not read, and the lines that it has not settled.

use std::collections::{BTreeMap, VecDeque};
use std::mem::take;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bytes::Bytes;

/// More of a line is dropped. The component refuses a far shorter one.
const LONGEST_LINE: usize = 8 << 20;

/// Clones share their content.
#[derive(Clone, Default)]
pub struct Ledger(Arc<Mutex<Entries>>);

#[derive(Default)]
struct Entries {
    partial: Vec<u8>,
    unread: VecDeque<Bytes>,
    has_ended: bool,
    instance: Instance,
}

#[derive(Default)]
struct Instance {
    lines_begun: u64,
    /// What it has yet to read of the last of those.
    rest: Bytes,
    unsettled: BTreeMap<u64, Bytes>,
    note: Option<String>,
}

/// What an instance that trapped has left.
pub struct Left {
    pub has_read: bool,
    pub unsettled: Vec<Bytes>,
    pub note: Option<String>,
}

impl Ledger {
    pub fn add_input(&self, bytes: &[u8]) {
        let mut entries = self.entries();
        for piece in bytes.split_inclusive(|byte| *byte == b'\n') {
            let text = piece.strip_suffix(b"\n");
            if entries.partial.len() < LONGEST_LINE {
                entries.partial.extend_from_slice(text.unwrap_or(piece));
            }
            if text.is_some() {
                entries.end_line();
            }
        }
    }

    pub fn end_input(&self) {
        let mut entries = self.entries();
        if !entries.partial.is_empty() {
            entries.end_line();
        }
        entries.has_ended = true;
    }

    pub fn is_readable(&self) -> bool {
        let entries = self.entries();
        entries.has_ended || !entries.unread.is_empty() || !entries.instance.rest.is_empty()
    }

    /// Never goes past the end of a line, so that no instance holds a line that it has not come to.
    /// `None` at the end of input.
    pub fn read(&self, size: usize) -> Option<Bytes> {
        let entries = &mut *self.entries();
        let instance = &mut entries.instance;
        if instance.rest.is_empty() {
            let Some(line) = entries.unread.pop_front() else {
                return (!entries.has_ended).then(Bytes::new);
            };
            instance
                .unsettled
                .insert(instance.lines_begun, line.clone());
            instance.lines_begun += 1;
            instance.rest = line;
        }
        Some(instance.rest.split_to(size.min(instance.rest.len())))
    }

    /// An instance numbers the lines that it reads from 0.
    pub fn settle(&self, line: u64) {
        self.entries().instance.unsettled.remove(&line);
    }

    pub fn keep_note(&self, note: &str) {
        self.entries().instance.note = Some(note.into());
    }

    /// Makes way for the next instance.
    pub fn close(&self) -> Left {
        let instance = take(&mut self.entries().instance);
        Left {
            has_read: instance.lines_begun > 0,
            unsettled: instance.unsettled.into_values().collect(),
            note: instance.note,
        }
    }

    fn entries(&self) -> MutexGuard<'_, Entries> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Entries {
    fn end_line(&mut self) {
        let mut line = take(&mut self.partial);
        line.push(b'\n');
        self.unread.push_back(line.into());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_line_is_settled_or_left_or_read_by_the_next_instance() {
        let ledger = Ledger::default();
        ledger.add_input(b"one\ntwo\nthree\nfour\nfi");
        let read = |size| ledger.read(size).unwrap();
        assert_eq!([read(99), read(99), read(2)], ["one\n", "two\n", "th"]);
        ledger.settle(1);
        assert_eq!(ledger.close().unsettled, ["one\n", "three\n"]);

        assert_eq!([read(99), read(99)], ["four\n", ""]);
        ledger.settle(0);
        ledger.add_input(b"ve");
        ledger.end_input();
        assert_eq!((read(99), ledger.read(99)), ("five\n".into(), None));
        assert_eq!(ledger.close().unsettled, ["five\n"]);
    }
}
