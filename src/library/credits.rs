//! A book's authors, narrators and series. Lists join each with `, `, which a name may contain too.

use std::cell::RefCell;
use std::collections::HashSet;
use std::rc::Rc;

use futures_util::future::try_join_all;
use schemars::JsonSchema;
use serde::Serialize;
use serde_with::skip_serializing_none;

use super::marks::Marks;
use super::people::is_contributor;
use super::sequence::Sequence;
use crate::abs::records::{FilterData, Item, Metadata};
use crate::abs::{Client, Id};
use crate::error::Result;

const SEPARATOR: &str = ", ";
const MAX_COMMAS_IN_A_NAME: usize = 8;
/// At most this many books are read whole for one page. Only names edited in the last half hour need it.
const MAX_BOOKS_READ: usize = 25;

pub struct Credits {
    pub authors: Vec<String>,
    /// Translators, editors and the like, whom shops list among the authors.
    pub contributors: Vec<String>,
    pub narrators: Vec<String>,
    pub series: Vec<SeriesPlace>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct SeriesPlace {
    pub name: String,
    pub sequence: Option<String>,
}

/// The names of the people and series in some libraries.
#[derive(Clone, Default)]
pub struct KnownNames {
    people: HashSet<String>,
    series: HashSet<String>,
}

thread_local! {
    /// All users share these names, since they only decide where a user's own text is split.
    static LEARNED: RefCell<Rc<KnownNames>> = RefCell::default();
}

impl KnownNames {
    /// Returns the names needed to split the credits of `items`. It asks Audiobookshelf only if a
    /// comma is next to an unknown name.
    pub async fn for_items<'a>(
        abs: &Client,
        items: impl IntoIterator<Item = &'a Item>,
    ) -> Result<Rc<Self>> {
        let mut names = LEARNED.with_borrow(Rc::clone);
        let ambiguous = names.ambiguous_items(items);
        let libraries: HashSet<&Id> = ambiguous.iter().map(|item| &item.library_id).collect();
        for data in try_join_all(libraries.into_iter().map(|id| abs.filter_data(id))).await? {
            Rc::make_mut(&mut names).learn(&data);
        }
        Self::learn_from_books(&mut names, abs, ambiguous).await?;
        LEARNED.set(names.clone());
        Ok(names)
    }

