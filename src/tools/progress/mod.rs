//! Where the user is in a book or episode.

mod change;
mod delete;
mod finish;
mod in_progress;
mod playable;
mod player;
mod record;
mod target;

use crate::tools::tool::{Access, Tool};

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::named("list_items_in_progress", "What is in progress", "What the user is listening to, latest first, 25 by default: position, percentage, current chapter and time left.")
            .reads(in_progress::list_items_in_progress).with_view().paged(&["libraryItems"]),
        Tool::named("get_media_progress", "Get progress", "The user's position, chapter, percentage and finished state in one book or episode.")
            .reads(record::get_media_progress),
        Tool::named("set_media_progress", "Set progress", "Moves the position (by current_time, progress or chapter), finishes or reopens, or hides from Continue Listening. Moving in a finished book needs is_finished. Reopening without a position starts over. Returns the new and the previous state.")
            .writes(Access::Overwrite, record::set_media_progress),
        Tool::named("mark_finished", "Mark as finished", "Marks up to 100 books or episodes finished, and reports each one's outcome and previous state. What is already finished keeps its date.")
            .writes(Access::Overwrite, finish::mark_finished),
        Tool::named("delete_media_progress", "Delete progress", "Erases a progress record, so that the item counts as never started. Asks the user first.")
            .guards(delete::delete_media_progress),
    ]
}
