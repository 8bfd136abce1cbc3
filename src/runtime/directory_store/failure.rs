//! What an error of the file system means, and what the operator can do about it.

use std::io::{self, ErrorKind};

use crate::ports::StoreError;

const FULL: &str = "its disk is full or over quota. Make room there, and try again";
const READ_ONLY: &str = "its directory is read-only";
const FORBIDDEN: &str = "its directory does not belong to the user that the server runs as";
const MAKE_WRITABLE: &str = "Make the directory writable, or name another: MCP_STATE_DIR for the \
    audiobookshelf-mcp program, /state in another host";
/// WASI's catch-all. wasmtime gives it for a read-only file system and a spent quota too.
const WASI_IO: i32 = 29;

pub fn explain(error: &io::Error) -> StoreError {
    StoreError::Failed(match kind(error) {
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded => FULL.into(),
        ErrorKind::ReadOnlyFilesystem => format!("{READ_ONLY}. {MAKE_WRITABLE}"),
        ErrorKind::PermissionDenied => format!("{FORBIDDEN}, or is read-only. {MAKE_WRITABLE}"),
        _ if is_catch_all(error) => {
            format!("{READ_ONLY}, unless the disk is over quota or failing. {MAKE_WRITABLE}")
        }
        _ => error.to_string(),
    })
}

/// For a file that could be created but not filled. WASI's streams drop the reason.
pub fn while_filling(error: io::Error) -> io::Error {
    if is_catch_all(&error) {
        ErrorKind::StorageFull.into()
    } else {
        error
    }
}

pub fn is_lack_of_room(error: &io::Error) -> bool {
    matches!(
        kind(error),
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded
    )
}

/// Whether a directory could not be removed or replaced because it holds something.
pub fn is_occupied(error: &io::Error) -> bool {
    matches!(
        kind(error),
        ErrorKind::DirectoryNotEmpty | ErrorKind::AlreadyExists
    )
}

fn is_catch_all(error: &io::Error) -> bool {
    wasi_code(error) == Some(WASI_IO)
}

/// On WASI, the standard library gives these errors no kind.
fn kind(error: &io::Error) -> ErrorKind {
    match wasi_code(error) {
        Some(19) => ErrorKind::QuotaExceeded,
        Some(51) => ErrorKind::StorageFull,
        Some(55) => ErrorKind::DirectoryNotEmpty,
        Some(69) => ErrorKind::ReadOnlyFilesystem,
        _ => error.kind(),
    }
}

fn wasi_code(error: &io::Error) -> Option<i32> {
    error.raw_os_error().filter(|_| cfg!(target_os = "wasi"))
}
