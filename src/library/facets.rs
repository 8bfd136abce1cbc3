//! A library's values and totals as one user may know them. Audiobookshelf's own ignore tag and
//! explicit-content restrictions, so for a restricted user they are worked out from the index.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, HashSet};

use futures_util::try_join;

use super::index::{Book, Facet, Index, Indexer, distinct};
use super::renames::update_names;
use crate::abs::Id;
use crate::abs::records::{FilterData, LibraryStats, Named, RankedItem, User};
use crate::error::Result;

const TOP_LIST_LENGTH: usize = 10;

/// Returns the names and values of a library, without those that only hidden books have.
pub async fn filter_data(indexer: &Indexer<'_>, user: &User, library: &Id) -> Result<FilterData> {
    if user.is_restricted() {
        indexed_filter_data(indexer, user, library).await
    } else {
        indexer.abs.filter_data(library).await
    }
}

/// Returns filter data checked against the index. It also has the values that an edit brought in,
/// which Audiobookshelf's own lacks for half an hour.
pub(super) async fn indexed_filter_data(
    indexer: &Indexer<'_>,
    user: &User,
    library: &Id,
) -> Result<FilterData> {
    let data = indexer.abs.filter_data(library);
    let (mut data, index) = try_join!(data, indexer.index(user, library))?;
    update_names(indexer.abs, user, &index, &mut data).await?;
    for (all, facet) in [
        (data.genres.get_or_insert_default(), Facet::Genres),
        (&mut data.tags, Facet::Tags),
        (&mut data.narrators, Facet::Narrators),
        (&mut data.languages, Facet::Languages),
        (&mut data.publishers, Facet::Publishers),
    ] {
        let mut visible = distinct(index.books(), facet);
        all.retain(|name| visible.remove(name.as_str()).is_some());
        all.extend(visible.into_keys().map(String::from));
    }
    for (all, facet) in [
        (&mut data.authors, Facet::Authors),
        (&mut data.series, Facet::Series),
    ] {
        let visible: HashSet<_> = index
            .books()
            .flat_map(|book| book.credited(facet))
            .collect();
        all.retain(|entry| visible.contains(entry.name.as_str()));
    }
    let years = index.books().filter_map(Book::year);
    let decades: BTreeSet<_> = years.map(|year| year / 10 * 10).collect();
    data.published_decades = decades.iter().map(u16::to_string).collect();
    data.num_issues = index.books().filter(|book| book.is_broken()).count() as u64;
    Ok(data)
}

pub async fn stats(indexer: &Indexer<'_>, user: User, library: &Id) -> Result<LibraryStats> {
    if !user.is_restricted() {
        return indexer.abs.library_stats(library).await;
    }
    let (mut data, catalog) = try_join!(
        indexer.abs.filter_data(library),
        indexer.catalog(user, std::slice::from_ref(library))
    )?;
    let index = &catalog.indexes[0];
    update_names(indexer.abs, &catalog.user, index, &mut data).await?;
    // A podcast's length is that of its episodes.
    let episodes = catalog.episodes(indexer, |_| true).await?;
    let mut shows = HashMap::<_, f64>::new();
    for episode in episodes.iter() {
        *shows.entry(episode.show()).or_default() += episode.duration().unwrap_or(0.0);
    }
    let duration = |book: Book| book.duration().or_else(|| shows.get(book.id()).copied());
    let entry = |book: Book| RankedItem {
        id: book.owned_id(),
        title: Some(book.title().to_owned()),
        size: book.size(),
        duration: duration(book),
        finished_at: None,
    };
    let mut authors = counts(index, Facet::Authors);
    authors.retain(|_| !index.is_podcasts);
    let total_authors = authors.len() as u64;
    authors.truncate(TOP_LIST_LENGTH);
    for author in &mut authors {
        let known = data.authors.iter().find(|known| known.name == author.name);
        author.id = known.and_then(|known| known.id.clone());
    }
    Ok(LibraryStats {
        total_items: Some(index.books().count() as u64),
        total_authors: (!index.is_podcasts).then_some(total_authors),
        total_size: index
            .books()
            .filter_map(Book::size)
            .fold(0, u64::saturating_add),
        total_duration: index.books().filter_map(duration).sum(),
        num_audio_tracks: index
            .books()
            .filter_map(Book::tracks)
            .fold(0, u64::saturating_add),
        authors_with_count: authors,
        genres_with_count: counts(index, Facet::Genres),
        largest_items: top(index, |book| book.size().map(|size| size as f64))
            .map(entry)
            .collect(),
        longest_items: top(index, duration).map(entry).collect(),
    })
}

fn top(index: &Index, measure: impl Fn(Book) -> Option<f64>) -> impl Iterator<Item = Book<'_>> {
    let measured = index
        .books()
        .filter_map(|book| Some((measure(book)?, book)));
    let mut ranked: Vec<_> = measured.collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    ranked
        .into_iter()
        .take(TOP_LIST_LENGTH)
        .map(|(_, book)| book)
}

/// Returns each name with its count, most frequent first.
fn counts(index: &Index, facet: Facet) -> Vec<Named> {
    let named = |(name, count): (&str, u64)| Named {
        name: name.to_owned(),
        count: Some(count),
        ..Named::default()
    };
    let mut counts = Vec::from_iter(distinct(index.books(), facet).into_iter().map(named));
    counts.sort_by_key(|entry| Reverse(entry.count));
    counts
}
