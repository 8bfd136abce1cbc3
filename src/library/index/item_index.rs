//! The index of one library.

use std::rc::Rc;

use jiff::Timestamp;

use super::book::Book;
use super::cache::{Cached, Keep};
use crate::abs::Id;

/// Every item of one library that a user can see. It is never partial.
pub struct Index {
    pub library: Id,
    pub is_podcasts: bool,
    /// Edits made after this moment may be missing.
    pub indexed_at: Timestamp,
    pub(super) pages: Vec<Rc<Cached>>,
    pub(super) page_names: Vec<String>,
    pub(super) keep_words: Keep,
}

impl Index {
    /// Returns the items, oldest first.
    pub fn books(&self) -> impl Iterator<Item = Book<'_>> {
        self.pages.iter().flat_map(|page| self.books_on(page))
    }

    pub(super) fn books_on<'a>(&'a self, page: &'a Cached) -> impl Iterator<Item = Book<'a>> {
        let library = &self.library;
        page.table.rows().map(move |row| Book { row, library })
    }
}
