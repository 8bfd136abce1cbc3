//! The tools, a file or folder for each family. `kit` is what they are made from, and `views` the
//! compact forms that several of them return.

#[cfg(test)]
mod generated;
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
mod presets;
mod progress;
mod questions;
mod search;
mod series;
mod server;
mod sessions;
mod shelves;
mod stats;

pub use self::kit::{
    Access, Caller, Context, Days, MAX_LIMIT, MAX_RESULT_BYTES, Moment, Plan, Position, Proposal,
    ReportProgress, ResolvedTitles, Scope, Scopes, Tool, UNTRUSTED_SOURCE, original_length,
};
pub use self::presets::{DENIED_WITH, PRESETS};

/// Every tool, in the order in which clients list them.
pub fn registry() -> Vec<Tool> {
    let families = [
        libraries::tools,
        facets::tools,
        items::tools,
        covers::tools,
        search::tools,
        questions::tools,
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
