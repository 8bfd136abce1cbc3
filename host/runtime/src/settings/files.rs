//! Reads settings from files: the one that `--env-file` names, and one for each secret.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::{expand_home, unquote};

const MAX_BYTES: u64 = 1 << 20;
const SECRET_ENDINGS: [&str; 4] = ["_API_KEY", "_HEADERS", "MCP_AUTH_TOKEN", "AUTH_SECRET"];

/// Parses a file of `NAME=value` lines. An error never quotes a line, which may hold a secret.
pub(super) fn read_env_file(path: &Path) -> Result<Vec<(String, String)>, String> {
    let subject = format!("--env-file {}", path.display());
    let text = read(path).map_err(|error| format!("{subject} cannot be read: {error}."))?;
    let variables = dotenvy::from_read_iter(text.as_bytes()).collect::<Result<_, _>>();
    variables.map_err(|error| {
        let line = match error {
            dotenvy::Error::LineParse(invalid, _) => line_number(&text, &invalid),
            _ => None,
        };
        let line = line.map_or("a line".into(), |number| format!("line {number}"));
        format!(
            "{subject}: {line} is not of the form NAME=value. \
             Put single quotes around a value that has a space, a backslash or a $."
        )
    })
}

fn line_number(text: &str, invalid: &str) -> Option<usize> {
    let invalid = invalid.lines().next()?.trim();
    let is_it = |line: &str| !line.starts_with('#') && line.contains(invalid);
    Some(text.lines().position(is_it)? + 1)
}

/// Replaces each secret's `NAME_FILE` with `NAME`, whose value is the text of that file.
pub(super) fn read_secrets(variables: &mut BTreeMap<String, String>) -> Result<(), String> {
    let files = variables.extract_if(.., |name, _| secret_name(name).is_some());
    for (setting, path) in Vec::from_iter(files) {
        let name = secret_name(&setting).unwrap_or_default();
        if variables.contains_key(name) {
            return Err(format!("{name} and {setting} are both set. Keep only one."));
        }
        // The path is not quoted, because it may be the secret itself, set under the wrong name.
        let secret = read(Path::new(unquote(&path)))
            .map_err(|error| format!("{setting} names a file that cannot be read: {error}."))?;
        if secret.trim().is_empty() {
            return Err(format!("{setting} names an empty file."));
        }
        variables.insert(name.into(), secret.trim().into());
    }
    Ok(())
}

fn secret_name(setting: &str) -> Option<&str> {
    let name = setting.strip_suffix("_FILE")?;
    let is_secret = SECRET_ENDINGS.iter().any(|ending| name.ends_with(ending));
    is_secret.then_some(name)
}

fn read(path: &Path) -> io::Result<String> {
    let path = expand_home(path).ok_or(io::ErrorKind::NotFound)?;
    let mut file = File::open(path)?.take(MAX_BYTES);
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    if file.limit() == 0 {
        return Err(io::Error::other("it has 1 MB or more"));
    }
    // This follows a byte order mark, which Windows writes before UTF-8 and UTF-16.
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) => Ok(text.into_owned()),
        _ => Err(io::Error::other("it is not text. Save it as UTF-8")),
    }
}
