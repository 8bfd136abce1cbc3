//! Gathers the settings, and selects those that reach the component.

mod files;

use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

const PREFIXES: [&str; 6] = [
    "AUDIOBOOKSHELF_",
    "MCP_",
    "SPEECH_",
    "NARRATION_",
    "TRANSCRIPTION_",
    "OAUTH_",
];
const NAMES: [&str; 5] = [
    "ELICITATION",
    "TZ",
    "BASE_URL",
    "AUTH_SECRET",
    "AUTH_SECRET_FILE",
];
const PROXY: [&str; 2] = ["HTTPS_PROXY", "https_proxy"];
const NO_PROXY: [&str; 2] = ["NO_PROXY", "no_proxy"];
const STATE_DIRECTORY: &str = "MCP_STATE_DIR";
const MEMORY: &str = "MCP_MEMORY_MB";
const HOST_FEATURES: &str = "MCP_HOST_FEATURES";
const HOST_TIME_ZONE: &str = "MCP_HOST_TIME_ZONE";

const DEFAULT_MEGABYTES: u16 = 512;
/// The component has 32-bit addresses.
const MEGABYTES: RangeInclusive<u16> = 16..=4096;

#[derive(Debug, PartialEq)]
pub(crate) struct Settings {
    pub for_component: Vec<(String, String)>,
    pub state_directory: Option<String>,
    /// The limit applies to each instance.
    pub memory_megabytes: u16,
    pub proxy: Option<String>,
    pub no_proxy: Option<String>,
}

impl Settings {
    /// Reads the settings, and blanks them in the process's environment. A variable in the
    /// environment takes precedence over the same one in `env_file`.
    ///
    /// # Safety
    ///
    /// No other thread may be using the environment.
    pub(crate) unsafe fn take_from_environment(env_file: Option<&Path>) -> Result<Self, String> {
        // The component cannot see the system's time zone, so it is passed as a setting.
        let zone = iana_time_zone::get_timezone().ok();
        let zone = zone.map(|name| (HOST_TIME_ZONE.to_owned(), name));
        let from_file = env_file.map(files::read_env_file).transpose()?;
        let defaults = zone.into_iter().chain(from_file.into_iter().flatten());
        let defaults = defaults.map(|(name, value)| (name.into(), value.into()));
        let settings = Self::select(defaults.chain(env::vars_os()));
        // SAFETY: the caller vouches for it.
        #[cfg(unix)]
        unsafe {
            blank_environment();
        }
        settings
    }

    /// Of two values for one name, the later is used. An empty value counts as unset.
    fn select(variables: impl IntoIterator<Item = (OsString, OsString)>) -> Result<Self, String> {
        let mut selected = BTreeMap::new();
        for (name, value) in variables {
            let Some(name) = name.to_str().filter(|name| is_setting(name)) else {
                continue;
            };
            let value = value
                .into_string()
                .map_err(|_| format!("{name} is not UTF-8 text."))?;
            if !unquote(&value).is_empty() {
                selected.insert(name.to_owned(), value);
            }
        }
        files::read_secrets(&mut selected)?;
        selected.insert(HOST_FEATURES.into(), "insecure-tls,public-web".into());
        let mut take_either = |names: [&str; 2]| {
            let [upper, lower] = names.map(|name| selected.remove(name));
            upper.or(lower).map(|value| unquote(&value).to_owned())
        };
        Ok(Self {
            proxy: take_either(PROXY),
            no_proxy: take_either(NO_PROXY),
            state_directory: selected.remove(STATE_DIRECTORY),
            memory_megabytes: megabytes(&selected.remove(MEMORY).unwrap_or_default())?,
            for_component: selected.into_iter().collect(),
        })
    }
}

/// Expands a leading `~`, because a client's configuration file passes through no shell.
pub(crate) fn expand_home(path: impl AsRef<Path>) -> Option<PathBuf> {
    match path.as_ref().strip_prefix("~") {
        Ok(rest) => Some(dirs::home_dir()?.join(rest)),
        Err(_) => Some(path.as_ref().into()),
    }
}

/// Strips the spaces and quotes that people type around a value.
pub(crate) fn unquote(value: &str) -> &str {
    value.trim().trim_matches(['"', '\''])
}

fn megabytes(value: &str) -> Result<u16, String> {
    let megabytes = match unquote(value) {
        "" => Some(DEFAULT_MEGABYTES),
        number => number
            .parse()
            .ok()
            .filter(|number| MEGABYTES.contains(number)),
    };
    let (least, most) = MEGABYTES.into_inner();
    megabytes.ok_or_else(|| format!("{MEMORY} must be a whole number from {least} to {most}."))
}

fn is_setting(name: &str) -> bool {
    NAMES.contains(&name)
        || PROXY.contains(&name)
        || NO_PROXY.contains(&name)
        || PREFIXES.iter().any(|prefix| name.starts_with(prefix))
}

/// Overwrites each setting's value where it lies. Unsetting a variable leaves its bytes in place,
/// and `/proc/PID/environ` and `ps e` go on showing them.
#[cfg(unix)]
unsafe fn blank_environment() {
    use std::ffi::CStr;

    unsafe extern "C" {
        static environ: *const *mut libc::c_char;
    }

    // SAFETY: `environ` is a null-terminated array of writable C strings, used by no other thread.
    unsafe {
        let mut entry = environ;
        while !entry.is_null() && !(*entry).is_null() {
            let text = CStr::from_ptr(*entry).to_bytes();
            let length = text.len();
            if let Some(equals) = text.iter().position(|&byte| byte == b'=')
                && str::from_utf8(&text[..equals]).is_ok_and(is_setting)
            {
                (*entry).add(equals + 1).write_bytes(0, length - equals - 1);
            }
            entry = entry.add(1);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_settings_reach_the_component() {
        let variables = [
            ("AWS_SECRET_ACCESS_KEY", "other"),
            ("AUDIOBOOKSHELF_API_KEY", "key"),
            ("TZDIR", "other"),
            ("TZ", "Asia/Tokyo"),
            ("MCP_HOST_FEATURES", "made-up"),
            ("MCP_STATE_DIR", "/var/state"),
            ("MCP_MEMORY_MB", " '64' "),
            ("https_proxy", "http://ann:password@proxy.example"),
            ("TZ", ""),
        ];
        let settings = Settings::select(variables.map(|(name, value)| (name.into(), value.into())));
        let expected = [
            ("AUDIOBOOKSHELF_API_KEY", "key"),
            ("MCP_HOST_FEATURES", "insecure-tls,public-web"),
            ("TZ", "Asia/Tokyo"),
        ];
        let expected = Settings {
            for_component: expected
                .map(|(name, value)| (name.into(), value.into()))
                .into(),
            state_directory: Some("/var/state".into()),
            memory_megabytes: 64,
            proxy: Some("http://ann:password@proxy.example".into()),
            no_proxy: None,
        };
        assert_eq!(settings, Ok(expected));
    }

    #[test]
    #[cfg(unix)]
    fn a_value_that_is_not_text_is_named_and_not_quoted() {
        use std::os::unix::ffi::OsStringExt;
        let value = OsString::from_vec(b"secret\xff".into());
        let settings = Settings::select([("AUTH_SECRET".into(), value)]);
        assert_eq!(settings, Err("AUTH_SECRET is not UTF-8 text.".into()));
    }
}
