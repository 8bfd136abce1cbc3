//! Test support: a mock Audiobookshelf, and a harness that drives the built server as a client would.

pub mod epub;
pub mod harness;
pub mod ids;
pub mod json;
pub mod mock;
pub mod pdf;
pub mod recording;
pub mod timed_audio;
