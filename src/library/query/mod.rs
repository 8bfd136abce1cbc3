//! Filters and sorts the books, episodes and series of a catalog.

mod books;
mod details;
mod episodes;
mod filter;
mod genre_groups;
mod groups;
mod names;
mod order;
mod owned;
mod series;

pub use self::books::{BookQuery, BookSort};
pub use self::details::{BookDetail, BookFormat};
pub use self::episodes::{EpisodeQuery, EpisodeSort, publication_day};
pub use self::filter::{Bounds, ListeningStatus};
pub use self::groups::{BookGroup, GroupBy};
pub use self::names::NameFilters;
pub use self::owned::{MAX_MATCHES, MAX_TITLE_CHARS, MAX_TITLES, find_owned, read_list};
pub use self::series::{retain_named_series, sort_by_last_heard};
