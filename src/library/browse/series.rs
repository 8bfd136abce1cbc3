//! One series, joined from Audiobookshelf's records for each library and spelling.

use std::collections::HashSet;
use std::rc::Rc;

use futures_util::future::try_join_all;

use crate::abs::lenient::Sourced;
use crate::abs::records::{Item, Series};
use crate::abs::{Client, Id};
use crate::error::{Candidate, Code, Error, Result};
use crate::library::credits::KnownNames;
use crate::library::people::short_key;
use crate::library::reading_order::place_in_series;
use crate::library::series::group_by_author;

pub struct JoinedSeries {
    /// The records that were joined. There is at least one.
    pub records: Vec<Sourced<Series>>,
    /// The books of all records, each once, in reading order.
    pub books: Vec<Sourced<Item>>,
    pub names: Rc<KnownNames>,
}

impl JoinedSeries {
    /// Reads and joins the series with `ids`, which were found for the name `typed`.
    pub async fn read(abs: &Client, typed: &str, ids: &[Id]) -> Result<Self> {
        let records = try_join_all(ids.iter().map(|id| read_record(abs, id))).await?;
        let listed = records.iter().flat_map(|(_, books)| books);
        let names = KnownNames::for_items(abs, listed.map(|book| &book.record)).await?;
        let (records, books): (Vec<_>, Vec<_>) =
            one_series(typed, records, &names)?.into_iter().unzip();
        let mut seen = HashSet::new();
        let mut all: Vec<_> = records
            .iter()
            .zip(books)
            .flat_map(|(record, books)| books.into_iter().map(move |book| (&record.name, book)))
            .filter(|(_, book)| seen.insert(book.id.clone()))
            .collect();
        all.sort_by_cached_key(|(series, book)| place_in_series(book, series, &names));
        let books = Vec::from_iter(all.into_iter().map(|(_, book)| book));
        Ok(Self {
            records,
            books,
            names,
        })
    }
}

/// One of Audiobookshelf's series records, with its books.
type SeriesRecord = (Sourced<Series>, Vec<Sourced<Item>>);

async fn read_record(abs: &Client, id: &Id) -> Result<SeriesRecord> {
    let series = abs.series(id).await?;
    let books = abs.series_books(&series.library_id, id).await?;
    Ok((series, books))
}

/// Returns the records, or an error if they are series of one name by different authors.
fn one_series(
    typed: &str,
    records: Vec<SeriesRecord>,
    names: &KnownNames,
) -> Result<Vec<SeriesRecord>> {
    let authors = |(_, books): &SeriesRecord| {
        Vec::from_iter(
            books
                .iter()
                .flat_map(|book| names.credits(&book.media.metadata).authors),
        )
    };
    let mut groups = group_by_author(records, |record| {
        authors(record).iter().map(|name| short_key(name)).collect()
    });
    if groups.len() == 1 {
        return Ok(groups.remove(0));
    }
    let candidate = |record: &SeriesRecord| Candidate {
        id: Some(record.0.id.to_string()),
        name: record.0.name.clone(),
        detail: authors(record).first().map(|author| format!("by {author}")),
    };
    let message = format!("{typed:?} fits series by different authors. Call again with an id.");
    Err(Error::new(Code::Ambiguous, message)
        .with_candidates(groups.iter().flatten().map(candidate).collect()))
}
