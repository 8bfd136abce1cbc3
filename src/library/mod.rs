//! What a library holds as a whole, and matching names to it. `docs/guide/names.md` describes it.

pub mod browse;
mod chapters;
mod credits;
mod ebook;
mod ebook_delivery;
mod edition;
mod export;
mod facets;
mod genres;
mod hidden_series;
mod index;
mod isbn;
mod languages;
pub mod lookup;
mod marks;
mod matcher;
mod normalize;
mod numerals;
mod people;
pub mod query;
mod reading_order;
mod recommend;
mod related_items;
mod renames;
mod resolve;
mod search;
mod sequence;
mod series;
mod series_names;
mod title;
mod works;

pub mod bookmarks;
pub mod group_members;
pub mod progress;
pub mod statistics;

pub use self::chapters::TableOfContents;
pub use self::credits::{KnownNames, SeriesPlace};
pub use self::ebook_delivery::{find_ebook, pick_device};
pub use self::edition::Edition;
pub use self::export::ListedTitle;
pub use self::facets::{filter_data, stats};
pub use self::hidden_series::{books_in_hidden_series, whole_series};
pub use self::index::{
    Book, Cache, Cached, Catalog, Episodes, Facet, Index, IndexBudget, IndexedEpisode, Indexer,
    Keep, Table, Writer, distinct,
};
pub use self::matcher::{Match, match_titles};
pub use self::normalize::{fold, is_unspaced_script, nearest, series_key, words};
pub use self::numerals::value as number_value;
pub use self::people::{is_contributor, person_key};
pub use self::recommend::recommend;
pub use self::related_items::{finished_in_series, is_part_of_a_book, other_copies};
pub use self::renames::indexed_series;
pub use self::resolve::books::{BookMatches, Medium, resolve_books};
pub use self::resolve::names::{NameKind, NameMatch, Resolution, resolve};
pub use self::search::{Query, Terms};
pub use self::series::{GapsHeldByNamesakes, SeriesProgress, series_progress};
pub use self::works::{WorkCopy, duplicates, finished_in_another_copy};
