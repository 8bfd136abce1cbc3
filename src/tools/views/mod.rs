//! Compact forms that several tools return.

mod detail;
mod episode;
mod item;
mod people;
mod progress;
mod raw;
mod units;

pub use self::detail::{Detail, Detailed, raw_with};
pub use self::episode::EpisodeSummary;
pub use self::item::{ItemSummary, ListedBook, summaries};
pub use self::people::{AuthorSummary, Mention, SeriesSummary};
pub use self::progress::{ChapterList, ChapterMention, ProgressSummary, ProgressView};
pub use self::raw::{ByteBudget, MAX_RESULT_BYTES, original_length, raw, raw_episodes};
pub use self::units::{Decimal, Iso, non_empty};

/// A description without its markup or any key in a link, if anything is left.
pub fn description(html: Option<&String>) -> Option<String> {
    html.map(|html| crate::abs::redact_links(&crate::strings::plain_text(html)).into_owned())
        .filter(|text| !text.is_empty())
}

/// " It was created on 2026-03-01.", for a confirmation.
pub fn created(cx: &super::Context, moment: Option<jiff::Timestamp>) -> String {
    let day = moment.map(|moment| cx.time_zone().to_datetime(moment).date());
    day.map(|day| format!(" It was created on {day}."))
        .unwrap_or_default()
}
