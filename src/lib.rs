//! An MCP server for Audiobookshelf. `docs/development/architecture.md` is the map.
//!
//! A module imports only from those declared below it.

pub mod runtime;

pub mod web;

pub mod oauth;

pub mod mcp;

pub mod tools;

pub mod reading;

pub mod narration;

pub mod transcription;

pub mod library;

pub mod text;

pub mod abs;

pub mod auth;

pub mod storage;

pub mod outbound;

pub mod config;

pub mod error;

mod future;

pub mod json;

pub mod mp3;

pub mod strings;

pub mod time;

pub mod ports;

// The store contract and the fuzz targets are crates of their own, so this is not `cfg(test)`.
#[doc(hidden)]
pub mod testing;
