//! Totals of books by author, narrator, genre, series, year or status.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use schemars::JsonSchema;
use serde::Deserialize;

use super::books::BookSort;
use super::filter::ListeningStatus;
use super::genre_groups::GenreGroups;
use super::order::{SortKey, first};
use crate::abs::records::ProgressIndex;
use crate::library::index::{Book, Catalog, Facet, distinct};
use crate::library::normalize::words;
use crate::library::people::{person_key, without_role};
use crate::library::series::series_progress;

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum GroupBy {
    Author,
    Narrator,
    Genre,
    Series,
    Year,
    Status,
}

pub struct BookGroup {
    pub name: String,
    pub num_books: usize,
    pub seconds: f64,
}

/// The groups that have a book. A book can be in several.
pub struct BookGroups {
    pub groups: Vec<BookGroup>,
    /// The number of books that are in no group.
    pub num_ungrouped: usize,
}

impl GroupBy {
    /// Groups `books`. Names are joined across the whole catalog, so no condition changes a name.
    pub fn group<'a>(
        self,
        books: &[Book<'a>],
        catalog: &'a Catalog,
        progress: &ProgressIndex<'a>,
    ) -> BookGroups {
        match self {
            Self::Author => by_person(books, catalog, Facet::Authors),
            Self::Narrator => by_person(books, catalog, Facet::Narrators),
            Self::Genre => {
                let genres = GenreGroups::new(&distinct(catalog.books(), Facet::Genres));
                BookGroups::count(books, &genres.names, &|book| genres.of(book))
            }
            Self::Series => {
                let (mut names, mut places) = (Vec::new(), HashMap::<_, Vec<_>>::new());
                for series in series_progress(catalog.books(), progress) {
                    for copy in series.copies() {
                        places.entry(copy.book.id()).or_default().push(names.len());
                    }
                    names.push(series.name);
                }
                let of = |book: Book| places.get(book.id()).cloned().unwrap_or_default();
                BookGroups::count(books, &names, &of)
            }
            Self::Year => {
                let mut years = Vec::from_iter(books.iter().filter_map(|book| book.year()));
                years.sort_unstable();
                years.dedup();
                let names = Vec::from_iter(years.iter().map(u16::to_string));
                let names = Vec::from_iter(names.iter().map(String::as_str));
                let place = |book: Book| years.binary_search(&book.year()?).ok();
                BookGroups::count(books, &names, &|book| Vec::from_iter(place(book)))
            }
            Self::Status => {
                use ListeningStatus::{Finished, InProgress, NotStarted};
                let of = |book: Book| {
                    let mut statuses = [Finished, InProgress, NotStarted].into_iter();
                    Vec::from_iter(statuses.position(|status| status.fits(progress.get(book.id()))))
                };
                BookGroups::count(books, &["finished", "in_progress", "not_started"], &of)
            }
        }
    }
}

/// Joins the spellings of each person, under the one that most books have.
fn by_person(books: &[Book], catalog: &Catalog, facet: Facet) -> BookGroups {
    let mut spellings = Vec::from_iter(distinct(catalog.books(), facet));
    spellings.sort_by_key(|(name, count)| (Reverse(*count), name.contains(',')));
    let (mut names, mut by_key, mut places) = (Vec::new(), BTreeMap::new(), HashMap::new());
    for (name, _) in spellings {
        let place = by_key.entry(person_key(name)).or_insert_with(|| {
            names.push(without_role(name));
            names.len() - 1
        });
        places.insert(name, *place);
    }
    let of = |book: Book| {
        let places = book.names(facet).filter_map(|name| places.get(name));
        places.copied().collect()
    };
    BookGroups::count(books, &names, &of)
}

impl BookGroups {
    /// `places_of` returns the places in `names` of a book's groups, perhaps with repeats.
    fn count(books: &[Book], names: &[&str], places_of: &dyn Fn(Book) -> Vec<usize>) -> Self {
        let empty = |name: &&str| BookGroup {
            name: (*name).to_owned(),
            num_books: 0,
            seconds: 0.0,
        };
        let (mut groups, mut num_ungrouped) = (Vec::from_iter(names.iter().map(empty)), 0);
        for book in books {
            let mut places = places_of(*book);
            places.sort_unstable();
            places.dedup();
            num_ungrouped += usize::from(places.is_empty());
            for place in places {
                groups[place].num_books += 1;
                groups[place].seconds += book.duration().unwrap_or(0.0);
            }
        }
        groups.retain(|group| group.num_books > 0);
        Self {
            groups,
            num_ungrouped,
        }
    }

    /// Returns the first `count` groups. By default, those with the most books come first.
    pub fn first(&self, count: usize, sort: Option<BookSort>, descending: bool) -> Vec<&BookGroup> {
        first(&Vec::from_iter(&self.groups), count, |group| {
            let seconds = group.seconds as u64;
            let chosen = match sort {
                None | Some(BookSort::Added | BookSort::Finished) => None,
                Some(BookSort::Duration) => Some((seconds, String::new())),
                Some(BookSort::Year) => Some((group.name.parse().unwrap_or(0), String::new())),
                Some(_) => Some((0, words(&group.name))),
            };
            let size = Reverse((group.num_books, seconds));
            (SortKey::new(chosen, descending), size, &group.name)
        })
    }
}
