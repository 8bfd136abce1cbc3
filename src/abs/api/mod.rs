//! Audiobookshelf's routes, one family in each file, as typed methods on [`Client`](super::Client).
//!
//! Request bodies and the server's quirks are kept beside the routes that they apply to.

pub mod audio;
pub mod auth;
pub mod authors;
pub mod bookmarks;
pub mod collections;
pub mod covers;
pub mod ereaders;
pub mod files;
pub mod group_members;
pub mod groups;
pub mod item_query;
pub mod items;
pub mod libraries;
pub mod listening;
pub mod me;
pub mod playlists;
pub mod podcasts;
pub mod progress;
pub mod search;
pub mod series;
pub mod server;

use crate::error::{Code, Result};

/// How many requests one call sends at a time. A Worker may hold six connections.
pub const PARALLEL_REQUESTS: usize = 4;
/// How many requests with large replies one call sends at a time.
const PARALLEL_BATCHES: usize = 2;

/// Turns a 403 or a 404 into `None`.
pub fn unless_hidden_or_gone<T>(outcome: Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(error) if matches!(error.code, Code::Forbidden | Code::NotFound) => Ok(None),
        outcome => outcome.map(Some),
    }
}
