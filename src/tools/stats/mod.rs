//! How much the user has listened.

mod days;
mod period;
mod tally;
mod year;

use crate::tools::tool::Tool;

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::named("get_listening_stats", "Listening statistics", "Time listened, by day and weekday, with top books, authors, narrators and streaks: for all time, or between two dates.")
            .reads(period::get_listening_stats).with_view(),
        Tool::named("get_year_stats", "Year in review", "Audiobookshelf's review of one year: books finished, time listened in seconds, top authors, genres, narrator and month.")
            .reads(year::get_year_stats),
    ]
}
