//! Tools for the user's position in a book or episode.

mod active_player;
mod batch_lookup;
mod by_words;
mod delete;
mod get;
mod in_progress;
mod mark_finished;
mod set;
mod undo;
mod undo_token;

use crate::tools::tool::Tool;

pub(super) fn tools() -> Vec<Tool> {
    let files = [
        in_progress::tools(),
        get::tools(),
        set::tools(),
        mark_finished::tools(),
        delete::tools(),
        undo::tools(),
    ];
    files.into_iter().flatten().collect()
}
