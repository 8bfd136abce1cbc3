//! Books and podcasts: a list, one item, and its chapters.

mod chapters;
mod collapse;
mod filter;
mod list;
mod selection;
mod single;
mod sort;

use crate::tools::presets::Preset;
use crate::tools::tool::Tool;

pub(super) fn tools() -> Vec<Tool> {
    vec![
        Tool::named(
            "list_library_items",
            "Browse a library",
            "A page of a library's books or podcasts (25 by default), sorted and with at most \
             one filter.",
        )
        .reads(list::list_library_items)
        .with_view()
        .paged(&["results"])
        .in_presets(&[Preset::Essential, Preset::Classic]),
        Tool::named(
            "get_library_item",
            "Get a book or podcast",
            "Everything about one item: description, people, series, length and the user's \
             progress. For a podcast, a page of its episodes, newest first.",
        )
        .reads(single::get_library_item)
        .paged(&["episodes"])
        .in_presets(&[Preset::Essential, Preset::Listener, Preset::Classic]),
        Tool::named(
            "get_item_chapters",
            "List chapters",
            "A book's chapters, numbered from 1, with their titles and start times.",
        )
        .reads(chapters::get_item_chapters)
        .paged(&["chapters"])
        .in_presets(&[Preset::Essential, Preset::Classic]),
    ]
}
