//! Filters and sorts books.

use std::collections::{BTreeMap, HashSet};

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use schemars::JsonSchema;
use serde::Deserialize;

use super::details::{BookDetail, BookFormat};
use super::filter::{Bounds, ListeningStatus};
use super::names::NameFilters;
use super::order::{SortKey, first};
use crate::abs::records::ProgressIndex;
use crate::error::Result;
use crate::library::index::{Book, Catalog, Facet};
use crate::library::people::person_key;
use crate::library::search::Terms;
use crate::library::series::series_progress;

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum BookSort {
    Title,
    Author,
    Series,
    Duration,
    Year,
    Added,
    Finished,
}

/// The conditions that a book must meet, and the order of those that do.
pub struct BookQuery<'a> {
    pub names: NameFilters<'a>,
    pub text: Option<Terms>,
    pub exclude_text: Option<Terms>,
    pub status: Option<ListeningStatus>,
    pub seconds: Bounds<f64>,
    pub years: Bounds<u16>,
    pub added: Bounds<Date>,
    pub finished: Bounds<Date>,
    pub format: Option<BookFormat>,
    /// A book must lack one of these, if there are any.
    pub missing: Vec<BookDetail>,
    pub sort: Option<BookSort>,
    pub descending: bool,
}

impl<'a> BookQuery<'a> {
    /// Returns every book that meets the conditions, unsorted.
    pub async fn filter(
        &self,
        catalog: &'a Catalog,
        progress: &ProgressIndex<'a>,
        zone: &TimeZone,
    ) -> Result<Vec<Book<'a>>> {
        let (wanted, unwanted) = (&self.text, &self.exclude_text);
        let mut books = if wanted.is_none() && unwanted.is_none() {
            catalog.books().collect()
        } else {
            let fits = |words: &str| {
                wanted.as_ref().is_none_or(|terms| terms.are_in(words))
                    && !unwanted.as_ref().is_some_and(|terms| terms.are_in(words))
            };
            catalog.books_whose_words(fits).await?
        };
        books.retain(|book| {
            self.names.holds(*book)
                && self
                    .status
                    .is_none_or(|status| status.fits(progress.get(book.id())))
                && self.seconds.holds(|| book.duration())
                && self.years.holds(|| book.year())
                && self
                    .added
                    .holds(|| Some(zone.to_datetime(book.added_at()?).date()))
                && self.finished.holds(|| {
                    let record = progress
                        .get(book.id())
                        .filter(|record| record.is_finished)?;
                    Some(zone.to_datetime(record.finished_at?).date())
                })
                && self.format.is_none_or(|format| format.fits(*book))
                && (self.missing.is_empty()
                    || self
                        .missing
                        .iter()
                        .any(|detail| detail.is_missing_from(*book)))
        });
        Ok(books)
    }

    /// Returns the first `count` of `books` in the query's order.
    pub fn first(
        &self,
        books: &[Book<'a>],
        count: usize,
        progress: &ProgressIndex<'a>,
    ) -> Vec<Book<'a>> {
        let series = self.names.wanted_series();
        let sort = self.sort.or(series.map(|_| BookSort::Series));
        let order = Order {
            sort: sort.unwrap_or(BookSort::Title),
            descending: self.descending,
            series,
            title_terms: self.text.as_ref().filter(|_| sort.is_none()),
        };
        order.first(books, count, progress)
    }
}

struct Order<'a> {
    sort: BookSort,
    descending: bool,
    /// The series that were asked for.
    series: Option<&'a HashSet<&'a str>>,
    /// Books with these terms in their title come first.
    title_terms: Option<&'a Terms>,
}

impl Order<'_> {
    /// Returns the first `count` books. Books with equal keys are ordered by title.
    fn first<'a>(
        &self,
        books: &[Book<'a>],
        count: usize,
        progress: &ProgressIndex<'a>,
    ) -> Vec<Book<'a>> {
        let in_milliseconds = |moment: Option<Timestamp>| moment.map(Timestamp::as_millisecond);
        let number = |book: Book| match self.sort {
            BookSort::Duration => book.duration().map(|seconds| (seconds * 1000.0) as i64),
            BookSort::Year => book.year().map(i64::from),
            BookSort::Added => in_milliseconds(book.added_at()),
            _ => in_milliseconds(progress.get(book.id())?.finished_at),
        };
        match self.sort {
            BookSort::Title => first(books, count, |book| {
                let (title, terms) = (book.title_words(), self.title_terms);
                let is_elsewhere = terms.is_some_and(|terms| !terms.are_in(title));
                (is_elsewhere, SortKey::new(Some(title), self.descending))
            }),
            BookSort::Author => self.first_by(books, count, |book| {
                book.names(Facet::Authors).next().map(person_key)
            }),
            BookSort::Series => {
                let by_title = first(books, books.len(), |book| book.title_words());
                let mut all_series = series_progress(by_title.into_iter(), progress);
                all_series.retain(|series| {
                    self.series.is_none_or(|wanted| {
                        series.sources.iter().any(|(name, _)| wanted.contains(name))
                    })
                });
                let mut places = BTreeMap::new();
                for (place, copy) in all_series
                    .iter()
                    .flat_map(|series| series.copies())
                    .enumerate()
                {
                    places.entry(copy.book.id()).or_insert(place);
                }
                self.first_by(books, count, |book| places.get(book.id()))
            }
            _ => self.first_by(books, count, number),
        }
    }

    fn first_by<'a, K: Ord>(
        &self,
        books: &[Book<'a>],
        count: usize,
        key: impl Fn(Book<'a>) -> Option<K>,
    ) -> Vec<Book<'a>> {
        first(books, count, |book| {
            (SortKey::new(key(book), self.descending), book.title_words())
        })
    }
}
