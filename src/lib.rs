//! An MCP server for Audiobookshelf. `docs/architecture.md` is the map.
//!
//! A module imports only from those declared below it.

pub mod runtime;

pub mod web;

pub mod oauth;

pub mod mcp;

pub mod tools;

pub mod narration;

pub mod catalog;

pub mod abs;

pub mod outbound;

pub mod config;

pub mod error;

pub mod json;

pub mod text;

pub mod ports;
