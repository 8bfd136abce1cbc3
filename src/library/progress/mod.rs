//! The user's progress in books and episodes.

pub mod in_progress;
pub mod media;
