//! Whole libraries as small tables, for the questions that no route answers.

mod book;
mod build;
mod cache;
mod catalog;
mod episodes;
mod indexer;
mod item_index;
mod manifest;
mod table;

pub use self::book::{Book, Facet, distinct};
pub use self::cache::{Cache, Cached, Keep};
pub use self::catalog::Catalog;
pub use self::episodes::{Episodes, IndexedEpisode};
pub use self::indexer::{IndexBudget, Indexer};
pub use self::item_index::Index;
pub use self::manifest::Manifest;
pub use self::table::{Table, Writer};

#[cfg(test)]
pub(super) mod tests;
