//! Finds authors, series and filter values among a library's filter data.

use futures_util::{StreamExt, TryStreamExt, stream, try_join};

use super::candidates::{matching, pick_all};
use super::libraries::catalog;
use crate::abs::api::item_query::FilterGroup;
use crate::abs::api::unless_hidden_or_gone;
use crate::abs::records::{FilterData, MediaKind, Named, User};
use crate::abs::{Client, Id, PARALLEL_REQUESTS};
use crate::error::{Candidate, Code, Error, Result};
use crate::library::facets::{filter_data, indexed_filter_data};
use crate::library::index::{Catalog, Facet, Indexer};
use crate::library::normalize::nearest;
use crate::library::renames::is_credited;
use crate::library::resolve::names::{NameKind, NameMatch, Resolution, resolve};
use crate::library::series::{resolve_series, series_progress};
use crate::library::series_names::is_series_variant;

const MAX_LISTED_VALUES: usize = 40;

/// Returns the ids of the author that `typed` means: one for each library and spelling.
pub async fn author_ids(
    indexer: &Indexer<'_>,
    typed: &str,
    library: Option<&Id>,
) -> Result<Vec<Id>> {
    if let Some(id) = Id::parse_uuid(typed) {
        return Ok(vec![id]);
    }
    let (known, _) = candidates(
        indexer,
        (FilterGroup::Authors, Facet::Authors),
        typed,
        library,
    )
    .await?;
    pick_all(
        NameKind::Person,
        "author",
        typed,
        &known,
        NameMatch::Partial,
    )
}

/// Returns the ids of the series that `typed` means, with those of the same series under a longer or
/// shorter name.
pub async fn series_ids(indexer: &Indexer<'_>, typed: &str) -> Result<Vec<Id>> {
    if let Some(id) = Id::parse_uuid(typed) {
        return Ok(vec![id]);
    }
    let (known, user) =
        candidates(indexer, (FilterGroup::Series, Facet::Series), typed, None).await?;
    let found = resolve(
        NameKind::Series,
        typed,
        &known,
        |one| &one.name,
        NameMatch::Partial,
    );
    // Only the index can tell whether two names are one series, and most series do not need it.
    if let Resolution::Found(fitting) | Resolution::Ambiguous(fitting) = &found
        && known
            .iter()
            .any(|other| is_series_variant(&fitting[0].name, &other.name))
    {
        let catalog = catalog(indexer, None, MediaKind::Books).await?;
        let series = series_progress(catalog.books(), &user.progress_index());
        if let Some(names) = resolve_series(typed, &series) {
            let named = known.iter().filter(|one| names.contains(&&*one.name));
            let ids = Vec::from_iter(named.filter_map(|one| Id::parse(one.id.as_deref()?)));
            if !ids.is_empty() {
                return Ok(ids);
            }
        }
    }
    pick_all(
        NameKind::Series,
        "series",
        typed,
        &known,
        NameMatch::Partial,
    )
}

/// Reads the authors or the series among which to look for `typed`, in `library` or else in every
/// book library. It also returns the user.
async fn candidates(
    indexer: &Indexer<'_>,
    (group, facet): (FilterGroup, Facet),
    typed: &str,
    library: Option<&Id>,
) -> Result<(Vec<Candidate>, User)> {
    let (user, mut libraries) = try_join!(indexer.abs.me(), indexer.abs.libraries())?;
    libraries.retain(|own| library.map_or(!own.is_podcasts(), |id| own.id == *id));
    let values = async |is_indexed: bool| {
        let each = stream::iter(&libraries).map(async |library| {
            let data = if is_indexed {
                indexed_filter_data(indexer, &user, &library.id).await?
            } else {
                filter_data(indexer, &user, &library.id).await?
            };
            let mut values = values_of(data, group);
            for value in &mut values {
                value.detail = Some(format!("in {}", library.name));
            }
            Ok::<_, Error>(values)
        });
        each.buffered(PARALLEL_REQUESTS).try_concat().await
    };
    let mut known: Vec<_> = values(false).await?;
    // Audiobookshelf caches its list, so a name that it lacks may be new.
    if matches!(
        matching(facet.into(), typed, &known, NameMatch::Partial),
        Resolution::Unknown
    ) && !user.is_restricted()
    {
        known = values(true).await?;
    }
    Ok((known, user))
}

