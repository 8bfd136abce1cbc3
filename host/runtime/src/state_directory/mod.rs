//! The directory that the component sees as `/state`.

#[cfg(unix)]
mod permissions;
#[cfg(windows)]
pub(crate) mod windows;

use std::fs;
use std::path::PathBuf;

use wasmtime::error::Context;
use wasmtime::{Result, ensure};

use crate::settings::{expand_home, unquote};

/// Makes the directory if it is missing. The state in it, and whatever the process creates from
/// here on, is for its owner only.
pub(crate) fn prepare(setting: Option<&str>) -> Result<PathBuf> {
    #[cfg(unix)]
    rustix::process::umask(rustix::fs::Mode::RWXG | rustix::fs::Mode::RWXO);
    let directory = locate(setting).context("this user has no home directory")?;
    // A client's configuration file passes through no shell.
    ensure!(
        !directory.to_string_lossy().starts_with(['%', '$']),
        "{} starts with a variable, which is not expanded here",
        directory.display()
    );
    fs::create_dir_all(&directory)
        .and_then(|()| fs::read_dir(&directory))
        .with_context(|| format!("{} cannot be used", directory.display()))?;
    #[cfg(unix)]
    permissions::restrict_to_owner(&directory);
    Ok(directory)
}

fn locate(setting: Option<&str>) -> Option<PathBuf> {
    let setting = unquote(setting.unwrap_or_default());
    if setting.is_empty() {
        let base = dirs::state_dir().or_else(dirs::data_local_dir)?;
        return Some(base.join("audiobookshelf-mcp"));
    }
    expand_home(setting)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_setting_is_read_as_people_type_it() {
        let home = dirs::home_dir();
        assert_eq!(locate(Some(" \"/var/state\" ")), Some("/var/state".into()));
        assert_eq!(locate(Some("~/state")), home.map(|home| home.join("state")));
        assert_eq!(locate(Some("~state")), Some("~state".into()));
        assert_eq!(locate(Some(" ")), locate(None));
    }

    #[test]
    fn a_variable_is_not_taken_for_a_directory() {
        for typed in [r"%LOCALAPPDATA%\state", "$HOME/state"] {
            let error = prepare(Some(typed)).unwrap_err().to_string();
            assert!(error.contains("starts with a variable"), "{error}");
        }
    }
}
