//! The tools, with a file or folder for each family.

mod args;
mod context;
#[cfg(test)]
mod generated;
mod lookup;
mod schemas;
mod tool;
mod views;

mod authors;
mod bookmarks;
mod covers;
mod ebooks;
mod facets;
mod groups;
mod items;
mod libraries;
mod narration;
mod podcasts;
mod presets;
mod progress;
mod questions;
mod reading;
mod search;
mod series;
mod server;
mod sessions;
mod shelves;
mod stats;

pub use self::args::{Days, MAX_LIMIT, Moment, Position};
pub use self::context::{Context, ReportProgress, ResolvedTitles};
pub use self::presets::Preset;
pub use self::tool::{Access, Proposal, Tool, UNTRUSTED_SOURCE};
pub use self::views::original_length;

/// Every tool, in the order in which clients list them.
pub fn registry() -> Vec<Tool> {
    let families = [
        libraries::tools,
        facets::tools,
        items::tools,
        covers::tools,
        ebooks::tools,
        search::tools,
        questions::tools,
        shelves::tools,
        series::tools,
        authors::tools,
        podcasts::tools,
        progress::tools,
        reading::tools,
        stats::tools,
        sessions::tools,
        bookmarks::tools,
        groups::tools,
        server::tools,
        narration::tools,
    ];
    families.into_iter().flat_map(|tools| tools()).collect()
}
