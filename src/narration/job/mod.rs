//! Narration jobs. Every step of a job starts from its stored record, so any worker can take the
//! next step, at any time and after any crash.

pub(super) mod context;
pub(super) mod error;
pub(super) mod record;
mod speech;
mod upload;
pub(super) mod worker;
