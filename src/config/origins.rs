//! The origins that outbound requests may go to.

use url::Url;

use super::error::ConfigError;
use super::vars::Vars;

/// A server that the settings name.
#[derive(Debug, PartialEq)]
pub struct Origin {
    /// The origin is serialized as in an `Origin` header.
    pub url: String,
    pub accept_any_certificate: bool,
}

impl Origin {
    pub fn of(url: &Url, accept_any_certificate: bool) -> Self {
        Self {
            url: url.origin().ascii_serialization(),
            accept_any_certificate,
        }
    }
}

/// Parses `MCP_FETCH_HOSTS`. An entry without a scheme allows both http and https.
pub(super) fn fetch_hosts(vars: &Vars) -> Result<Vec<Url>, ConfigError> {
    const NAME: &str = "MCP_FETCH_HOSTS";
    let spellings = |entry: String| match entry.contains("://") {
        true => vec![entry],
        false => vec![format!("https://{entry}"), format!("http://{entry}")],
    };
    let parse = |entry: String| match Url::parse(&entry) {
        Ok(url)
            if matches!(url.scheme(), "http" | "https")
                && url.path() == "/"
                && !entry.contains(['*', '@']) =>
        {
            Ok(url)
        }
        _ => Err(ConfigError::new(
            NAME,
            "must list hosts such as en.wikipedia.org, without paths or wildcards.",
        )),
    };
    vars.list(NAME)?
        .into_iter()
        .flat_map(spellings)
        .map(parse)
        .collect()
}
