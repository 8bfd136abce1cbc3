//! Series and their books.

use super::kit::*;
use super::views::{ItemSummary, ProgressSummary, SeriesSummary, description};
use crate::abs::records::{Item, Listing, Series};
use crate::catalog::KnownNames;

const SORTS: &[&str] = &[
    "name",
    "numBooks",
    "totalDuration",
    "addedAt",
    "lastBookAdded",
    "lastBookUpdated",
    "random",
];

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::named(
            "list_series",
            "List series",
            "A page of a library's series (25 by default), with number of books and total length.",
        )
        .reads(list_series)
        .paged(&["results"]),
        Tool::named(
            "get_series",
            "Get a series",
            "One series with its books in order, and the user's progress in each.",
        )
        .reads(get_series)
        .with_view()
        .paged(&["books"]),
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
        .library_id(args.library_id.as_ref(), Holding::Books, Intent::Read)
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

async fn get_series(cx: Rc<Context>, args: GetSeries) -> Result<SeriesView> {
    let id = cx.series_id(&args.series_id).await?;
    let route = Route::series(&id);
    let (series, user) = try_join!(cx.abs.read::<Sourced<Series>>(route), cx.abs.me())?;
    // The series record has no books.
    let route = Route::library(&series.library_id, "/items")
        .query("minified", 1)
        .filter("series", Some(&id))
        .query("sort", "sequence");
    let all = cx
        .abs
        .read::<Listing<Sourced<Item>>>(route)
        .await?
        .into_entries();

    let window = args.paging.window_or_all();
    let books = window.of(&all);
    let names = KnownNames::for_items(&cx.abs, books.iter().map(|book| &book.record)).await?;
    let progress = user.progress_index();
    Ok(SeriesView {
        head: args.detail.show(&series, |series| SeriesHead {
            summary: SeriesSummary::new(series, all.iter().map(|book| &book.record)),
            library_id: series.library_id.clone(),
            description: description(series.description.as_ref()),
            added_at: series.added_at.map(Iso),
        }),
        page: window.info(all.len()),
        books: args.detail.show_all(books, |book| SeriesBook {
            book: ItemSummary::new(book, &names),
            progress: progress
                .get(&book.id)
                .map(|progress| ProgressSummary::new(progress, book.audio_length())),
        }),
    })
}
