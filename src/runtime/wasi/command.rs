//! The `wasi:cli/run` export.

use std::io::Write;

use wstd::runtime::block_on;

use super::setup::server;
use super::system::System;
use super::{export, stdio, supervisor};
use crate::mcp::Client;
use crate::ports::Log;
use crate::runtime::check;

struct Command;

wasi::cli::command::export!(Command);

impl wasi::exports::cli::run::Guest for Command {
    fn run() -> Result<(), ()> {
        let arguments = wasi::cli::environment::get_arguments();
        let arguments: Vec<_> = arguments.iter().skip(1).map(String::as_str).collect();
        if arguments == ["check"] {
            return print_check();
        }
        let server = server().map_err(|error| System.line(&error.to_string()))?;
        match arguments.as_slice() {
            [] | ["supervised", _] => {
                server.warning().inspect(|warning| System.line(warning));
                let saved = arguments.get(1);
                let session = saved.and_then(|saved| Client::from_text(saved));
                block_on(stdio::serve(server, session, saved.is_some()));
                Ok(())
            }
            ["interrupted"] => supervisor::answer_interrupted_line().map_err(drop),
            ["export", id] => {
                block_on(export::export(&server, id)).map_err(|error| System.line(&error.message))
            }
            _ => {
                System.line(
                    "Give no arguments to serve MCP on stdio, `check` to test the settings, or \
                     `export ID` to write an audiobook to a file.",
                );
                Err(())
            }
        }
    }
}

/// Prints a line for each test, and fails if anything needs fixing.
fn print_check() -> Result<(), ()> {
    let mut outcome = Ok(());
    block_on(check::run(server(), &mut |finding| {
        if finding.needs_fixing() {
            outcome = Err(());
        }
        let _ = writeln!(std::io::stdout(), "{finding}");
    }));
    outcome
}
