//! Filters and sorts series.

use std::cmp::Reverse;

use crate::error::Result;
use crate::library::index::Facet;
use crate::library::normalize::words;
use crate::library::resolve::names::pick_name;
use crate::library::series::{SeriesProgress, resolve_series};

/// Keeps only the series that `typed` names. Fails if it names none, or is ambiguous.
pub fn retain_named_series(all_series: &mut Vec<SeriesProgress>, typed: &str) -> Result<()> {
    let mut known: Vec<_> = all_series.iter().map(|series| series.name).collect();
    known.dedup();
    let names = resolve_series(typed, all_series)
        .map_or_else(|| pick_name(Facet::Series, typed, &known), Ok)?;
    all_series.retain(|series| names.contains(&series.name));
    Ok(())
}

/// Puts the begun series first, with the most recently heard on top, and the rest in name order.
pub fn sort_by_last_heard(all_series: &mut [SeriesProgress]) {
    all_series.sort_by_cached_key(|series| {
        let heard = series
            .copies()
            .filter_map(|copy| copy.progress?.last_update);
        (
            Reverse(heard.max().filter(|_| series.is_begun())),
            words(series.name),
        )
    });
}