/// Returns the name that the books of `catalog` give the author or series with this id.
pub async fn name_of(
    abs: &Client,
    catalog: &Catalog,
    lists: &[FilterData],
    id: &Id,
) -> Result<Option<String>> {
    let authors = lists
        .iter()
        .flat_map(|list| &list.authors)
        .map(|one| (Facet::Authors, one));
    let series = lists
        .iter()
        .flat_map(|list| &list.series)
        .map(|one| (Facet::Series, one));
    let Some((facet, listed)) = authors
        .chain(series)
        .find(|(_, one)| one.id.as_ref() == Some(id))
    else {
        return Ok(None);
    };
    let is_used = |name: &String| is_credited(catalog.books(), facet, name);
    if is_used(&listed.name) {
        return Ok(Some(listed.name.clone()));
    }
    // It has been renamed since Audiobookshelf made the list, or its books are hidden.
    let name = match facet {
        Facet::Authors => abs.author_with_books(id).await.map(|one| one.record.name),
        _ => abs.series(id).await.map(|one| one.record.name),
    };
    Ok(unless_hidden_or_gone(name)?.filter(is_used))
}

/// Returns the column of the index that has the values of `group`.
pub fn facet_of(group: FilterGroup) -> Option<Facet> {
    Some(match group {
        FilterGroup::Authors => Facet::Authors,
        FilterGroup::Narrators => Facet::Narrators,
        FilterGroup::Series => Facet::Series,
        FilterGroup::Genres => Facet::Genres,
        FilterGroup::Tags => Facet::Tags,
        FilterGroup::Languages => Facet::Languages,
        FilterGroup::Publishers => Facet::Publishers,
        _ => return None,
    })
}

/// Returns the library's own values that `given` means.
pub async fn filter_values(
    indexer: &Indexer<'_>,
    library: &Id,
    group: FilterGroup,
    given: &str,
) -> Result<Vec<Candidate>> {
    let kind = facet_of(group).map_or(NameKind::Label, NameKind::from);
    let user = indexer.abs.me().await?;
    let given = match group {
        FilterGroup::PublishedDecades => given.trim_end_matches(['s', 'S']),
        _ => given,
    };
    let data = filter_data(indexer, &user, library).await?;
    let mut values = values_of(data, group);
    // Audiobookshelf caches its list, so a whole name that it lacks may be new.
    if matches!(
        matching(kind, given, &values, NameMatch::Exact),
        Resolution::Unknown
    ) && !user.is_restricted()
    {
        let data = indexed_filter_data(indexer, &user, library).await?;
        values = values_of(data, group);
    }
    let mut matches;
    let error = match matching(kind, given, &values, NameMatch::Partial) {
        Resolution::Found(found) => return Ok(found.into_iter().cloned().collect()),
        Resolution::Unknown => {
            matches = Vec::from_iter(&values);
            if matches.len() > MAX_LISTED_VALUES {
                matches = nearest(given, matches, |value| &value.name, MAX_LISTED_VALUES);
            }
            Error::invalid(format!(
                "{given:?} is not among this library's {} {group}. Use a filter_value from candidates, or from get_library_filter_data.",
                values.len()
            ))
        }
        Resolution::Ambiguous(found) => {
            matches = found;
            let message = format!("{given:?} fits several {group}. Use one of candidates exactly.");
            Error::new(Code::Ambiguous, message)
        }
    };
    Err(error.with_candidates(
        matches
            .into_iter()
            .take(MAX_LISTED_VALUES)
            .cloned()
            .collect(),
    ))
}

fn values_of(data: FilterData, group: FilterGroup) -> Vec<Candidate> {
    let texts = |names: Vec<String>| {
        names
            .into_iter()
            .map(|name| Named {
                name,
                ..Named::default()
            })
            .collect()
    };
    let values: Vec<Named> = match group {
        FilterGroup::Authors => data.authors,
        FilterGroup::Series => data.series,
        FilterGroup::Genres => texts(data.genres.unwrap_or_default()),
        FilterGroup::Tags => texts(data.tags),
        FilterGroup::Narrators => texts(data.narrators),
        FilterGroup::Publishers => texts(data.publishers),
        FilterGroup::Languages => texts(data.languages),
        _ => texts(
            data.published_decades
                .into_iter()
                .filter(|decade| decade.parse::<u16>().is_ok())
                .collect(),
        ),
    };
    let candidate = |value: Named| Candidate {
        id: value.id.as_ref().map(Id::to_string),
        name: value.name,
        detail: None,
    };
    values.into_iter().map(candidate).collect()
}
