//! The other items of a book's work, and of its series.

use std::collections::HashSet;

use super::index::{Book, Catalog, Facet};
use super::languages::languages_in;
use super::series::series_progress;
use super::title::Title;
use super::works::{WorkCopy, creators, works};
use crate::abs::records::Item;

/// Returns the other items of the same work as `id`, without its translations.
pub fn other_copies<'a>(catalog: &'a Catalog, id: &str) -> Vec<Book<'a>> {
    let Some(own) = catalog.books().find(|book| book.id() == id) else {
        return Vec::new();
    };
    let languages =
        |book: Book| Vec::from_iter(book.names(Facet::Languages).flat_map(languages_in));
    let (authors, own_languages) = (HashSet::<_>::from_iter(creators(own)), languages(own));
    // Grouping a whole library into works would cost far more than this test.
    let may_be_copy = |book: &Book| {
        book.id() == id
            || creators(*book).any(|author| authors.contains(&author))
            || (book.codes()).any(|code| own.codes().any(|own| own == code))
    };
    let is_translation = |book: &Book| {
        let theirs = languages(*book);
        !theirs.is_empty() && !own_languages.is_empty() && theirs[0] != own_languages[0]
    };
    let mut works = works(&Vec::from_iter(catalog.books().filter(may_be_copy))).into_iter();
    let work = works.find(|copies| copies.iter().any(|copy| copy.id() == id));
    let copies = work.into_iter().flatten();
    Vec::from_iter(copies.filter(|copy| copy.id() != id && !is_translation(copy)))
}

/// Returns the book `id` and one item for each finished book of its series, in reading order.
pub fn finished_in_series<'a>(catalog: &'a Catalog, id: &str) -> Vec<Book<'a>> {
    let is_own = |copy: &&WorkCopy| copy.book.id() == id;
    let mut all = series_progress(catalog.books(), &catalog.user.progress_index());
    all.retain(|series| series.copies().any(|copy| is_own(&copy)));
    // Where one series contains another, the longer one has the books of both.
    all.sort_by_key(|series| std::cmp::Reverse(series.volumes.len()));
    let volumes = all.iter().flat_map(|series| &series.volumes);
    let copies = volumes.filter_map(|volume| {
        let copies = volume.work.copies.iter();
        let finished = copies.clone().filter(|_| volume.work.is_finished());
        let best = finished.min_by_key(|copy| (!copy.book.has_ebook(), !copy.is_finished()));
        copies.clone().find(is_own).or(best)
    });
    let mut seen = HashSet::new();
    let books = copies.map(|copy| copy.book);
    books.filter(|book| seen.insert(book.id())).collect()
}

/// Returns true if the title marks the item as one piece of a book, such as "(1 of 2)".
pub fn is_part_of_a_book(item: &Item) -> bool {
    let subtitle = item.media.metadata.subtitle.as_deref();
    let title = Title::parse(item.title(), subtitle, std::iter::empty());
    title.marks.part.is_some()
}
