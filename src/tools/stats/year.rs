//! The review of one year of listening.

use std::rc::Rc;

use futures_util::try_join;
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::view::NamedTime;
use crate::abs::Id;
use crate::abs::records::MediaKind;
use crate::abs::records::Named;
use crate::error::Result;
use crate::library::statistics::totals::seconds_by_person;
use crate::library::statistics::year::retain_visible;
use crate::tools::context::Context;
use crate::tools::presets::Preset;
use crate::tools::tool::Tool;
use crate::tools::views::{Decimal, Iso, non_empty};

pub(super) fn tools() -> Vec<Tool> {
    vec![
        Tool::named(
            "get_year_stats",
            "Year in review",
            "Audiobookshelf's review of one year, with books finished and the top month. For \
             time listened, prefer get_listening_stats.",
        )
        .reads(get_year_stats)
        .in_presets(&[Preset::Classic]),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct GetYearStats {
    #[schemars(range(min = 2000, max = 9999))]
    year: i16,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct YearReview {
    year: i16,
    total_listening_sessions: Option<u64>,
    total_listening_time: Decimal,
    total_book_listening_time: Decimal,
    total_podcast_listening_time: Decimal,
    num_books_finished: u64,
    num_books_listened: u64,
    top_authors: Option<Vec<NamedTime>>,
    top_genres: Option<Vec<NamedTime>>,
    most_listened_narrator: Option<NamedTime>,
    most_listened_month: Option<NamedTime>,
    longest_audiobook_finished: Option<FinishedBook>,
    books_with_covers: Option<Vec<Id>>,
    finished_books_with_covers: Option<Vec<Id>>,
}

/// A finished book. Its id is left out, because the one in the review is not a library item's.
#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct FinishedBook {
    title: Option<String>,
    duration_seconds: Option<Decimal>,
    finished_at: Option<Iso>,
}

async fn get_year_stats(
    cx: Rc<Context>,
    GetYearStats { year }: GetYearStats,
) -> Result<YearReview> {
    let (mut stats, user) = try_join!(cx.abs.year_stats(year), cx.abs.me())?;
    if !user.sees_everything() && (stats.num_books_listened > 0 || stats.num_books_finished > 0) {
        retain_visible(&mut stats, &cx.catalog(None, MediaKind::Books).await?);
    }
    let authors = stats.top_authors.iter();
    let authors =
        seconds_by_person(authors.map(|author| (&author.name, author.time.unwrap_or(0.0))));
    let named_time = |named: &Named| NamedTime::new(&named.name, named.time.unwrap_or(0.0));
    Ok(YearReview {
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
                .map(|(name, time)| NamedTime::new(name, time)),
        ),
        top_genres: non_empty(stats.top_genres.iter().map(named_time)),
        most_listened_narrator: stats.most_listened_narrator.as_ref().map(named_time),
        most_listened_month: stats.most_listened_month.and_then(|busiest| {
            let first_day =
                Date::new(year, i8::try_from(busiest.month).ok()?.checked_add(1)?, 1).ok()?;
            Some(NamedTime::new(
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
