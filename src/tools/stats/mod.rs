//! Tools for listening statistics.

mod listening;
mod view;
mod year;

use crate::tools::tool::Tool;

pub(super) fn tools() -> Vec<Tool> {
    let files = [listening::tools(), year::tools()];
    files.into_iter().flatten().collect()
}
