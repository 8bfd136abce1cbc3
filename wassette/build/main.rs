//! Generates the adapter's functions and their descriptions from the registry.

mod descriptions;
mod exports;
#[path = "../src/names.rs"]
mod names;
#[path = "../src/registry.rs"]
mod registry;

use std::path::PathBuf;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    // The registry is compiled into this script, so Cargo runs it again whenever that changes.
    println!("cargo::rerun-if-changed=build");
    let directory = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets it"));
    let tools = registry::tools();
    fs::write(directory.join("exports.rs"), exports::source(&tools))?;
    fs::write(
        directory.join("package-docs"),
        descriptions::package_docs(&tools),
    )
}
