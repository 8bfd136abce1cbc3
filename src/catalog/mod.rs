//! What a library holds as a whole, and matching names to it.

mod credits;
mod facets;
mod names;

pub use self::credits::{Credits, KnownNames, SeriesPlace};
pub use self::facets::{filter_data, stats};
pub use self::names::{fold, nearest};
