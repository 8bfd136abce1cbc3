//! A cap on the memory that the lists of one reply take. An entry of a few bytes can become a record
//! of a thousand. Audiobookshelf's own entries are about as large as their records.

use std::cell::Cell;

use serde::de::Error;

const MAX_BYTES: usize = 32 * 1024 * 1024;
/// An entry with a string takes at least this much memory outside its list.
const BYTES_PER_ENTRY: usize = 16;

thread_local! {
    /// The count is thread-local because serde cannot pass state to a field. It is `None` between replies.
    static USED_BYTES: Cell<Option<usize>> = const { Cell::new(None) };
}

/// Runs `parse`, and returns `None` if it exceeds the cap. Nested parses share one cap.
pub(super) fn bounded<T>(parse: impl FnOnce() -> Option<T>) -> Option<T> {
    if USED_BYTES.get().is_some() {
        return parse();
    }
    USED_BYTES.set(Some(0));
    let record = parse();
    let used = USED_BYTES.take();
    record.filter(|_| used <= Some(MAX_BYTES))
}

pub(super) fn add<T, E: Error>(list: &mut Vec<T>, entry: Option<T>) -> Result<(), E> {
    let is_full = entry.is_some() && list.len() == list.capacity();
    let more = if is_full { list.len() / 2 + 1 } else { 0 };
    let bytes = more * size_of::<T>() + BYTES_PER_ENTRY;
    USED_BYTES.set(USED_BYTES.get().map(|used| used + bytes));
    if USED_BYTES.get() > Some(MAX_BYTES) {
        return Err(E::custom("too many entries"));
    }
    list.reserve_exact(more);
    list.extend(entry);
    Ok(())
}
