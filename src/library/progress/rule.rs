//! Chooses books by their series, and episodes by their show and date.

use jiff::civil::Date;
use jiff::tz::TimeZone;

use crate::abs::records::Episode;
use crate::abs::{Client, Id};
use crate::error::{Candidate, Code, Error, Result};
use crate::library::query::{publication_day, retain_named_series};
use crate::library::{
    Catalog, Indexer, NameKind, NameMatch, Resolution, SeriesProgress, indexed_series, resolve,
    series_progress,
};

/// A book or episode that a rule chose, and that the user may see.
pub(crate) struct Chosen {
    pub item: Id,
    pub episode: Option<Id>,
    pub title: Option<String>,
    pub length: Option<f64>,
}

/// Returns the name of the series that `typed` names in full or by id, and every book in it.
pub(crate) async fn books_of_series(
    indexer: &Indexer<'_>,
    catalog: &mut Catalog,
    typed: &str,
) -> Result<(String, Vec<Chosen>)> {
    let named = match Id::parse_uuid(typed) {
        Some(id) => Some(indexed_series(indexer, catalog, &id).await?),
        None => None,
    };
    let mut found = series_progress(catalog.books(), &catalog.user.progress_index());
    let is_whole_name = if let Some(named) = &named {
        found.retain(|series| series.sources.contains(&(&named.name, &named.library_id)));
        true
    } else {
        retain_named_series(&mut found, typed)?;
        let names = found.iter().flat_map(SeriesProgress::names);
        let exact = resolve(
            NameKind::Series,
            typed,
            names,
            |name| name,
            NameMatch::Exact,
        );
        !matches!(exact, Resolution::Unknown)
    };
    let error = match found.as_slice() {
        [series] if is_whole_name => {
            let books = series.copies().map(|copy| copy.book);
            let books = Vec::from_iter(books);
            catalog
                .check_visible(indexer.abs, books.iter().copied())
                .await?;
            let chosen = books.iter().map(|book| Chosen {
                item: book.owned_id(),
                episode: None,
                title: Some(book.title().to_owned()),
                length: book.duration(),
            });
            return Ok((series.name.to_owned(), chosen.collect()));
        }
        [] | [_] => Error::not_found(format!(
            "No series is called {typed:?}. A change needs its whole name, or its id."
        )),
        _ => Error::new(
            Code::Ambiguous,
            format!("{typed:?} fits more than one series. Give the id from search_library."),
        ),
    };
    let candidate = |series: &SeriesProgress| Candidate {
        id: None,
        name: series.name.to_owned(),
        detail: (series.copies().next()).map(|copy| format!("with {}", copy.book.title())),
    };
    Err(error.with_candidates(found.iter().map(candidate).collect()))
}

/// Which episodes of a show to choose. Either condition leaves out episodes without a date.
#[derive(Clone, Copy)]
pub(crate) struct EpisodeRule {
    pub published_before: Option<Date>,
    pub keep_newest: usize,
}

/// Returns the episodes of `podcast` that `rule` chooses.
pub(crate) async fn episodes_of_podcast(
    abs: &Client,
    podcast: &Id,
    rule: EpisodeRule,
    zone: &TimeZone,
) -> Result<Vec<Chosen>> {
    let episodes = abs.all_episodes::<Episode>(podcast).await;
    // Only the item itself tells a book or a hidden show from a show without episodes.
    let has_episodes = episodes.as_ref().is_ok_and(|all| !all.is_empty());
    if !has_episodes && !abs.item(podcast).await?.is_podcast() {
        return Err(Error::invalid(format!(
            "{podcast} is a book, not a podcast. Give it in items."
        )));
    }
    let mut episodes = episodes?;
    if rule.keep_newest > 0 {
        episodes.retain(|episode| episode.published().is_some());
        episodes.sort_by_key(Episode::published);
        episodes.truncate(episodes.len().saturating_sub(rule.keep_newest));
    }
    if let Some(before) = rule.published_before {
        let is_earlier = |moment| publication_day(moment, zone) < before;
        episodes.retain(|episode| episode.published().is_some_and(is_earlier));
    }
    let chosen = episodes.into_iter().map(|episode| Chosen {
        item: podcast.clone(),
        length: episode.duration(),
        episode: Some(episode.id),
        title: episode.title,
    });
    Ok(chosen.collect())
}
