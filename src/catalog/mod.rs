//! What a library holds as a whole, and matching names to it. `docs/catalog.md` describes it.

mod chapters;
mod credits;
mod duplicates;
mod facets;
mod index;
mod names;
mod recommend;
mod search;
mod series;
mod titles;

pub use self::chapters::TableOfContents;
pub use self::credits::{Credits, KnownNames, SeriesPlace};
pub use self::duplicates::duplicates;
pub use self::facets::{filter_data, indexed_filter_data, stats};
pub use self::index::{
    Book, Catalog, Effort, Facet, Index, IndexedEpisode, Indexer, Manifest, Table, Writer, distinct,
};
pub use self::names::{fold, has_each, named, nearest, words};
pub use self::recommend::recommend;
pub use self::search::{Query, Rank, Terms};
pub use self::series::{Run, reading_place, runs};
pub use self::titles::{Match, match_titles};
