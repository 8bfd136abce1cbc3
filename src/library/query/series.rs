//! Filters and sorts series.

use std::cmp::Reverse;

use crate::error::Result;
use crate::library::{Facet, Run, pick_name, resolve_series, words};

/// Keeps only the series that `typed` names. Fails if it names none, or is ambiguous.
pub fn retain_named_series(runs: &mut Vec<Run>, typed: &str) -> Result<()> {
        let mut known: Vec<_> = runs.iter().map(|run| run.name).collect();
        known.dedup();
        let names = resolve_series(typed, runs)
            .map_or_else(|| pick_name(Facet::Series, typed, &known), Ok)?;
        runs.retain(|run| names.contains(&run.name));
Ok(())
}

/// Puts the begun series first, with the most recently heard on top, and the rest in name order.
pub fn sort_by_last_heard(runs: &mut [Run]) {
    runs.sort_by_cached_key(|run| {
        let heard = run.copies().filter_map(|copy| copy.progress?.last_update);
        (
            Reverse(heard.max().filter(|_| run.is_begun())),
            words(run.name),
        )
    });
}
