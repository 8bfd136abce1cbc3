//! Finds the libraries, items and people that a call names.

mod index;
mod names;
mod titles;

pub use self::names::{matching, pick};
pub use self::titles::{pick_book, pick_name};
pub use crate::abs::records::MediaKind;
