//! File operations that tolerate concurrent changes by other processes.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::Path;

/// An attempt fails only because another process got its change in.
const MAX_ATTEMPTS: usize = 1000;

/// Repeats `step` for as long as it returns `None`.
pub(super) fn retry<T>(mut step: impl FnMut() -> io::Result<Option<T>>) -> io::Result<T> {
    let outcome = (0..MAX_ATTEMPTS).find_map(|_| step().transpose());
    outcome.unwrap_or_else(|| Err(io::Error::other("a record is damaged, or keeps changing")))
}

pub(super) fn ignore_not_found<T>(outcome: io::Result<T>) -> io::Result<Option<T>> {
    match outcome {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        outcome => outcome.map(Some),
    }
}

/// Lists a directory in sorted order. One that is not there, or goes while it is read, has none.
pub(super) fn names_in(directory: &Path) -> io::Result<Vec<String>> {
    let names = fs::read_dir(directory).and_then(|entries| {
        entries
            .map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()))
            .collect::<io::Result<Vec<_>>>()
    });
    let mut names = ignore_not_found(names)?.unwrap_or_default();
    names.sort();
    Ok(names)
}

pub(super) fn sync(directory: &Path) -> io::Result<()> {
    ignore_not_found(File::open(directory).and_then(|directory| directory.sync_all())).map(drop)
}
