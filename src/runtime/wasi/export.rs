//! The `export` command: writes a finished audiobook of the API key's user to a file.

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::Path;
use std::rc::Rc;
use std::{fs, io};

use futures_util::TryStreamExt;

use crate::auth::Caller;
use crate::error::{Code, Error, Result};
use crate::mcp::Server;
use crate::tools::Context;

/// Where the host has opened the directory to write to.
const DIRECTORY: &str = "/out";
const WRONG_PLACE_ADVICE: &str = " If the id is right, run export with the MCP_STATE_DIR and the \
    AUDIOBOOKSHELF_URL of the server that made it, and with an API key of the same user.";

/// Prints the file's name.
pub(super) async fn export(server: &Server, id: &str) -> Result<()> {
    let caller = Rc::new(Caller::operator(&server.config, ""));
    let cx = Context::new(
        server.config.clone(),
        server.ports.clone(),
        caller,
        Box::new(|_, _, _| ()),
    )?;
    let (job, book) = cx
        .narrator()
        .await?
        .visible_audiobook(&cx.abs, id.trim())
        .await
        .map_err(|mut error| {
            if error.code == Code::NotFound {
                error.message += WRONG_PLACE_ADVICE;
            }
            error
        })?;
    let (audio, name) = (book.file(&job), book.file_name());
    let failed = |error: io::Error| {
        let message = match error.kind() {
            ErrorKind::AlreadyExists => {
                format!("{name} exists already. Move it, or export to another directory.")
            }
            ErrorKind::NotFound => {
                format!("Open a directory as {DIRECTORY} (for wasmtime, --dir .::{DIRECTORY}).")
            }
            _ => format!("{name} cannot be written: {error}."),
        };
        Error::new(Code::Conflict, message)
    };
    let path = Path::new(DIRECTORY).join(&name);
    let mut file = File::create_new(&path).map_err(failed)?;
    let mut chunks = audio.read(&server.ports.store, 0..audio.length());
    let written: Result<()> = async {
        while let Some(chunk) = chunks.try_next().await? {
            file.write_all(&chunk).map_err(failed)?;
        }
        file.sync_all().map_err(failed)
    }
    .await;
    written.inspect_err(|_| drop(fs::remove_file(&path)))?;
    let _ = writeln!(io::stdout(), "{name}");
    Ok(())
}
