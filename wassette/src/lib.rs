//! The adapter for Wassette, which offers each function that a component exports as a tool.
//!
//! The build script generates a function for each tool in the registry. Each one passes its
//! arguments to [`call`], which sends an MCP request to the component that the adapter is composed with.

mod arguments;
mod call;
mod names;
mod registry;
mod results;
#[cfg(target_os = "wasi")]
mod wasi;

pub use self::call::{Server, call};
