//! Classifies file system errors, and tells the operator what to do about them.

use std::io::{self, ErrorKind};

use crate::ports::StoreError;

const FULL: &str = "its disk is full or over quota. Make room there, and try again";
const READ_ONLY: &str = "its directory is read-only";
const FORBIDDEN: &str = "its directory does not belong to the user that the server runs as";
const MAKE_WRITABLE: &str = "Make the directory writable, or name another: MCP_STATE_DIR for the \
    audiobookshelf-mcp program, /state in another host";
/// WASI's catch-all. wasmtime gives it for a read-only file system and a spent quota too.
const WASI_IO: i32 = 29;

pub(super) fn explain(error: &io::Error) -> StoreError {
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

/// Maps the error of a write to a file that was just created. WASI's streams drop the reason.
pub(super) fn as_write_error(error: io::Error) -> io::Error {
    if is_catch_all(&error) {
        ErrorKind::StorageFull.into()
    } else {
        error
    }
}

pub(super) fn is_disk_full(error: &io::Error) -> bool {
    matches!(
        kind(error),
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded
    )
}

/// True if a directory could not be removed or replaced because it holds something.
pub(super) fn is_not_empty(error: &io::Error) -> bool {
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
