//! Tools for collections and playlists. Both are named, ordered lists, here called groups.
//!
//! `collections` and `playlists` declare the tools. The other files serve both kinds.

mod add;
mod args;
mod collections;
mod create;
mod delete;
mod editable;
mod playlists;
mod read;
mod remove;
mod results;
mod update;
mod views;

use crate::tools::tool::Tool;

pub(super) fn tools() -> Vec<Tool> {
    let families = [collections::tools(), playlists::tools()];
    families.into_iter().flatten().collect()
}
