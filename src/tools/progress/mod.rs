//! Tools for the user's position in a book or episode.

mod active_player;
mod batch_lookup;
mod delete;
mod get;
mod in_progress;
mod mark_finished;
mod set;

use crate::tools::tool::Tool;

pub fn tools() -> Vec<Tool> {
    vec![
        in_progress::tool(),
        get::tool(),
        set::tool(),
        mark_finished::tool(),
        delete::tool(),
    ]
}
