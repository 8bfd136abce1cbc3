//! The only code that knows where it runs.

pub mod check;
pub mod directory_store;
pub mod job_queue;

// By operating system, since cargo-component builds through wasm32-wasip1.
#[cfg(target_os = "wasi")]
mod wasi;

#[cfg(all(target_arch = "wasm32", target_os = "unknown"))]
mod workers;
