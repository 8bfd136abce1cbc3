//! Records, blobs, caches and leases, built on the store port.

mod blobs;
mod cache;
mod keys;
mod lease;
mod records;
mod retry;
mod values;

pub use self::blobs::Blob;
pub use self::keys::is_random_id;
pub use self::lease::Lease;
pub use self::records::{Record, Stored};
pub use self::retry::retry_on_conflict;
