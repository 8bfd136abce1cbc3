//! Books and podcasts: a list, one item, and its chapters.

mod chapters;
mod get;
mod list;

use crate::tools::tool::Tool;

pub(super) fn tools() -> Vec<Tool> {
    let files = [list::tools(), get::tools(), chapters::tools()];
    files.into_iter().flatten().collect()
}
