//! The user's progress in books and episodes.

pub(crate) mod bulk;
pub mod in_progress;
pub(crate) mod last_heard;
pub mod media;
pub(crate) mod moves;
pub(crate) mod pace;
pub(crate) mod rule;
pub(crate) mod undo;
