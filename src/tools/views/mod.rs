//! Compact forms that several tools return.

mod detail;
mod episode;
mod item;
mod people;
mod progress;
mod raw;
mod text;
mod units;

pub use self::detail::{Detail, Detailed, raw_with};
pub use self::episode::EpisodeSummary;
pub use self::item::{ItemSummary, ListedBook, summaries};
pub use self::people::{AuthorSummary, Mention, SeriesSummary};
pub use self::progress::{ChapterList, ChapterMention, ProgressSummary, ProgressView};
pub use self::raw::{ByteBudget, MAX_RESULT_BYTES, original_length, raw, raw_episodes};
pub use self::text::{created, description};
pub use self::units::{Decimal, Iso, non_empty};
