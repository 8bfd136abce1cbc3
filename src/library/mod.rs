//! What a library holds as a whole, and matching names to it. `docs/catalog.md` describes it.

mod chapters;
mod credits;
mod edition;
mod export;
mod facets;
mod genres;
mod index;
mod isbn;
mod languages;
mod marks;
mod names;
mod numerals;
mod people;
mod recommend;
mod resolve;
mod search;
mod sequence;
mod series;
mod series_names;
mod title;
mod titles;
mod works;

pub use self::chapters::TableOfContents;
pub use self::credits::{Credits, KnownNames, SeriesPlace};
pub use self::edition::Edition;
pub use self::export::{ListedTitle, read_export};
pub use self::facets::{filter_data, indexed_filter_data, stats};
pub use self::genres::{Form, genres_left_out};
pub use self::index::{
    Book, Catalog, Episodes, Facet, Index, IndexBudget, IndexedEpisode, Indexer, Manifest, Table,
    Writer, distinct,
};
pub use self::names::{fold, has_each, is_alike, nearest, series_key, words};
pub use self::people::{is_contributor, person_key, short_key};
pub use self::recommend::recommend;
pub use self::resolve::{
    BookMatches, Medium, NameKind, NameMatch, Resolution, describe, resolve, resolve_books,
};
pub use self::search::{Query, Rank, Terms};
pub use self::sequence::{place_in_series, reading_place};
pub use self::series::{Run, group_by_author, resolve_series, runs};
pub use self::series_names::is_series_variant;
pub use self::title::Title;
pub use self::titles::{Match, match_titles};
pub use self::works::{duplicates, is_one_work};
