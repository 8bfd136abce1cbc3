//! Finds the libraries, items, authors and series that a caller names, and checks who may see them.

pub mod candidates;
pub mod episodes;
pub mod facets;
pub mod items;
pub mod libraries;
pub mod visibility;
