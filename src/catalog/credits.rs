//! A book's authors, narrators and series. Lists join each with `, `, which a name may contain too.

use std::collections::HashSet;

use futures_util::future::try_join_all;
use schemars::JsonSchema;
use serde::Serialize;
use serde_with::skip_serializing_none;

use crate::abs::records::{FilterData, Item, Metadata};
use crate::abs::{Client, Id};
use crate::error::Result;

const SEPARATOR: &str = ", ";
const MAX_COMMAS_IN_A_NAME: usize = 8;

pub struct Credits {
    pub authors: Vec<String>,
    pub narrators: Vec<String>,
    pub series: Vec<SeriesPlace>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct SeriesPlace {
    pub name: String,
    pub sequence: Option<String>,
}

/// The names in some libraries that would be split wrongly.
#[derive(Default)]
pub struct KnownNames {
    people: HashSet<String>,
    series: HashSet<String>,
}

impl KnownNames {
    /// Asks Audiobookshelf only about libraries in which one of `items` is in doubt.
    pub async fn for_items<'a>(
        abs: &Client,
        items: impl IntoIterator<Item = &'a Item>,
    ) -> Result<Self> {
        let doubtful = items
            .into_iter()
            .filter(|item| is_in_doubt(&item.media.metadata));
        let libraries: HashSet<&Id> = doubtful.map(|item| &item.library_id).collect();
        let mut names = Self::default();
        for data in try_join_all(libraries.into_iter().map(|id| abs.filter_data(id))).await? {
            names.learn(&data);
        }
        Ok(names)
    }

    pub fn learn(&mut self, data: &FilterData) {
        let authors = data.authors.iter().map(|author| &author.name);
        let people = authors.chain(&data.narrators);
        self.people
            .extend(people.filter(|name| name.contains(SEPARATOR)).cloned());
        let series = data.series.iter().map(|series| &series.name);
        let is_tricky = |name: &&String| name.contains(SEPARATOR) || name.contains(" #");
        self.series.extend(series.filter(is_tricky).cloned());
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
            places.iter().map(|text| self.place(text)).collect()
        } else {
            let places = book.series.iter().map(|series| SeriesPlace {
                name: series.name.clone(),
                sequence: series.sequence.clone(),
            });
            places.collect()
        };
        Credits {
            authors: people(
                authors.chain(book.author.clone()).collect(),
                &book.author_name,
            ),
            narrators: people(book.narrators.clone(), &book.narrator_name),
            series,
        }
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

fn is_in_doubt(book: &Metadata) -> bool {
    (book.authors.is_empty() && book.author_name.contains(SEPARATOR))
        || (book.narrators.is_empty() && book.narrator_name.contains(SEPARATOR))
        || (book.series.is_empty() && book.series_name.contains(SEPARATOR))
}

/// Splits at each separator that is not inside a known name.
fn split(joined: &str, is_known: impl Fn(&str) -> bool) -> Vec<String> {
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
                       "seriesName": "Sun, Moon #2.5, Tides, Stars #1"}"#;
        let credits = names.credits(&parse(book).unwrap());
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
                ("Stars", Some("1"))
            ]
        );
    }
}
