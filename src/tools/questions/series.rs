use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::abs::Id;
use crate::abs::records::MediaKind;
use crate::error::Result;
use crate::library::query::{retain_named_series, sort_by_last_heard};
use crate::library::{
    Edition, GapsHeldByNamesakes, SeriesProgress, WorkCopy, indexed_series, series_key,
    series_progress,
};
use crate::tools::args::{PageInfo, Paging, Reference};
use crate::tools::context::Context;
use crate::tools::presets::Preset;
use crate::tools::tool::Tool;
use crate::tools::views::{Decimal, Iso, ProgressSummary, non_empty};

const MAX_LISTED_MISSING: usize = 50;
const MAX_LISTED_SKIPPED: usize = 5;
const GOES_BACK: &str = "next is an earlier book: a later one is already begun or finished.";

pub(super) fn tools() -> Vec<Tool> {
    vec![
        Tool::named(
            "get_series_progress",
            "Progress in series",
            "Each series' finished count, next book and missing numbers; begun ones first, 25 \
             by default.",
        )
        .reads(get_series_progress)
        .paged(&["series"])
        .in_presets(&[Preset::Listener]),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct GetSeriesProgress {
    library_id: Option<Reference>,
    series: Option<Reference>,
    #[serde(default)]
    only_started: bool,
    #[serde(default)]
    only_with_gaps: bool,
    #[serde(flatten)]
    paging: Paging,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct SeriesList {
    #[serde(flatten)]
    page: PageInfo,
    indexed_at: Option<Iso>,
    series: Vec<SeriesView>,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct SeriesView {
    name: String,
    /// Other names that were taken for this series.
    also_named: Option<Vec<String>>,
    /// Given when several libraries were read, and one has the whole series.
    library_id: Option<Id>,
    /// Both count works: the editions and parts of one book count once.
    finished: usize,
    total: usize,
    /// The first unfinished book.
    next: Option<NextBook>,
    /// Where to go on, when the listener is already past `next`.
    next_from_furthest: Option<NextBook>,
    /// Half-heard editions of books that are finished in another.
    also_begun: Option<Vec<NextBook>>,
    note: Option<String>,
    /// Titles of the first unheard prequels and side stories that `next` passes over.
    skipped: Option<Vec<String>>,
    missing: Option<Vec<u32>>,
    /// Given when `missing` is cut short.
    num_missing: Option<usize>,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct NextBook {
    id: Id,
    title: String,
    sequence: Option<String>,
    edition: Option<Edition>,
    library: Option<String>,
    duration_seconds: Option<Decimal>,
    progress: Option<ProgressSummary>,
    files_missing: Option<bool>,
}

async fn get_series_progress(cx: Rc<Context>, args: GetSeriesProgress) -> Result<SeriesList> {
    let mut catalog = cx
        .catalog(args.library_id.as_ref(), MediaKind::Books)
        .await?;
    let named = match args.series.as_ref().and_then(Reference::as_id) {
        Some(id) => Some(indexed_series(&cx.indexer(), &mut catalog, &id).await?),
        None => None,
    };
    let mut all_series = series_progress(catalog.books(), &catalog.user.progress_index());
    let namesakes = GapsHeldByNamesakes::new(&all_series);
    if let Some(named) = &named {
        all_series.retain(|series| series.sources.contains(&(&named.name, &named.library_id)));
    } else if let Some(typed) = &args.series {
        retain_named_series(&mut all_series, typed.text())?;
    }
    all_series.retain(|series| {
        (!args.only_started || series.is_begun())
            && (!args.only_with_gaps || !series.gaps().is_empty())
    });
    sort_by_last_heard(&mut all_series);
    let requested = args.paging.page(25);
    let next_books = requested
        .of(&all_series)
        .iter()
        .flat_map(|series| {
            series
                .skipped()
                .take(MAX_LISTED_SKIPPED)
                .chain(series.also_begun().take(MAX_LISTED_SKIPPED))
                .chain(series.next())
                .chain(series.next_from_furthest().flatten())
        })
        .map(|copy| copy.book);
    catalog.check_visible(&cx.abs, next_books).await?;
    let libraries = cx.library_names(&catalog).await?;
    let show = |series| series_view(series, namesakes.get(series), &libraries);
    Ok(SeriesList {
        page: requested.info(all_series.len()),
        indexed_at: catalog.indexed_at().map(Iso),
        series: requested.of(&all_series).iter().map(show).collect(),
    })
}

fn series_view(
    series: &SeriesProgress,
    held_by_namesakes: Option<&BTreeSet<u32>>,
    libraries: &HashMap<Id, String>,
) -> SeriesView {
    let next_book = |next: &WorkCopy| NextBook {
        id: next.book.owned_id(),
        files_missing: next.book.is_broken().then_some(true),
        title: next.book.title().to_owned(),
        sequence: next.sequence.map(String::from),
        edition: next.edition.if_unusual(),
        library: libraries.get(next.book.library).cloned(),
        duration_seconds: next.book.duration().map(Decimal::seconds),
        progress: next
            .progress
            .map(|progress| ProgressSummary::new(progress, next.book.duration())),
    };
    let from_furthest = series.next_from_furthest();
    let mut notes = Vec::new();
    if from_furthest.is_some() {
        notes.push(GOES_BACK.to_owned());
    }
    if let Some(numbers) = held_by_namesakes {
        let numbers = Vec::from_iter(numbers.iter().take(MAX_LISTED_MISSING));
        notes.push(format!(
            "A series of the same name by other authors has numbers {numbers:?}. If this one \
             continues it, those books are owned and not missing."
        ));
    }
    let missing = series.gaps().into_iter().flatten();
    let library = series.sources[0].1;
    let is_in_one_library = series.sources.iter().all(|(_, own)| *own == library);
    let other_names = BTreeSet::from_iter(
        series
            .names()
            .filter(|name| series_key(name) != series_key(series.name)),
    );
    SeriesView {
        name: series.name.to_owned(),
        also_named: non_empty(other_names.into_iter().map(String::from)),
        library_id: (is_in_one_library && !libraries.is_empty()).then(|| library.clone()),
        finished: series.num_finished(),
        total: series.volumes.len(),
        next: series.next().map(next_book),
        next_from_furthest: from_furthest.flatten().map(next_book),
        also_begun: non_empty(series.also_begun().take(MAX_LISTED_SKIPPED).map(next_book)),
        note: (!notes.is_empty()).then(|| notes.join(" ")),
        skipped: non_empty(
            series
                .skipped()
                .take(MAX_LISTED_SKIPPED)
                .map(|copy| copy.book.title().to_owned()),
        ),
        num_missing: Some(missing.clone().count()).filter(|count| *count > MAX_LISTED_MISSING),
        missing: non_empty(missing.take(MAX_LISTED_MISSING)),
    }
}
