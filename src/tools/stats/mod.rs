//! Tools for listening statistics.

mod listening;
mod view;
mod year;

use crate::tools::tool::Tool;

pub fn tools() -> Vec<Tool> {
    vec![listening::tool(), year::tool()]
}
