//! Audiobookshelf's routes, one family in each file, as typed methods on [`Client`](super::Client).
//!
//! Request bodies and the server's quirks are kept beside the routes that they apply to.

pub mod auth;
pub mod authors;
pub mod bookmarks;
pub mod collections;
pub mod files;
pub mod items;
pub mod libraries;
pub mod listening;
pub mod me;
pub mod playlists;
pub mod podcasts;
pub mod progress;
pub mod search;
pub mod series;
