//! A cap on the memory that the lists of one reply take. An entry of a few bytes can become a record
//! of a thousand. Audiobookshelf's own entries are about as large as their records.

use std::cell::Cell;

use serde::de::Error;

const MAX_BYTES: usize = 32 * 1024 * 1024;
/// The least that an entry with a text takes outside its list.
const BYTES_PER_ENTRY: usize = 16;

thread_local! {
    /// Serde has no way to hand this down to a field. `None` between replies.
    static TAKEN: Cell<Option<usize>> = const { Cell::new(None) };
}

/// `None` if `parse` goes over the cap, which it shares with any parse that it is part of.
pub(super) fn bounded<T>(parse: impl FnOnce() -> Option<T>) -> Option<T> {
    if TAKEN.get().is_some() {
        return parse();
    }
    TAKEN.set(Some(0));
    let record = parse();
    let taken = TAKEN.take();
    record.filter(|_| taken <= Some(MAX_BYTES))
}

pub(super) fn add<T, E: Error>(list: &mut Vec<T>, entry: Option<T>) -> Result<(), E> {
    let is_full = entry.is_some() && list.len() == list.capacity();
    let more = if is_full { list.len() / 2 + 1 } else { 0 };
    let bytes = more * size_of::<T>() + BYTES_PER_ENTRY;
    TAKEN.set(TAKEN.get().map(|taken| taken + bytes));
    if TAKEN.get() > Some(MAX_BYTES) {
        return Err(E::custom("too many entries"));
    }
    list.reserve_exact(more);
    list.extend(entry);
    Ok(())
}
