//! The store, as one Durable Object for each partition.

pub(super) mod client;
pub(super) mod local;
pub(super) mod read_request;
#[expect(
    unreachable_pub,
    reason = "the store contract includes this file and uses it from another crate"
)]
pub(super) mod remote;
pub(super) mod sqlite;
