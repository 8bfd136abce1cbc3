//! Compact forms that several tools return.

mod detail;
mod episode;
mod item;
mod people;
mod progress;
mod raw;
mod text;
mod units;

pub(super) use self::detail::{Detail, Detailed, raw_with};
pub(super) use self::episode::EpisodeSummary;
pub(super) use self::item::{ItemSummary, ListedBook, summaries};
pub(super) use self::people::{AuthorSummary, Mention, SeriesSummary};
pub(super) use self::progress::{ChapterList, ChapterMention, ProgressSummary, ProgressView};
pub use self::raw::original_length;
pub(super) use self::raw::{ByteBudget, raw, raw_episodes};
pub(super) use self::text::{created, description};
pub(super) use self::units::{Decimal, Iso, non_empty};
