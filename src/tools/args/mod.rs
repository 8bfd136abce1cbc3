//! The types of tool arguments, and the clean-up of what models send.

mod clean;
mod common;
mod dates;
mod paging;
mod position;
mod reference;

#[cfg(test)]
pub use self::clean::MAX_TEXT_CHARS;
pub use self::clean::{choose, clean};
pub use self::common::{LibraryPage, NoArguments};
pub use self::dates::{Days, Moment};
pub use self::paging::{MAX_LIMIT, PageInfo, Paging, Window};
pub use self::position::Position;
pub use self::reference::Reference;
