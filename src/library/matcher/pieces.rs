//! Works that the library holds in several items: "Deep Helm (1 of 2)" and "War and Peace, Volume 2".

use std::collections::HashMap;

use crate::library::index::Book;
use crate::library::marks::Part;
use crate::library::normalize::fold;
use crate::library::title::{Title, identity};
use crate::library::works::creators;

/// What the pieces of one work have in common.
#[derive(PartialEq, Eq, Hash)]
enum Work {
    /// The [`identity`] of the title.
    InParts((String, String)),
    InVolumes {
        title: String,
        author: String,
    },
}

impl Work {
    fn of_part(title: &Title) -> Option<Self> {
        title.marks.part.map(|_| Self::InParts(identity(title)))
    }

    fn of_volume<'a>(book: Book<'a>, title: &Title<'a>) -> Option<Self> {
        let mut authors = creators(book).take_while(|_| title.is_volume_of_a_work(book));
        authors.next().map(|author| Self::InVolumes {
            title: fold(&title.base),
            author,
        })
    }
}

#[derive(Default)]
struct Items<'a> {
    books: Vec<Book<'a>>,
    parts: Vec<Part>,
}

/// The items of each work, except those whose files are missing.
pub(super) struct Pieces<'a>(HashMap<Work, Items<'a>>);

impl<'a> Pieces<'a> {
    pub(super) fn among(books: &[Book<'a>]) -> Self {
        let mut pieces = HashMap::<_, Items>::new();
        for &book in books
            .iter()
            .filter(|book| book.is_piece() && !book.is_broken())
        {
            let title = Title::without_subtitle(book);
            for work in [Work::of_part(&title), Work::of_volume(book, &title)]
                .into_iter()
                .flatten()
            {
                let items = pieces.entry(work).or_default();
                items.books.push(book);
                items.parts.extend(title.marks.part);
            }
        }
        Self(pieces)
    }

    /// Returns true if the library has all of the work that `book` is a part of.
    pub(super) fn has_every_part(&self, book: Book) -> bool {
        let work = Work::of_part(&Title::without_subtitle(book));
        work.and_then(|work| self.0.get(&work))
            .is_some_and(|items| Part::are_all(&items.parts))
    }

    /// Returns every volume of the work that `book` is a volume of.
    pub(super) fn volumes(&self, book: Book) -> &[Book<'a>] {
        let work = Work::of_volume(book, &Title::without_subtitle(book));
        let items = work
            .filter(|_| !book.is_broken())
            .and_then(|work| self.0.get(&work));
        items.map_or(&[], |items| &items.books)
    }
}
