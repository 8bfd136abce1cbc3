//! The series that a user has hidden from Continue Series, and so from recommendations.

use std::collections::HashSet;
use std::slice;

use futures_util::{StreamExt, TryStreamExt, stream};

use super::browse::series::JoinedSeries;
use super::index::{Book, Catalog, Indexer};
use super::lookup::facets::series_ids;
use super::renames::update_names;
use super::resolve::names::NameKind;
use super::series::series_progress;
use super::works::works;
use crate::abs::{Client, Id, PARALLEL_REQUESTS};
use crate::error::{Candidate, Code, Error, Result};

/// Reads the series with this id or whole name. Either gives its records in every library, because
/// one that stays hidden would keep the whole series out of recommendations.
pub async fn whole_series(indexer: &Indexer<'_>, typed: &str) -> Result<JoinedSeries> {
    let by_name = async |name: &str| {
        JoinedSeries::read(indexer.abs, name, &series_ids(indexer, name).await?).await
    };
    if let Some(id) = Id::parse_uuid(typed) {
        let alone = JoinedSeries::read(indexer.abs, typed, slice::from_ref(&id)).await?;
        return match by_name(&alone.records[0].name).await {
            Ok(joined) if joined.records.iter().any(|record| record.id == id) => Ok(joined),
            Err(error) if !matches!(error.code, Code::Ambiguous | Code::NotFound) => Err(error),
            _ => Ok(alone),
        };
    }
    let (joined, key) = (by_name(typed).await?, NameKind::Series.key(typed));
    let mut records = joined.records.iter();
    if records.any(|record| NameKind::Series.key(&record.name) == key) {
        return Ok(joined);
    }
    let nearest = Candidate {
        id: Some(joined.records[0].id.to_string()),
        name: joined.records[0].name.clone(),
        detail: None,
    };
    let message = format!("No series has the whole name {typed:?}. Use one of candidates.");
    Err(Error::not_found(message).with_candidates(vec![nearest]))
}

/// Returns the ids of the books in hidden series, and of their editions that are in no series.
pub async fn books_in_hidden_series<'a>(
    abs: &Client,
    catalog: &'a Catalog,
) -> Result<HashSet<&'a str>> {
    let hidden = &catalog.user.series_hide_from_continue_listening;
    if hidden.is_empty() {
        return Ok(HashSet::new());
    }
    // The index knows a series only by its name and library.
    let each = stream::iter(&catalog.indexes).map(async |index| {
        let mut data = abs.filter_data(&index.library).await?;
        update_names(abs, &catalog.user, index, &mut data).await?;
        let mut series = data.series;
        series.retain(|series| series.id.as_ref().is_some_and(|id| hidden.contains(id)));
        let sources = series
            .into_iter()
            .map(|series| (series.name, &index.library));
        Ok::<_, Error>(Vec::from_iter(sources))
    });
    let sources = each.buffered(PARALLEL_REQUESTS).try_concat().await?;
    let sources: HashSet<_> = sources
        .iter()
        .map(|(name, id)| (name.trim(), *id))
        .collect();
    let mut ids = HashSet::new();
    for series in series_progress(catalog.books(), &catalog.user.progress_index()) {
        if series.sources.iter().any(|source| sources.contains(source)) {
            ids.extend(series.copies().map(|copy| copy.book.id()));
        }
    }
    for copies in works(&Vec::from_iter(catalog.books())) {
        if copies.iter().any(|copy| ids.contains(copy.id())) {
            ids.extend(copies.into_iter().map(Book::id));
        }
    }
    Ok(ids)
}
