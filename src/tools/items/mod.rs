//! Books and podcasts: a list, one item, and its chapters.

mod chapters;
mod get;
mod list;

use crate::tools::tool::Tool;

pub(super) fn tools() -> Vec<Tool> {
    vec![list::tool(), get::tool(), chapters::tool()]
}
