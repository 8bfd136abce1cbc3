//! Removes group and other permissions from a state directory that was made by hand, filled by
//! another host or restored from a backup. Files that are not state keep their mode.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

const GROUP_AND_OTHERS: u32 = 0o077;
/// Marks a directory that is meant for everyone, such as `/tmp`.
const STICKY: u32 = 0o1000;
const SWEEP_MARKER: &str = ".swept";

/// Restricts the directory itself if it holds nothing but state, and otherwise each partition.
pub(super) fn restrict_to_owner(root: &Path) {
    let Some(mode) = mode_if_shared(root) else {
        return;
    };
    let (partitions, others): (Vec<_>, Vec<_>) = entries(root).partition(|path| is_partition(path));
    let is_home =
        dirs::home_dir().and_then(|home| home.canonicalize().ok()) == root.canonicalize().ok();
    let is_ours =
        mode & STICKY == 0 && !is_home && others.iter().all(|path| path.ends_with(SWEEP_MARKER));
    // A volume's root can be another user's, and then cannot be changed.
    if !(is_ours && restrict_directory(root)) {
        for partition in &partitions {
            restrict_directory(partition);
        }
    }
}

/// Returns true if only the owner has access afterwards.
fn restrict_directory(directory: &Path) -> bool {
    mode_if_shared(directory).is_none_or(|mode| {
        fs::set_permissions(directory, Permissions::from_mode(mode & !GROUP_AND_OTHERS)).is_ok()
    })
}

fn mode_if_shared(directory: &Path) -> Option<u32> {
    let mode = fs::metadata(directory).ok()?.permissions().mode();
    (mode & GROUP_AND_OTHERS != 0).then_some(mode)
}

/// True if `path` holds a file `<name>.<revision>` beside a directory `<name>`. This repeats the
/// store's stable file layout, because the program does not link the component's code.
fn is_partition(path: &Path) -> bool {
    let is_value = |path: PathBuf| {
        let revision = path.extension().unwrap_or_default().as_encoded_bytes();
        revision.len() == 32
            && revision.iter().all(u8::is_ascii_hexdigit)
            && path.with_extension("").is_dir()
    };
    !path.is_symlink() && entries(path).any(is_value)
}

fn entries(directory: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(directory).into_iter().flatten().flatten();
    entries.map(|entry| entry.path())
}
