//! The requests that must outlive an instance: lines that it has not read or has not settled.
//!
//! The component splits its input into lines too, because other hosts give it a plain byte stream.

use std::collections::{BTreeMap, VecDeque};
use std::mem::take;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bytes::Bytes;

/// The rest of a longer line is dropped. The component refuses a far shorter one.
const MAX_LINE_BYTES: usize = 8 << 20;

/// Clones share their content.
#[derive(Clone, Default)]
pub(super) struct PendingRequests(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    partial: Vec<u8>,
    unread: VecDeque<Bytes>,
    has_ended: bool,
    instance: Instance,
}

#[derive(Default)]
struct Instance {
    lines_begun: u64,
    /// This is the unread part of the line that the instance is reading.
    rest: Bytes,
    unsettled: BTreeMap<u64, Bytes>,
    session: Option<String>,
}

/// The state that an instance leaves behind when it traps.
pub(super) struct Interrupted {
    pub has_read: bool,
    pub unsettled: Vec<Bytes>,
    pub session: Option<String>,
}

impl PendingRequests {
    pub(super) fn add_input(&self, bytes: &[u8]) {
        let mut state = self.state();
        for piece in bytes.split_inclusive(|byte| *byte == b'\n') {
            let text = piece.strip_suffix(b"\n");
            if state.partial.len() < MAX_LINE_BYTES {
                state.partial.extend_from_slice(text.unwrap_or(piece));
            }
            if text.is_some() {
                state.end_line();
            }
        }
    }

    pub(super) fn end_input(&self) {
        let mut state = self.state();
        if !state.partial.is_empty() {
            state.end_line();
        }
        state.has_ended = true;
    }

    pub(super) fn is_readable(&self) -> bool {
        let state = self.state();
        state.has_ended || !state.unread.is_empty() || !state.instance.rest.is_empty()
    }

    /// Reads no further than the end of a line, so that a trap cannot lose the lines after it.
    /// Returns `None` at the end of input.
    pub(super) fn read(&self, size: usize) -> Option<Bytes> {
        let state = &mut *self.state();
        let instance = &mut state.instance;
        if instance.rest.is_empty() {
            let Some(line) = state.unread.pop_front() else {
                return (!state.has_ended).then(Bytes::new);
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
    pub(super) fn settle(&self, line: u64) {
        self.state().instance.unsettled.remove(&line);
    }

    pub(super) fn save_session(&self, session: &str) {
        self.state().instance.session = Some(session.into());
    }

    /// Takes the state of the instance that trapped, so that the next one starts afresh.
    pub(super) fn take_interrupted(&self) -> Interrupted {
        let instance = take(&mut self.state().instance);
        Interrupted {
            has_read: instance.lines_begun > 0,
            unsettled: instance.unsettled.into_values().collect(),
            session: instance.session,
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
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
        let pending = PendingRequests::default();
        pending.add_input(b"one\ntwo\nthree\nfour\nfi");
        let read = |size| pending.read(size).unwrap();
        assert_eq!([read(99), read(99), read(2)], ["one\n", "two\n", "th"]);
        pending.settle(1);
        assert_eq!(pending.take_interrupted().unsettled, ["one\n", "three\n"]);

        assert_eq!([read(99), read(99)], ["four\n", ""]);
        pending.settle(0);
        pending.add_input(b"ve");
        pending.end_input();
        assert_eq!((read(99), pending.read(99)), ("five\n".into(), None));
        assert_eq!(pending.take_interrupted().unsettled, ["five\n"]);
    }
}
