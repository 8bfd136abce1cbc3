//! Narration jobs. Every step of a job starts from its stored record, so any worker can take the
//! next step, at any time and after any crash.

pub(super) mod context;
pub(super) mod error;
mod finish;
pub(super) mod parts;
mod provider_speed;
pub(super) mod record;
mod speech;
mod spoken;
mod upload;
pub(super) mod worker;
