//! Series and their books.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use futures_util::future::try_join_all;
use futures_util::try_join;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::views::{ItemSummary, ProgressSummary, SeriesSummary, description};
use crate::abs::lenient::Sourced;
use crate::abs::records::{Item, Listing, Series};
use crate::abs::{Id, Route};
use crate::error::{Candidate, Code, Error, Result};
use crate::library::{
    KnownNames, NameKind, NameMatch, Resolution, filter_data, group_by_author, is_series_variant,
    place_in_series, resolve, resolve_series, series_progress, short_key,
};
use crate::tools::args::{PageInfo, Paging, Reference};
use crate::tools::context::Context;
use crate::tools::lookup::MediaKind;
use crate::tools::presets::Preset;
use crate::tools::tool::Tool;
use crate::tools::views::{Detail, Detailed, Iso, non_empty};

const SORTS: &[&str] = &[
    "name",
    "numBooks",
    "totalDuration",
    "addedAt",
    "lastBookAdded",
    "lastBookUpdated",
    "random",
];

pub(super) fn tools() -> Vec<Tool> {
    vec![
        Tool::named(
            "list_series",
            "List series",
            "A page of a library's series (25 by default), with number of books and total \
             length.",
        )
        .reads(list_series)
        .paged(&["results"])
        .in_presets(&[Preset::Classic]),
        Tool::named(
            "get_series",
            "Get a series",
            "One series with its books in order, and the user's progress in each.",
        )
        .reads(get_series)
        .with_view()
        .paged(&["books"])
        .in_presets(&[Preset::Classic]),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct ListSeries {
    library_id: Option<Reference>,
    #[serde(flatten)]
    paging: Paging,
    #[schemars(extend("enum" = SORTS))]
    sort: Option<String>,
    #[serde(default)]
    descending: bool,
    #[serde(default)]
    detail: Detail,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct SeriesList {
    #[serde(flatten)]
    page: PageInfo,
    results: Vec<Detailed<SeriesSummary>>,
}

async fn list_series(cx: Rc<Context>, args: ListSeries) -> Result<SeriesList> {
    let library = cx
        .library_id(
            args.library_id.as_ref(),
            MediaKind::Books,
            NameMatch::Partial,
        )
        .await?;
    let window = args.paging.window(25);
    let route = window.apply(Route::library(&library, "/series"));
    let route = route
        .query("sort", args.sort.as_deref().unwrap_or("name"))
        .query("desc", u8::from(args.descending));
    let (series, total) = cx.abs.read::<Listing<_>>(route).await?.into_page();
    Ok(SeriesList {
        page: window.info(total),
        results: args.detail.show_all(&series, SeriesSummary::of_listed),
    })
}

#[derive(Deserialize, JsonSchema)]
struct GetSeries {
    series_id: Reference,
    #[serde(flatten)]
    paging: Paging,
    #[serde(default)]
    detail: Detail,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct SeriesView {
    #[serde(flatten)]
    head: Detailed<SeriesHead>,
    #[serde(flatten)]
    page: PageInfo,
    books: Vec<Detailed<SeriesBook>>,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct SeriesHead {
    #[serde(flatten)]
    summary: SeriesSummary,
    library_id: Id,
    description: Option<String>,
    added_at: Option<Iso>,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct SeriesBook {
    #[serde(flatten)]
    book: ItemSummary,
    progress: Option<ProgressSummary>,
}

/// One of Audiobookshelf's series records, with its books.
type SeriesRecord = (Sourced<Series>, Vec<Sourced<Item>>);

async fn read_series(cx: &Context, id: &Id) -> Result<SeriesRecord> {
    let series: Sourced<Series> = cx.abs.read(Route::series(id)).await?;
    // The series record has no books.
    let route = Route::library(&series.library_id, "/items")
        .query("minified", 1)
        .filter("series", Some(id))
        .query("sort", "sequence");
    let books: Listing<_> = cx.abs.read(route).await?;
    Ok((series, books.into_entries()))
}

/// The records of one name, unless they are series by different authors.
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

/// The records that `reference` means, with those of the same series under a longer or shorter name.
async fn series_ids(cx: &Context, reference: &Reference) -> Result<Vec<Id>> {
    if let Some(id) = reference.as_id() {
        return Ok(vec![id]);
    }
    let (user, libraries) = try_join!(cx.abs.me(), cx.abs.libraries())?;
    let mut known = Vec::new();
    for library in libraries.iter().filter(|library| !library.is_podcasts()) {
        known.extend(filter_data(&cx.indexer(), &user, &library.id).await?.series);
    }
    let typed = reference.text();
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
        let catalog = cx.catalog(None, MediaKind::Books).await?;
        if let Some(names) = resolve_series(
            typed,
            &series_progress(catalog.books(), &user.progress_index()),
        ) {
            let named = known.iter().filter(|one| names.contains(&&*one.name));
            if let Some(ids) = non_empty(named.filter_map(|one| one.id.clone())) {
                return Ok(ids);
            }
        }
    }
    let ids = match found {
        Resolution::Found(found) => non_empty(found.iter().filter_map(|one| one.id.clone())),
        _ => None,
    };
    match ids {
        Some(ids) => Ok(ids),
        // This words the refusal, with its candidates.
        None => cx.series_ids(reference).await,
    }
}

async fn get_series(cx: Rc<Context>, args: GetSeries) -> Result<SeriesView> {
    let ids = series_ids(&cx, &args.series_id).await?;
    let records = try_join_all(ids.iter().map(|id| read_series(&cx, id)));
    let (records, user) = try_join!(records, cx.abs.me())?;
    let listed = records.iter().flat_map(|(_, books)| books);
    let names = KnownNames::for_items(&cx.abs, listed.map(|book| &book.record)).await?;
    let (records, books): (Vec<_>, Vec<_>) = one_series(args.series_id.text(), records, &names)?
        .into_iter()
        .unzip();
    let series = &records[0];
    let mut seen = HashSet::new();
    let mut all: Vec<_> = records
        .iter()
        .zip(books)
        .flat_map(|(record, books)| books.into_iter().map(move |book| (&record.name, book)))
        .filter(|(_, book)| seen.insert(book.id.clone()))
        .collect();
    all.sort_by_cached_key(|(series, book)| place_in_series(book, series, &names));
    let all = Vec::from_iter(all.into_iter().map(|(_, book)| book));
    let mut libraries = HashMap::new();
    if records
        .iter()
        .any(|other| other.library_id != series.library_id)
    {
        libraries = cx.all_library_names().await?;
    }

    let window = args.paging.window_or_all();
    let books = window.of(&all);
    let progress = user.progress_index();
    Ok(SeriesView {
        head: args.detail.show(series, |series| SeriesHead {
            summary: SeriesSummary::new(series, all.iter().map(|book| &book.record)),
            library_id: series.library_id.clone(),
            description: description(series.description.as_ref()),
            added_at: series.added_at.map(Iso),
        }),
        page: window.info(all.len()),
        books: args.detail.show_all(books, |book| SeriesBook {
            book: ItemSummary::new(book, &names).in_library(&book.library_id, &libraries),
            progress: progress
                .get(&book.id)
                .map(|progress| ProgressSummary::new(progress, book.audio_length())),
        }),
    })
}
