//! Questions about a whole library, answered from its index.

mod books;
mod duplicates;
mod episodes;
mod hours;
mod owned;
mod recommend;
mod series;

use crate::tools::tool::Tool;

pub(super) fn tools() -> Vec<Tool> {
    let files = [
        books::tools(),
        owned::tools(),
        series::tools(),
        recommend::tools(),
        episodes::tools(),
        duplicates::tools(),
    ];
    files.into_iter().flatten().collect()
}
