//! Test support: a mock Audiobookshelf, and a harness that drives the built server as a client would.

pub mod harness;
pub mod ids;
pub mod json;
pub mod mock;
pub mod recording;
