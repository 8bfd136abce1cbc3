//! Searches the index by name.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use futures_util::future::try_join_all;

use crate::abs::records::{FilterData, Named};
use crate::abs::{Client, Id};
use crate::error::{Code, Result};
use crate::library::index::{Book, Catalog, Episodes, Facet, IndexedEpisode, Indexer, distinct};
use crate::library::renames::update_names;
use crate::library::search::{Query, Rank};

/// This many episodes cost less to read than to ask about on every search.
const FEW_EPISODES: u64 = 200;

/// Every hit of a search, best first.
pub struct Matches<'a> {
    pub books: Vec<Book<'a>>,
    pub podcasts: Vec<Book<'a>>,
    pub episodes: Vec<IndexedEpisode<'a>>,
    pub series: Vec<NameHit<'a>>,
    pub authors: Vec<NameHit<'a>>,
    pub narrators: Vec<NameHit<'a>>,
    pub tags: Vec<NameHit<'a>>,
    pub genres: Vec<NameHit<'a>>,
    /// True if nothing had the words as they were typed, so that typos were forgiven.
    pub is_approximate: bool,
    /// True if a podcast had too many episodes to read, so that none were searched.
    pub skipped_episodes: bool,
}

pub struct NameHit<'a> {
    pub name: &'a str,
    pub count: u64,
    /// An author or a series belongs to one library.
    library: Option<&'a Id>,
}

/// Searches `catalog` for `typed`. Any episodes that it reads are kept in `episodes`.
pub async fn search<'a>(
    indexer: &Indexer<'_>,
    catalog: &'a Catalog,
    typed: &str,
    episodes: &'a mut Episodes,
) -> Result<Matches<'a>> {
    let (mut query, code) = (Query::new(typed), Book::code(typed));
    let mut found = Matches::find(catalog, &query, &code);
    let mut skipped_episodes = false;
    if found.totals().is_empty() || may_find_episodes(indexer.abs, catalog, typed).await? {
        match catalog.episodes(indexer, |_| true).await {
            // One enormous show must not make every book unfindable.
            Err(error) if error.code == Code::TooLarge => skipped_episodes = true,
            outcome => *episodes = outcome?,
        }
    }
    found.episodes = find_episodes(episodes, &query);
    if found.totals().is_empty() {
        query.forgives_typos = true;
        found = Matches::find(catalog, &query, &code);
        found.episodes = find_episodes(episodes, &query);
        found.is_approximate = !found.totals().is_empty();
    }
    Ok(Matches {
        skipped_episodes,
        ..found
    })
}

impl<'a> Matches<'a> {
    fn find(catalog: &'a Catalog, query: &Query, code: &str) -> Self {
        let items = best_first(catalog.books(), |book| {
            let has_code = book.codes().any(|own| own == code).then_some(Rank::Whole);
            let rank = has_code
                .or_else(|| query.rank(book.title(), book.title_words(), book.other_words()));
            Some((rank?, book.title().len()))
        });
        let (podcasts, books) = items.into_iter().partition(|item| item.is_podcast());
        let names = |facet| find_names(catalog, facet, query);
        Self {
            books,
            podcasts,
            episodes: Vec::new(),
            series: names(Facet::Series),
            authors: names(Facet::Authors),
            narrators: names(Facet::Narrators),
            tags: names(Facet::Tags),
            genres: names(Facet::Genres),
            is_approximate: false,
            skipped_episodes: false,
        }
    }

    /// Returns the length of each list that is not empty.
    pub fn totals(&self) -> BTreeMap<&'static str, usize> {
        let totals = [
            ("book", self.books.len()),
            ("podcast", self.podcasts.len()),
            ("episodes", self.episodes.len()),
            ("series", self.series.len()),
            ("authors", self.authors.len()),
            ("narrators", self.narrators.len()),
            ("tags", self.tags.len()),
            ("genres", self.genres.len()),
        ];
        totals.into_iter().filter(|(_, total)| *total > 0).collect()
    }
}

