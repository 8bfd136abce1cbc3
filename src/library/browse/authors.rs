//! One author, joined from Audiobookshelf's records for each library and spelling.

use std::cmp::Reverse;
use std::collections::HashSet;

use futures_util::future::try_join_all;
use futures_util::try_join;

use crate::abs::lenient::Sourced;
use crate::abs::records::{Author, Item};
use crate::abs::{Client, Id};
use crate::error::{Error, Result};

pub struct JoinedAuthor {
    /// The records that were joined, the one with the most books first. There is at least one.
    pub records: Vec<Sourced<Author>>,
    /// The books of all records that the user may see, each once.
    pub books: Vec<Sourced<Item>>,
}

impl JoinedAuthor {
    /// Reads and joins the authors with `ids`, or only those of them who are in `library`.
    pub async fn read(abs: &Client, ids: &[Id], library: Option<&Id>) -> Result<Self> {
        let records = try_join_all(ids.iter().map(|id| abs.author_with_books(id)));
        let (mut records, user) = try_join!(records, abs.me())?;
        records.retain_mut(|Sourced { record, .. }| {
            record.library_items.retain(|book| user.can_see(book));
            (!record.library_items.is_empty() || user.sees_everything())
                && library.is_none_or(|library| *library == record.library_id)
        });
        records.sort_by_key(|author| Reverse(author.library_items.len()));
        let mut seen = HashSet::new();
        let books = records
            .iter_mut()
            .flat_map(|author| std::mem::take(&mut author.record.library_items));
        let books: Vec<_> = books.filter(|book| seen.insert(book.id.clone())).collect();
        if records.is_empty() {
            return Err(Error::not_found(format!(
                "This user sees no author {} there. Take the id from list_authors.",
                ids[0]
            )));
        }
        Ok(Self { records, books })
    }
}
