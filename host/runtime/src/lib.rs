//! The `audiobookshelf-mcp` program, less the component that it embeds.
//!
//! It knows nothing of MCP or Audiobookshelf. It gives the component its settings, one directory
//! and the origins that the component asks for, and connects it to stdio or to a socket. When
//! an instance traps, the program goes on with a new one.

mod bindings;
mod engine;
mod outbound;
mod sandbox;
mod serve;
mod settings;
mod state_directory;
mod stdio;

use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use tokio::runtime::Builder;
use wasmtime::Result;
use wasmtime::component::Component;

pub use self::engine::Precompiled;
#[cfg(feature = "compiler")]
pub use self::engine::precompile;
use self::outbound::{Outbound, Proxy};
use self::sandbox::Sandbox;
use self::settings::{Settings, expand_home};

const BAD_SETTINGS: u8 = 2;
const STATE_ADVICE: &str = "Set MCP_STATE_DIR to a directory that you can write to.";

/// An MCP server for Audiobookshelf. With no command, it speaks MCP on stdin and stdout.
#[derive(Parser)]
#[command(name = "audiobookshelf-mcp", version, after_help = SETTINGS_HELP)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    /// Read settings from a file of NAME=value lines. The environment takes precedence
    #[arg(long, value_name = "FILE", global = true)]
    env_file: Option<PathBuf>,
}

const SETTINGS_HELP: &str = "\
Settings are environment variables. These are the main ones; docs/guide/settings.md has them all.
  AUDIOBOOKSHELF_URL      The address of your Audiobookshelf server
  AUDIOBOOKSHELF_API_KEY  An API key, from its Settings > API Keys
  MCP_AUTH_TOKEN          For `serve`: the bearer token that callers must send (32+ characters)
  BASE_URL, AUTH_SECRET   For `serve`: let people sign in with their own accounts
  MCP_STATE_DIR           Where to keep state, in place of your user's state directory
To read a secret from a file, add _FILE to its name, as in AUDIOBOOKSHELF_API_KEY_FILE.";

#[derive(Subcommand)]
enum Command {
    /// Serve MCP over HTTP, at /api/mcp
    Serve {
        /// The host and port to listen on. Port 0 picks a free one
        #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8080", value_parser = serve::parse_address)]
        listen: SocketAddr,
    },
    /// Test the settings and the connection, and say what to fix
    Check,
    /// Write a finished audiobook to an MP3 file that is named after it
    Export {
        /// The audiobookId that create_audiobook gave
        id: String,
        /// Where to put the file
        #[arg(default_value = ".")]
        directory: PathBuf,
    },
}

/// Runs the program.
///
/// # Safety
///
/// `component` must be the output of [`precompile`], and the process must have only one thread.
pub unsafe fn main(component: &'static Precompiled<[u8]>) -> ExitCode {
    let Arguments { command, env_file } = Arguments::parse();
    // SAFETY: the caller vouches that no other thread reads the environment.
    let settings = unsafe { Settings::take_from_environment(env_file.as_deref()) };
    let settings = match settings {
        Ok(settings) => settings,
        Err(message) => return refuse(command.as_ref(), &message),
    };
    // SAFETY: the caller vouches for the bytes.
    unsafe { engine::load(component) }
        .and_then(|component| start(&component, settings, command))
        .unwrap_or_else(|error| {
            eprintln!("audiobookshelf-mcp: {error:#}");
            ExitCode::FAILURE
        })
}

fn start(component: &Component, settings: Settings, command: Option<Command>) -> Result<ExitCode> {
    // On stdio one thread does everything, so that a call never waits for another to wake.
    let mut runtime = match command {
        Some(Command::Serve { .. }) => Builder::new_multi_thread(),
        Some(Command::Check | Command::Export { .. }) | None => Builder::new_current_thread(),
    };
    let runtime = runtime.enable_all().build()?;
    let outcome = runtime.block_on(async {
        let proxy = proxy(&settings);
        let mut sandbox =
            Sandbox::new(component, settings.for_component, settings.memory_megabytes)?;
        match sandbox.required_policy().await? {
            Ok(policy) => sandbox.grant_network(Outbound::new(policy, proxy)),
            Err(message) => return Ok(refuse(command.as_ref(), &message)),
        }
        match state_directory::prepare(settings.state_directory.as_deref()) {
            Ok(directory) => sandbox.grant_state(directory),
            // Each request has an instance of its own, and their writes share a lock in the store.
            Err(error) if matches!(command, Some(Command::Serve { .. })) => {
                return Ok(refuse(
                    command.as_ref(),
                    &format!("`serve` needs state, and {error:#}. {STATE_ADVICE}"),
                ));
            }
            Err(error) => eprintln!(
                "audiobookshelf-mcp: running without state, because {error:#}. {STATE_ADVICE}"
            ),
        }
        match command {
            None => stdio::serve(&sandbox).await,
            Some(Command::Check) => sandbox.run(&["check"]).await,
            Some(Command::Export { id, directory }) => {
                sandbox.grant_output(expand_home(&directory).unwrap_or(directory));
                sandbox.run(&["export", &id]).await
            }
            Some(Command::Serve { listen }) => serve::serve(sandbox, listen).await,
        }
    });
    // A name lookup that is still under way must not hold up the exit.
    runtime.shutdown_background();
    outcome
}

/// Other programs read `HTTPS_PROXY` too, so a value that is of no use here does not stop this one.
fn proxy(settings: &Settings) -> Option<Proxy> {
    let exceptions = settings.no_proxy.as_deref().unwrap_or_default();
    let proxy = Proxy::new(settings.proxy.as_deref()?, exceptions);
    if proxy.is_none() {
        eprintln!(
            "audiobookshelf-mcp: connecting directly, because HTTPS_PROXY is not an address \
             such as http://proxy.example.com:3128."
        );
    }
    proxy
}

fn refuse(command: Option<&Command>, message: &str) -> ExitCode {
    match command {
        Some(Command::Check) => println!("FIX Settings: {message}"),
        _ => eprintln!("{message}"),
    }
    ExitCode::from(BAD_SETTINGS)
}
