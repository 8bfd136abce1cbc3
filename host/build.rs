//! Compiles the component to machine code, so that the program starts without compiling anything.

use std::env;
use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

const COMPONENT_TARGET: &str = "wasm32-wasip2";

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> ExitCode {
    match precompile() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            println!("cargo::error={error}");
            ExitCode::FAILURE
        }
    }
}

fn precompile() -> Result<()> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    println!("cargo::rerun-if-env-changed=EMBEDDED_COMPONENT");
    let path = match env::var_os("EMBEDDED_COMPONENT") {
        Some(path) => {
            println!("cargo::rerun-if-changed={}", path.display());
            PathBuf::from(path)
        }
        None => build_component(&out)?,
    };
    let wasm = fs::read(&path)
        .map_err(|error| format!("{}: {error}. Run scripts/build.", path.display()))?;
    let code = audiobookshelf_mcp_host::precompile(&wasm, &env::var("TARGET")?)?;
    Ok(fs::write(out.join("component.cwasm"), code)?)
}

/// For `cargo install --git`, which does not read the repository's Cargo configuration.
fn build_component(out: &Path) -> Result<PathBuf> {
    let libraries = Command::new(env::var("RUSTC")?)
        .args(["--print", "target-libdir", "--target", COMPONENT_TARGET])
        .output()?;
    if !Path::new(String::from_utf8(libraries.stdout)?.trim()).is_dir() {
        let advice = format!(
            "The {COMPONENT_TARGET} target is missing. Run `rustup target add {COMPONENT_TARGET}`, then try again."
        );
        return Err(advice.into());
    }
    for source in ["src", "wit", ".cargo", "Cargo.toml", "Cargo.lock"] {
        println!("cargo::rerun-if-changed=../{source}");
    }
    let status = Command::new(env::var("CARGO")?)
        .current_dir("..")
        .args(["rustc", "--locked", "--release"])
        .args(["--target", COMPONENT_TARGET, "--crate-type", "cdylib"])
        .args(["--config", ".cargo/component.toml"])
        .args(["--package", "audiobookshelf-mcp-core"])
        // The outer build holds the lock on its own directories, and its flags are for its own target.
        .env("CARGO_TARGET_DIR", out)
        .env("CARGO_BUILD_BUILD_DIR", out)
        .env_remove("CARGO_ENCODED_RUSTFLAGS")
        .env_remove("RUSTFLAGS")
        .status()?;
    if !status.success() {
        return Err("The component did not build.".into());
    }
    Ok(out
        .join(COMPONENT_TARGET)
        .join("release/audiobookshelf_mcp.wasm"))
}
