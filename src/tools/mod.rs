//! The tools, a file or folder for each family. `kit` is what they are made from, and `views` the
//! compact forms that several of them return.

mod kit;
mod views;

mod authors;
mod bookmarks;
mod covers;
mod facets;
mod groups;
mod items;
mod libraries;
mod narration;
mod podcasts;
mod progress;
mod search;
mod series;
mod server;
mod sessions;
mod shelves;
mod stats;

pub use self::kit::{
    Access, Caller, Context, MAX_LIMIT, Plan, Proposal, ReportProgress, Scope, Scopes, Tool,
    UNTRUSTED_SOURCE,
};

/// Every tool, in the order in which clients list them.
pub fn registry() -> Vec<Tool> {
    let families = [
        libraries::tools,
        facets::tools,
        items::tools,
        covers::tools,
        search::tools,
        shelves::tools,
        series::tools,
        authors::tools,
        podcasts::tools,
        progress::tools,
        stats::tools,
        sessions::tools,
        bookmarks::tools,
        groups::tools,
        server::tools,
        narration::tools,
    ];
    families.into_iter().flat_map(|tools| tools()).collect()
}

/// Named sets of tools, for the allow and deny lists.
pub const PRESETS: &[(&str, &[&str])] = &[(
    "essential",
    &[
        "list_libraries",
        "search_library",
        "list_library_items",
        "get_library_item",
        "get_item_chapters",
        "list_items_in_progress",
        "get_media_progress",
        "set_media_progress",
    ],
)];
