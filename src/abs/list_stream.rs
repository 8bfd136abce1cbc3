//! Reads the entries of a long list one by one as they arrive, so that the reply is never in memory.

use std::mem;
use std::ops::ControlFlow;

use futures_util::{StreamExt, TryStreamExt, stream};

use super::lenient::{self, Lenient};
use super::surrogates::well_formed;
use crate::ports::Chunks;

/// An entry is an object in a list in the reply's own object.
const DEPTH_OF_LIST: usize = 2;
/// A larger entry ends the reply, which is then no JSON.
const MAX_ENTRY_BYTES: usize = 5 * 1024 * 1024;

/// Gives `visit` each entry of a reply such as `{"total": 2, "sessions": [{…}, {…}]}`, and ends the
/// reply when it breaks.
///
/// Returns the reply with a 0 in place of each entry. The first entry and any that cannot be read are
/// kept, so that parsing the result shows whether the reply was whole and of the right kind.
pub(super) fn take_entries<T: Lenient>(
    chunks: Chunks,
    mut visit: impl FnMut(T) -> ControlFlow<()> + 'static,
) -> Chunks {
    let read = move |json: &[u8]| {
        let json = well_formed(str::from_utf8(json).ok()?);
        lenient::parse(&json).map(&mut visit)
    };
    let state = (chunks, Splitter::default(), read);
    let rest = stream::try_unfold(Some(state), |state| async move {
        let Some((mut chunks, mut splitter, mut read)) = state else {
            return Ok(None);
        };
        let Some(chunk) = chunks.try_next().await? else {
            return Ok(None);
        };
        let flow = splitter.split(&chunk, &mut read);
        let rest = mem::take(&mut splitter.rest).into();
        Ok(Some((
            rest,
            flow.is_continue().then_some((chunks, splitter, read)),
        )))
    });
    rest.boxed_local()
}

/// Finds where entries begin and end. serde_json cannot pause in the middle of a list.
#[derive(Default)]
struct Splitter {
    depth: usize,
    is_in_text: bool,
    is_escaped: bool,
    /// What has arrived of the current entry. It is empty between entries.
    entry: Vec<u8>,
    has_taken_one: bool,
    rest: Vec<u8>,
}

impl Splitter {
    fn split(
        &mut self,
        mut chunk: &[u8],
        read: &mut impl FnMut(&[u8]) -> Option<ControlFlow<()>>,
    ) -> ControlFlow<()> {
        while !chunk.is_empty() {
            let begins_entry = self.depth == DEPTH_OF_LIST && !self.is_in_text && chunk[0] == b'{';
            let (piece, later) = chunk.split_at(self.scan(chunk));
            chunk = later;
            if !begins_entry && self.entry.is_empty() {
                self.rest.extend(piece);
                continue;
            }
            self.entry.extend(piece);
            if self.entry.len() > MAX_ENTRY_BYTES {
                return ControlFlow::Break(());
            }
            if self.depth == DEPTH_OF_LIST {
                let flow = read(&self.entry);
                let is_taken = flow.is_some() && mem::replace(&mut self.has_taken_one, true);
                self.rest
                    .extend(if is_taken { &b"0"[..] } else { &self.entry });
                self.entry.clear();
                if flow == Some(ControlFlow::Break(())) {
                    self.rest.extend(b"]}");
                    return ControlFlow::Break(());
                }
            }
        }
        ControlFlow::Continue(())
    }

    /// Passes over `bytes` until it is between two entries, and returns how many it passed.
    fn scan(&mut self, bytes: &[u8]) -> usize {
        let mut at = 0;
        while at < bytes.len() {
            if mem::take(&mut self.is_escaped) {
                at += 1;
                continue;
            }
            if self.is_in_text {
                let Some(length) = memchr::memchr2(b'"', b'\\', &bytes[at..]) else {
                    return bytes.len();
                };
                at += length;
            }
            match bytes[at] {
                b'"' => self.is_in_text = !self.is_in_text,
                b'\\' => self.is_escaped = self.is_in_text,
                b'{' | b'[' => self.depth = self.depth.saturating_add(1),
                b'}' | b']' => self.depth = self.depth.saturating_sub(1),
                _ => {}
            }
            at += 1;
            if self.depth == DEPTH_OF_LIST && !self.is_in_text {
                break;
            }
        }
        at
    }
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;
    use std::rc::Rc;

    use bytes::Bytes;
    use futures_executor::block_on;

    use super::*;
    use crate::abs::records::Named;

    /// Returns the names up to `last`, and the rest of the reply.
    fn take(reply: &str, chunk_bytes: usize, last: &'static str) -> (Vec<String>, String) {
        let chunks = reply.as_bytes().chunks(chunk_bytes);
        let chunks = Vec::from_iter(chunks.map(|chunk| Ok(Bytes::copy_from_slice(chunk))));
        let names = Rc::<RefCell<Vec<String>>>::default();
        let seen = names.clone();
        let rest = take_entries(stream::iter(chunks).boxed_local(), move |entry: Named| {
            seen.borrow_mut().push(entry.name.clone());
            if entry.name == last {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        });
        let rest: Vec<Bytes> = block_on(rest.try_collect()).unwrap();
        (names.take(), String::from_utf8(rest.concat()).unwrap())
    }

    #[test]
    fn entries_are_found_wherever_the_reply_is_cut_and_whatever_their_texts_hold() {
        let reply = r#"{"a":"[{", "list": [{"name":"é"}, {"name":"}\"]\\","b":[{}]},"{",{"c":1},{"name":"\ud83d"}],"d":1}"#;
        let rest = r#"{"a":"[{", "list": [{"name":"é"}, 0,"{",{"c":1},0],"d":1}"#;
        for chunk_bytes in 1..=reply.len() {
            let taken = take(reply, chunk_bytes, "");
            assert_eq!(taken.0, ["é", r#"}"]\"#, "�"], "{chunk_bytes}");
            assert_eq!(taken.1, rest, "{chunk_bytes}");
        }
    }

    #[test]
    fn a_break_ends_the_reply_as_json_and_a_cut_does_not() {
        let reply = r#"{"list":[{"name":"a"},{"name":"b"},{"name":"c"#;
        assert_eq!(take(reply, 5, "b").1, r#"{"list":[{"name":"a"},0]}"#);
        assert_eq!(take(reply, 5, "").1, r#"{"list":[{"name":"a"},0,"#);
    }

    #[test]
    fn an_entry_over_5_mb_spoils_the_reply() {
        for (bytes, is_whole) in [(MAX_ENTRY_BYTES - 11, true), (MAX_ENTRY_BYTES - 10, false)] {
            let reply = format!(r#"{{"list":[{{"name":"{}"}}]}}"#, "a".repeat(bytes));
            assert_eq!(take(&reply, 65536, "").1 == reply, is_whole);
        }
    }
}