    /// Filter data lacks a new name for half an hour, so books that are still ambiguous are read
    /// whole. An expanded book lists its people and series one by one. Returns false if there were
    /// too many to read them all.
    pub async fn learn_from_books<'a>(
        names: &mut Rc<Self>,
        abs: &Client,
        items: impl IntoIterator<Item = &'a Item>,
    ) -> Result<bool> {
        let mut seen = HashSet::new();
        let ambiguous = names.ambiguous_items(items).into_iter().filter(|item| {
            let book = &item.media.metadata;
            let series = book.series_name.split(" #").next();
            !item.is_podcast() && seen.insert((&book.author_name, &book.narrator_name, series))
        });
        let mut ids = Vec::from_iter(ambiguous.map(|item| &item.id));
        if ids.is_empty() {
            return Ok(true);
        }
        let reads_all = ids.len() <= MAX_BOOKS_READ;
        ids.truncate(MAX_BOOKS_READ);
        for book in abs.books::<Item>(&ids).await? {
            let (book, names) = (book.media.metadata, Rc::make_mut(names));
            let authors = book.authors.into_iter().map(|author| author.name);
            names.people.extend(authors.chain(book.narrators));
            let series = book.series.into_iter().map(|series| series.name);
            names.series.extend(series);
        }
        Ok(reads_all)
    }

    fn ambiguous_items<'a>(&self, items: impl IntoIterator<Item = &'a Item>) -> Vec<&'a Item> {
        let items = items.into_iter();
        Vec::from_iter(items.filter(|item| self.is_ambiguous(&item.media.metadata)))
    }

    pub fn learn(&mut self, data: &FilterData) {
        let authors = data.authors.iter().map(|author| &author.name);
        self.people.extend(authors.chain(&data.narrators).cloned());
        self.series
            .extend(data.series.iter().map(|series| series.name.clone()));
    }

    fn is_ambiguous(&self, book: &Metadata) -> bool {
        let joined = [&book.author_name, &book.narrator_name, &book.series_name];
        joined.iter().any(|names| names.contains(SEPARATOR)) && {
            let Credits {
                authors,
                contributors,
                narrators,
                series,
            } = self.credits(book);
            authors
                .iter()
                .chain(&contributors)
                .chain(&narrators)
                .any(|name| !self.people.contains(name))
                || series
                    .iter()
                    .any(|place| !self.series.contains(&place.name))
        }
    }

    pub fn credits(&self, book: &Metadata) -> Credits {
        let people = |listed: Vec<String>, joined: &str| {
            if listed.is_empty() {
                split(joined, |name| self.people.contains(name))
            } else {
                listed
            }
        };
        let authors = book.authors.iter().map(|author| author.name.clone());
        let series = if book.series.is_empty() {
            let places = split(&book.series_name, |text| {
                self.series.contains(&self.place(text).name)
            });
            self.places(&places)
        } else {
            let places = book.series.iter().map(|series| SeriesPlace {
                name: series.name.clone(),
                sequence: series.sequence.clone(),
            });
            places.collect()
        };
        let authors = people(
            authors.chain(book.author.clone()).collect(),
            &book.author_name,
        );
        let (contributors, authors) = authors.into_iter().partition(|name| is_contributor(name));
        Credits {
            authors,
            contributors,
            narrators: people(book.narrators.clone(), &book.narrator_name),
            series,
        }
    }

    /// A sequence may hold a comma too, as Audible's "1, Part 2" and "1, Dramatized Adaptation" do.
    fn places(&self, texts: &[String]) -> Vec<SeriesPlace> {
        let mut places = Vec::<SeriesPlace>::new();
        for text in texts {
            let place = self.place(text);
            match places.last_mut().and_then(|last| last.sequence.as_mut()) {
                Some(sequence)
                    if place.sequence.is_none()
                        && !self.series.contains(text)
                        && (Marks::read(text).is_some() || Sequence::parse(text).is_some()) =>
                {
                    sequence.extend([SEPARATOR, text]);
                }
                _ => places.push(place),
            }
        }
        places
    }

    /// Reads `Name #2`.
    fn place(&self, text: &str) -> SeriesPlace {
        let numbered = text
            .rsplit_once(" #")
            .filter(|(_, sequence)| !sequence.contains(SEPARATOR) && !self.series.contains(text));
        SeriesPlace {
            name: numbered.map_or(text, |(name, _)| name).to_owned(),
            sequence: numbered.map(|(_, sequence)| sequence.to_owned()),
        }
    }
}

/// Splits at each separator that is not inside a known name.
fn split(joined: &str, is_known: impl Fn(&str) -> bool) -> Vec<String> {
    if !joined.contains(',') {
        return Vec::from_iter((!joined.is_empty()).then(|| joined.to_owned()));
    }
    let parts: Vec<_> = joined
        .split(SEPARATOR)
        .filter(|part| !part.is_empty())
        .collect();
    let mut names = Vec::new();
    let mut rest = parts.as_slice();
    while !rest.is_empty() {
        let mut lengths = (2..=rest.len().min(MAX_COMMAS_IN_A_NAME + 1)).rev();
        let length = lengths.find(|&length| is_known(&rest[..length].join(SEPARATOR)));
        let (name, after) = rest.split_at(length.unwrap_or(1));
        names.push(name.join(SEPARATOR));
        rest = after;
    }
    names
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::abs::lenient::parse;

    #[test]
    fn a_comma_inside_a_known_name_does_not_split_it() {
        let data = r#"{"genres": [], "authors": [{"name": "Alexandre Dumas, fils"}],
                       "series": [{"name": "Sun, Moon"}]}"#;
        let mut names = KnownNames::default();
        names.learn(&parse(data).unwrap());
        let book = r#"{"authorName": "Jules Verne, Alexandre Dumas, fils",
                       "seriesName": "Sun, Moon #2.5, Tides, Stars #1, Part 2"}"#;
        let book = parse(book).unwrap();
        assert!(names.is_ambiguous(&book));
        assert!(!names.is_ambiguous(&parse(r#"{"authorName": "Alexandre Dumas, fils"}"#).unwrap()));
        let credits = names.credits(&book);
        assert_eq!(credits.authors, ["Jules Verne", "Alexandre Dumas, fils"]);
        let series: Vec<_> = credits
            .series
            .iter()
            .map(|s| (&*s.name, s.sequence.as_deref()))
            .collect();
        assert_eq!(
            series,
            [
                ("Sun, Moon", Some("2.5")),
                ("Tides", None),
                ("Stars", Some("1, Part 2"))
            ]
        );
    }
}
