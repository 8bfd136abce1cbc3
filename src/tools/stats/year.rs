use std::rc::Rc;

use futures_util::try_join;
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::period::TimeWith;
use super::tally::by_person;
use crate::abs::records::{Named, YearStats};
use crate::abs::{Id, Route};
use crate::error::Result;
use crate::library::{Facet, fold, person_key};
use crate::tools::context::Context;
use crate::tools::lookup::MediaKind;
use crate::tools::views::{Decimal, Iso, non_empty};

#[derive(Deserialize, JsonSchema)]
pub struct GetYear {
    #[schemars(range(min = 2000, max = 9999))]
    year: i16,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Year {
    year: i16,
    total_listening_sessions: Option<u64>,
    total_listening_time: Decimal,
    total_book_listening_time: Decimal,
    total_podcast_listening_time: Decimal,
    num_books_finished: u64,
    num_books_listened: u64,
    top_authors: Option<Vec<TimeWith>>,
    top_genres: Option<Vec<TimeWith>>,
    most_listened_narrator: Option<TimeWith>,
    most_listened_month: Option<TimeWith>,
    longest_audiobook_finished: Option<FinishedBook>,
    books_with_covers: Option<Vec<Id>>,
    finished_books_with_covers: Option<Vec<Id>>,
}

/// Without an id: the one that Audiobookshelf gives here is not a library item's.
#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct FinishedBook {
    title: Option<String>,
    duration_seconds: Option<Decimal>,
    finished_at: Option<Iso>,
}

pub async fn get_year_stats(cx: Rc<Context>, GetYear { year }: GetYear) -> Result<Year> {
    let review = cx
        .abs
        .read::<YearStats>(Route::get(format!("/api/me/stats/year/{year}")));
    let (mut stats, user) = try_join!(review, cx.abs.me())?;
    if !user.sees_everything() && (stats.num_books_listened > 0 || stats.num_books_finished > 0) {
        keep_visible(&cx, &mut stats).await?;
    }
    let authors = stats.top_authors.iter();
    let authors = by_person(authors.map(|author| (&author.name, author.time.unwrap_or(0.0))));
    let time_with = |named: &Named| TimeWith::new(&named.name, named.time.unwrap_or(0.0));
    Ok(Year {
        year,
        total_listening_sessions: stats.total_listening_sessions,
        total_listening_time: Decimal::seconds(stats.total_listening_time),
        total_book_listening_time: Decimal::seconds(stats.total_book_listening_time),
        total_podcast_listening_time: Decimal::seconds(stats.total_podcast_listening_time),
        num_books_finished: stats.num_books_finished,
        num_books_listened: stats.num_books_listened,
        top_authors: non_empty(
            authors
                .into_iter()
                .map(|(name, time)| TimeWith::new(name, time)),
        ),
        top_genres: non_empty(stats.top_genres.iter().map(time_with)),
        most_listened_narrator: stats.most_listened_narrator.as_ref().map(time_with),
        most_listened_month: stats.most_listened_month.and_then(|busiest| {
            let first_day =
                Date::new(year, i8::try_from(busiest.month).ok()?.checked_add(1)?, 1).ok()?;
            Some(TimeWith::new(
                &first_day.strftime("%B").to_string(),
                busiest.time,
            ))
        }),
        longest_audiobook_finished: stats.longest_audiobook_finished.map(|book| FinishedBook {
            title: book.title,
            duration_seconds: book.duration.map(Decimal::seconds),
            finished_at: book.finished_at.map(Iso),
        }),
        books_with_covers: non_empty(stats.books_with_covers),
        finished_books_with_covers: non_empty(stats.finished_books_with_covers),
    })
}

/// The review does not say which books its names come from, so a name stays only if a book that the
/// user may see has it.
async fn keep_visible(cx: &Context, stats: &mut YearStats) -> Result<()> {
    let catalog = cx.catalog(None, MediaKind::Books).await?;
    let is_known = |facet: Facet, key: fn(&str) -> String, named: &Named| {
        let wanted = key(&named.name);
        let mut names = catalog.books().flat_map(|book| book.names(facet));
        names.any(|name| key(name) == wanted)
    };
    stats
        .top_authors
        .retain(|author| is_known(Facet::Authors, person_key, author));
    stats
        .top_genres
        .retain(|genre| is_known(Facet::Genres, fold, genre));
    stats
        .most_listened_narrator
        .take_if(|narrator| !is_known(Facet::Narrators, person_key, narrator));
    stats.longest_audiobook_finished.take_if(|longest| {
        !catalog
            .books()
            .any(|book| Some(book.title()) == longest.title.as_deref())
    });
    for ids in [
        &mut stats.books_with_covers,
        &mut stats.finished_books_with_covers,
    ] {
        ids.retain(|id| catalog.books().any(|book| book.id() == &**id));
    }
    Ok(())
}
