//! The types of tool arguments, and the clean-up of what models send.

mod clean;
mod common;
mod dates;
mod offset;
mod paging;
mod position;
mod reference;

#[cfg(test)]
pub(crate) use self::clean::MAX_TEXT_CHARS;
pub(super) use self::clean::{choose, clean};
pub(super) use self::common::{LibraryPage, NoArguments};
pub use self::dates::{Days, Moment};
pub(super) use self::offset::Offset;
pub use self::paging::MAX_LIMIT;
pub(super) use self::paging::{PageInfo, Paging};
pub use self::position::Position;
pub(super) use self::reference::Reference;
