//! Tools for the words of a book.

mod open;
mod read;
mod search;

use crate::tools::tool::Tool;

pub(super) fn tools() -> Vec<Tool> {
    vec![read::tool(), search::tool()]
}
