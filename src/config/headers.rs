//! Extra request headers, given as `Name: value` entries or as a JSON object.

use std::collections::BTreeMap;

use http::{HeaderMap, HeaderName, HeaderValue};
use url::Url;

use super::error::ConfigError;
use super::secret::Secret;
use super::vars::{Vars, unquote};

/// Headers that the client or the transport sets.
const RESERVED: &[&str] = &[
    "authorization",
    "connection",
    "content-length",
    "content-type",
    "accept-encoding",
    "host",
    "keep-alive",
    "proxy-authorization",
    "te",
    "transfer-encoding",
    "upgrade",
];

pub(super) fn parse(vars: &Vars, setting: &str) -> Result<HeaderMap, ConfigError> {
    parse_allowing(vars, setting, &[])
}

/// Parses headers that may include the reserved ones in `allowed`.
pub(super) fn parse_allowing(
    vars: &Vars,
    setting: &str,
    allowed: &[HeaderName],
) -> Result<HeaderMap, ConfigError> {
    let malformed = || {
        ConfigError::new(
            setting,
            "must be `Name: value` entries, separated by commas or lines, or a JSON object of strings.",
        )
    };
    let text = vars.text(setting).unwrap_or_default();
    let pairs = if text.starts_with('{') {
        let object = serde_json::from_str::<BTreeMap<String, String>>(text);
        object.map(Vec::from_iter).ok()
    } else {
        let pair = |entry: &str| entry.split_once(':').map(|(a, b)| (a.into(), b.into()));
        text.lines().flat_map(entries).map(pair).collect()
    };
    let mut headers = HeaderMap::new();
    for (name, value) in pairs.ok_or_else(malformed)? {
        let name = HeaderName::try_from(unquote(&name)).map_err(|_| malformed())?;
        if RESERVED.contains(&name.as_str()) && !allowed.contains(&name) {
            let problem = format!("cannot set {name}, which this server sets itself.");
            return Err(ConfigError::new(setting, problem));
        }
        let mut value = HeaderValue::try_from(unquote(&value)).map_err(|_| malformed())?;
        value.set_sensitive(true);
        headers.try_append(name, value).map_err(|_| malformed())?;
    }
    Ok(headers)
}

/// Returns the parts of the headers' values that must be kept out of results and errors.
pub(super) fn secrets(headers: &HeaderMap, addresses: &[&Url]) -> Vec<Secret> {
    let values = headers.values().filter_map(|value| value.to_str().ok());
    // An echo may hold one cookie of several, or a token without its scheme.
    let parts = values.flat_map(|value| value.split([' ', ';', '=', '"', '\\']));
    // A forwarded host is no secret, and results link to it.
    let is_public = |part: &&str| addresses.iter().any(|url| url.as_str().contains(part));
    parts
        .filter(|part| !is_public(part))
        .map(Secret::new)
        .collect()
}

/// Splits where a separator is followed by another `Name:`, so that a cookie keeps its own.
fn entries(line: &str) -> Vec<&str> {
    let starts_entry = |rest: &str| {
        let after_name = rest
            .trim_start()
            .trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "-_".contains(c));
        after_name.starts_with(':') && !after_name.starts_with("://")
    };
    let mut entries = Vec::new();
    let mut start = 0;
    for (at, _) in line.match_indices([',', ';']) {
        if starts_entry(&line[at + 1..]) {
            entries.push(&line[start..at]);
            start = at + 1;
        }
    }
    entries.push(line[start..].trim_end().trim_end_matches([',', ';']));
    entries.retain(|entry| !entry.trim().is_empty());
    entries
}
