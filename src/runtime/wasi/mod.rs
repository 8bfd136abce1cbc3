//! The component: three exports, and the ports on WASI 0.2.

mod background;
mod client;
mod command;
mod embedded;
mod export;
mod incoming;
mod setup;
mod state;
mod stdio;
mod supervisor;
mod system;
