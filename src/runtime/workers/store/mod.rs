//! The store, as one Durable Object for each partition.

pub mod client;
pub mod local;
pub mod remote;
pub mod sqlite;
