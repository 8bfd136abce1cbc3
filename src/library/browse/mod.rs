//! Lists and searches that combine Audiobookshelf's replies with each other or with the index.

pub mod authors;
mod collapse;
pub mod episodes;
pub mod filter;
pub mod items;
pub mod search;
mod selection;
pub mod series;
