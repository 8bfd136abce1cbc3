//! Text search in a library.

use super::kit::*;
use super::views::{AuthorSummary, ItemSummary, Mention, SeriesSummary, summaries};
use crate::abs::records::{Named, SearchHit, SearchResults};
use crate::catalog;

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::named("search_library", "Search a library", "Finds books, podcasts, episodes, series, authors, narrators, tags and genres by part of their name; 12 of each by default. An author's name finds the author: get_author has the books.")
            .reads(search_library)
            .paged(&["book", "podcast", "episodes", "series", "authors", "narrators", "tags", "genres"]),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct Search {
    library_id: Option<Reference>,
    q: String,
    #[serde(flatten)]
    paging: Paging,
    #[serde(default)]
    detail: Detail,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Hits {
    #[serde(flatten)]
    page: PageInfo,
    book: Option<Vec<Detailed<ItemSummary>>>,
    podcast: Option<Vec<Detailed<ItemSummary>>>,
    episodes: Option<Vec<Detailed<ItemSummary>>>,
    series: Option<Vec<Detailed<SeriesSummary>>>,
    authors: Option<Vec<Detailed<AuthorSummary>>>,
    narrators: Option<Vec<Mention>>,
    tags: Option<Vec<Mention>>,
    genres: Option<Vec<Mention>>,
}

async fn search_library(cx: Rc<Context>, args: Search) -> Result<Hits> {
    let library = cx
        .library_id(args.library_id.as_ref(), Holding::Anything, Intent::Read)
        .await?;
    let (window, detail) = (args.paging.window(12), args.detail);
    // The route has no pages and no total: one hit more than needed shows whether there are more.
    let route = Route::library(&library, "/search")
        .query("q", &args.q)
        .query("limit", window.end() + 1);
    let (mut found, user) = try_join!(cx.abs.read::<SearchResults>(route), cx.abs.me())?;
    if user.is_restricted() {
        let visible = catalog::filter_data(&cx.abs, &user, &library).await?;
        let keep = |hits: &mut Vec<Named>, names: &[String]| {
            hits.retain(|hit| names.contains(&hit.name));
            hits.iter_mut().for_each(|hit| hit.count = None);
        };
        keep(&mut found.narrators, &visible.narrators);
        keep(&mut found.tags, &visible.tags);
        keep(&mut found.genres, &visible.genres.unwrap_or_default());
        found
            .authors
            .retain(|hit| visible.authors.iter().any(|author| author.name == hit.name));
    }

    let items =
        |hits: Vec<SearchHit>| Vec::from_iter(hits.into_iter().filter_map(|hit| hit.library_item));
    let is_podcasts = found.podcast.is_some();
    let titles = items(found.book.or(found.podcast).unwrap_or_default());
    let episodes = items(found.episodes);
    let longest = [
        titles.len(),
        episodes.len(),
        found.series.len(),
        found.authors.len(),
        found.narrators.len(),
        found.tags.len(),
        found.genres.len(),
    ]
    .into_iter()
    .fold(0, usize::max);
    let titles = Some(summaries(&cx, window.of(&titles), detail).await?);
    let (book, podcast) = if is_podcasts {
        (None, titles)
    } else {
        (titles, None)
    };
    let series = window.of(&found.series).iter().filter_map(|hit| {
        Some(detail.show(hit.series.as_ref()?, |series| {
            SeriesSummary::new(series, hit.books.iter())
        }))
    });
    Ok(Hits {
        page: window.info_without_total(longest),
        book,
        podcast,
        episodes: non_empty(summaries(&cx, window.of(&episodes), detail).await?),
        series: non_empty(series),
        authors: non_empty(detail.show_all(window.of(&found.authors), AuthorSummary::new)),
        narrators: Mention::list(window.of(&found.narrators)),
        tags: Mention::list(window.of(&found.tags)),
        genres: Mention::list(window.of(&found.genres)),
    })
}
