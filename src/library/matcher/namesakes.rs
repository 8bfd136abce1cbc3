//! Authors of one library whose names are close enough to pass for each other in a line.

use std::collections::HashSet;

use crate::library::index::{Book, Facet};
use crate::library::normalize::{fold, is_alike};
use crate::library::people::{family_key, in_order, person_key};

pub(super) struct Namesakes<'a> {
    /// Each author's [`family_key`] and name.
    authors: Vec<(String, &'a str)>,
}

impl<'a> Namesakes<'a> {
    pub(super) fn among(books: &[Book<'a>]) -> Self {
        let authors: HashSet<_> = books
            .iter()
            .flat_map(|book| book.names(Facet::Authors))
            .collect();
        let authors = authors.into_iter().map(|name| (family_key(name), name));
        Self {
            authors: authors.collect(),
        }
    }

    /// Returns true if `line` spells out the name of a namesake of one of the book's authors.
    pub(super) fn is_one_named(&self, line: &str, book: Book) -> bool {
        let line = fold(line);
        let own = Vec::from_iter(book.names(Facet::Authors).map(person_key));
        book.names(Facet::Authors).map(family_key).any(|family| {
            let mut alike = self
                .authors
                .iter()
                .filter(|(other, _)| is_alike(other, &family));
            alike.any(|(_, name)| spells_out(&line, name) && !own.contains(&person_key(name)))
        })
    }
}

/// Returns true if the line has more than the book's title, but not the whole name of one of its
/// authors.
pub(super) fn may_name_another(line: &str, book: Book) -> bool {
    let folded = fold(line);
    let mut authors = book.names(Facet::Authors);
    !book.is_titled(&folded) && !authors.any(|name| spells_out(&folded, name))
}

/// Returns true if the line has the whole name. A family name alone does not tell namesakes apart.
fn spells_out(folded_line: &str, name: &str) -> bool {
    let (names, generation) = in_order(name);
    names.len() > 1 && folded_line.contains(&(names.concat() + &generation))
}
