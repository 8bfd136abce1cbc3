//! Sort keys that put the books of a series in reading order.

use super::credits::KnownNames;
use super::edition::Edition;
use super::marks::Part;
use super::normalize::{series_key, words};
use super::sequence::{Sequence, span_order};
use super::title::Title;
use crate::abs::records::Item;

/// Returns a sort key for reading order: by number and then by part, with unnumbered books last.
pub(super) fn reading_place(sequence: Option<&str>) -> (u64, u64, Option<Part>) {
    let sequence = sequence.and_then(Sequence::parse);
    let (first, last) = span_order(sequence.map(|sequence| sequence.span));
    (first, last, sequence.and_then(|sequence| sequence.part))
}

/// Returns an item's sort key for the reading order of `series`.
pub(super) fn place_in_series(item: &Item, series: &str, names: &KnownNames) -> impl Ord + use<> {
    let (book, key) = (&item.media.metadata, series_key(series));
    let place = names
        .credits(book)
        .series
        .into_iter()
        .find(|place| series_key(&place.name) == key);
    let sequence = place.and_then(|place| place.sequence);
    let (first, last, part) = reading_place(sequence.as_deref());
    let part = Title::parse(item.title(), book.subtitle.as_deref(), std::iter::empty())
        .marks
        .part
        .or(part);
    (
        first,
        last,
        Edition::of_item(item),
        part,
        book.year().unwrap_or(u16::MAX),
        words(item.title()),
    )
}
