//! Tools for bookmarks, which are named positions in a book.

mod edit;
mod list;
mod view;

use crate::tools::tool::Tool;

pub(super) fn tools() -> Vec<Tool> {
    [list::tools(), edit::tools()]
        .into_iter()
        .flatten()
        .collect()
}
