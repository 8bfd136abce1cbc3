//! Compact forms that several tools return.

mod episode;
mod item;
mod people;
mod progress;

pub use self::episode::EpisodeSummary;
pub use self::item::{ItemSummary, ListedBook, summaries};
pub use self::people::{AuthorSummary, Mention, SeriesSummary};
pub use self::progress::{ChapterList, ChapterMention, ProgressSummary, ProgressView};

/// A description without its markup, if anything is left.
pub fn description(html: Option<&String>) -> Option<String> {
    html.map(|html| crate::text::plain_text(html))
        .filter(|text| !text.is_empty())
}