/// The ids of authors and series, which the index lacks.
pub struct NameIds<'a>(HashMap<&'a Id, FilterData>);

impl<'a> NameIds<'a> {
    /// Reads the filter data of the libraries that these hits are in.
    pub async fn read(
        abs: &Client,
        catalog: &Catalog,
        series: &[NameHit<'a>],
        authors: &[NameHit<'a>],
    ) -> Result<Self> {
        let libraries = series.iter().chain(authors).filter_map(|hit| hit.library);
        let libraries = BTreeSet::from_iter(libraries);
        let data = try_join_all(libraries.iter().map(|library| abs.filter_data(library))).await?;
        let mut ids = Self(libraries.into_iter().zip(data).collect());
        let mut series = series.iter().map(|hit| ids.get(hit, |data| &data.series));
        let mut authors = authors.iter().map(|hit| ids.get(hit, |data| &data.authors));
        if series.any(|id| id.is_none()) || authors.any(|id| id.is_none()) {
            for index in &catalog.indexes {
                if let Some(data) = ids.0.get_mut(&index.library) {
                    update_names(abs, &catalog.user, index, data).await?;
                }
            }
        }
        Ok(ids)
    }

    /// Returns the id that `hit` has in one `list` of its library's filter data.
    pub fn get(&self, hit: &NameHit, list: fn(&FilterData) -> &[Named]) -> Option<Id> {
        let known = list(self.0.get(hit.library?)?);
        known.iter().find(|one| one.name == hit.name)?.id.clone()
    }
}

fn find_names<'a>(catalog: &'a Catalog, facet: Facet, query: &Query) -> Vec<NameHit<'a>> {
    let mut all = Vec::new();
    let mut add = |names: BTreeMap<&'a str, u64>, library| {
        all.extend(names.into_iter().map(|(name, count)| NameHit {
            name,
            count,
            library,
        }));
    };
    if matches!(facet, Facet::Series | Facet::Authors) {
        for index in catalog.indexes.iter().filter(|index| !index.is_podcasts) {
            add(distinct(index.books(), facet), Some(&index.library));
        }
    } else {
        add(distinct(catalog.books(), facet), None);
    }
    best_first(all.into_iter(), |hit| query.rank_name(hit.name))
}

fn find_episodes<'a>(episodes: &'a Episodes, query: &Query) -> Vec<IndexedEpisode<'a>> {
    best_first(episodes.iter(), |episode| {
        let rank = query.rank(episode.title()?, episode.title_words(), "")?;
        Some((rank, Reverse(episode.published_at())))
    })
}

/// Returns true if the episodes are worth reading although something else was found. Where there
/// are many, Audiobookshelf's own search must first find the longest typed word in a title.
async fn may_find_episodes(abs: &Client, catalog: &Catalog, typed: &str) -> Result<bool> {
    let shows = catalog.books().filter(|item| item.is_podcast());
    if shows.filter_map(Book::tracks).fold(0, u64::saturating_add) <= FEW_EPISODES {
        return Ok(true);
    }
    let words = typed.split(|c: char| !c.is_alphanumeric());
    let word = words
        .max_by_key(|word| word.len())
        .filter(|word| !word.is_empty());
    let libraries = catalog.indexes.iter().filter(|index| index.is_podcasts);
    let asked =
        libraries.map(|index| abs.has_episode_titled(&index.library, word.unwrap_or(typed)));
    Ok(try_join_all(asked).await?.contains(&true))
}

fn best_first<T, K: Ord>(all: impl Iterator<Item = T>, rank: impl Fn(&T) -> Option<K>) -> Vec<T> {
    let mut hits: Vec<_> = all
        .filter_map(|entry| Some((rank(&entry)?, entry)))
        .collect();
    hits.sort_by(|a, b| a.0.cmp(&b.0));
    hits.into_iter().map(|(_, entry)| entry).collect()
}
