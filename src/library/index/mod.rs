//! Whole libraries as small tables, for the questions that no route answers.

mod book;
mod build;
mod cache;
mod catalog;
mod episode;
mod episode_batch;
mod episodes;
mod indexer;
mod item_index;
mod lock;
mod manifest;
mod pages;
mod table;
mod upkeep;

pub use self::book::{Book, Facet, distinct};
pub use self::cache::{Cache, Cached, Keep};
pub use self::catalog::Catalog;
pub use self::episode::IndexedEpisode;
pub use self::episodes::Episodes;
pub use self::indexer::{IndexBudget, Indexer};
pub use self::item_index::Index;
pub(super) use self::lock::Lock;
pub use self::table::{Table, Writer};

#[cfg(test)]
pub(super) mod tests;
