//! A library's values and totals as one user may know them. Audiobookshelf's own ignore tag and
//! explicit-content restrictions, so for a restricted user they are worked out from the items.

use std::collections::{BTreeMap, HashSet};

use futures_util::try_join;

use super::{Credits, KnownNames};
use crate::abs::records::{FilterData, Item, LibraryStats, Named, RankedItem, User};
use crate::abs::{Client, Id, Route};
use crate::error::Result;

const TOP: usize = 10;

pub async fn filter_data(abs: &Client, user: &User, library: &Id) -> Result<FilterData> {
    if !user.is_restricted() {
        return abs.filter_data(library).await;
    }
    let (mut data, items) = visible_items(abs, library).await?;
    let visible = |values: fn(&Item, &Credits) -> Vec<String>| -> HashSet<String> {
        items
            .iter()
            .flat_map(|(item, credits)| values(item, credits))
            .collect()
    };
    let keep = |all: &mut Vec<String>, values| {
        let visible = visible(values);
        all.retain(|value| visible.contains(value));
    };
    keep(data.genres.get_or_insert_default(), |item, _| {
        item.media.metadata.genres.clone()
    });
    keep(&mut data.tags, |item, _| item.media.tags.clone());
    keep(&mut data.narrators, |_, credits| credits.narrators.clone());
    keep(&mut data.languages, |item, _| {
        Vec::from_iter(item.media.metadata.language.clone())
    });
    keep(&mut data.publishers, |item, _| {
        Vec::from_iter(item.media.metadata.publisher.clone())
    });
    keep(&mut data.published_decades, |item, _| {
        Vec::from_iter(
            item.media
                .metadata
                .year()
                .map(|year| (year / 10 * 10).to_string()),
        )
    });
    let authors = visible(|_, credits| credits.authors.clone());
    data.authors.retain(|author| authors.contains(&author.name));
    let series = visible(|_, credits| credits.series.iter().map(|s| s.name.clone()).collect());
    data.series.retain(|entry| series.contains(&entry.name));
    let issues = items
        .iter()
        .filter(|(item, _)| item.is_missing || item.is_invalid);
    data.num_issues = issues.count() as u64;
    Ok(data)
}

pub async fn stats(abs: &Client, user: &User, library: &Id) -> Result<LibraryStats> {
    if !user.is_restricted() {
        return abs.read(Route::library(library, "/stats")).await;
    }
    let (data, items) = visible_items(abs, library).await?;
    let books = items.iter().filter(|(item, _)| !item.is_podcast());
    let mut authors = tally(books.flat_map(|(_, credits)| &credits.authors));
    let total_authors = authors.len() as u64;
    authors.truncate(TOP);
    for author in &mut authors {
        let known = data.authors.iter().find(|known| known.name == author.name);
        author.id = known.and_then(|known| known.id.clone());
    }
    let items: Vec<_> = items.iter().map(|(item, _)| item).collect();
    let top = |measure: fn(&Item) -> Option<f64>| {
        let mut ranked: Vec<_> = items
            .iter()
            .filter_map(|item| Some((measure(item)?, item)))
            .collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        let entry = |(_, item): (f64, &&Item)| RankedItem {
            id: item.id.clone(),
            title: item.media.metadata.title.clone(),
            size: item.size,
            duration: item.media.duration,
            finished_at: None,
        };
        ranked.into_iter().take(TOP).map(entry).collect()
    };
    Ok(LibraryStats {
        total_items: Some(items.len() as u64),
        total_authors: Some(total_authors),
        total_size: items.iter().filter_map(|item| item.size).sum(),
        total_duration: items.iter().filter_map(|item| item.media.duration).sum(),
        num_audio_tracks: items
            .iter()
            .filter_map(|item| item.media.num_tracks.or(item.media.num_episodes))
            .sum(),
        authors_with_count: authors,
        genres_with_count: tally(items.iter().flat_map(|item| &item.media.metadata.genres)),
        largest_items: top(|item| item.size.map(|size| size as f64)),
        longest_items: top(|item| item.media.duration),
    })
}

async fn visible_items(abs: &Client, library: &Id) -> Result<(FilterData, Vec<(Item, Credits)>)> {
    let (data, items) = try_join!(abs.filter_data(library), abs.all_items(library))?;
    let mut names = KnownNames::default();
    names.learn(&data);
    let credited = |item: Item| {
        let credits = names.credits(&item.media.metadata);
        (item, credits)
    };
    Ok((data, items.into_iter().map(credited).collect()))
}

/// Each name with its count, most frequent first.
fn tally<'a>(names: impl Iterator<Item = &'a String>) -> Vec<Named> {
    let mut counts = BTreeMap::<_, u64>::new();
    for name in names {
        *counts.entry(name).or_default() += 1;
    }
    let named = |(name, count): (&String, u64)| Named {
        name: name.clone(),
        count: Some(count),
        ..Named::default()
    };
    let mut tally: Vec<_> = counts.into_iter().map(named).collect();
    tally.sort_by_key(|entry| std::cmp::Reverse(entry.count));
    tally
}
