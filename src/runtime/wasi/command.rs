//! The `wasi:cli/run` export.

use wstd::runtime::block_on;

use super::system::System;
use super::{check, export, handover, server, stdio};
use crate::mcp::Client;
use crate::ports::Log;

struct Command;

wasi::cli::command::export!(Command);

impl wasi::exports::cli::run::Guest for Command {
    fn run() -> Result<(), ()> {
        let arguments = wasi::cli::environment::get_arguments();
        let arguments: Vec<_> = arguments.iter().skip(1).map(String::as_str).collect();
        let server = server().map_err(|error| System.line(&error.to_string()))?;
        match arguments.as_slice() {
            [] | ["supervised", _] => {
                server.warning().inspect(|warning| System.line(warning));
                let note = arguments.get(1);
                let session = note.and_then(|note| Client::from_text(note));
                block_on(stdio::serve(server, session, note.is_some()));
                Ok(())
            }
            ["interrupted"] => handover::answer_line().map_err(drop),
            ["check"] => block_on(check::report(&server)),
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
