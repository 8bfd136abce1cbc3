//! What a query finds in the index.

use std::collections::BTreeMap;

use crate::abs::Id;
use crate::abs::records::Named;
use crate::library::{Book, Catalog, Facet, IndexedEpisode, Query, Rank, distinct};

const FACETS: [Facet; 5] = [
    Facet::Series,
    Facet::Authors,
    Facet::Narrators,
    Facet::Tags,
    Facet::Genres,
];

/// Every hit, best first.
pub struct Matches<'a> {
    pub books: Vec<Book<'a>>,
    pub podcasts: Vec<Book<'a>>,
    pub episodes: Vec<IndexedEpisode<'a>>,
    /// In the order of [`FACETS`]. An author or a series belongs to one library.
    pub names: [Vec<(Named, Option<&'a Id>)>; 5],
}

impl<'a> Matches<'a> {
    pub fn find(catalog: &'a Catalog, query: &Query, code: &str) -> Self {
        let items = best_first(catalog.books(), |book| {
            let has_code = book.codes().any(|own| own == code).then_some(Rank::Whole);
            let rank = has_code
                .or_else(|| query.rank(book.title(), book.title_words(), book.other_words()));
            Some((rank?, book.title().len()))
        });
        let (podcasts, books) = items.into_iter().partition(|item| item.is_podcast());
        let names = FACETS.map(|facet| {
            let mut all = Vec::new();
            if matches!(facet, Facet::Series | Facet::Authors) {
                for index in catalog.indexes.iter().filter(|index| !index.is_podcasts) {
                    all.extend(
                        distinct(index.books(), facet)
                            .into_iter()
                            .map(|name| (name, Some(&index.library))),
                    );
                }
            } else {
                all.extend(
                    distinct(catalog.books(), facet)
                        .into_iter()
                        .map(|name| (name, None)),
                );
            }
            let hits = best_first(all.into_iter(), |((name, _), _)| query.rank_name(name));
            let named = |((name, count), library): ((&str, u64), _)| {
                let named = Named {
                    name: name.to_owned(),
                    count: Some(count),
                    ..Named::default()
                };
                (named, library)
            };
            hits.into_iter().map(named).collect()
        });
        Self {
            books,
            podcasts,
            episodes: Vec::new(),
            names,
        }
    }

    pub fn find_episodes(&mut self, episodes: &[IndexedEpisode<'a>], query: &Query) {
        self.episodes = best_first(episodes.iter().copied(), |episode| {
            let rank = query.rank(episode.title()?, episode.title_words(), "")?;
            Some((rank, std::cmp::Reverse(episode.published_at())))
        });
    }

    pub fn totals(&self) -> BTreeMap<&'static str, usize> {
        let items = [
            ("book", self.books.len()),
            ("podcast", self.podcasts.len()),
            ("episodes", self.episodes.len()),
        ];
        let names = ["series", "authors", "narrators", "tags", "genres"]
            .into_iter()
            .zip(self.names.iter().map(Vec::len));
        items
            .into_iter()
            .chain(names)
            .filter(|(_, total)| *total > 0)
            .collect()
    }
}

fn best_first<T, K: Ord>(all: impl Iterator<Item = T>, rank: impl Fn(&T) -> Option<K>) -> Vec<T> {
    let mut hits: Vec<_> = all
        .filter_map(|entry| Some((rank(&entry)?, entry)))
        .collect();
    hits.sort_by(|a, b| a.0.cmp(&b.0));
    hits.into_iter().map(|(_, entry)| entry).collect()
}
