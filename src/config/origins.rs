//! Where requests may go.

use url::{Host, Url};

use super::vars::Vars;
use super::{Config, ConfigError, is_loopback};

/// A server that the settings name.
#[derive(Debug, PartialEq)]
pub struct Origin {
    /// Serialized as in an `Origin` header.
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

impl Config {
    /// The servers that are sent credentials. An untrusted address is never one of them.
    pub fn origins(&self) -> Vec<Origin> {
        let upstream = self.upstream.iter();
        let providers = self.narration.providers.iter();
        upstream
            .map(|upstream| Origin::of(&upstream.url, upstream.insecure_tls))
            .chain(providers.map(|provider| Origin::of(&provider.url, false)))
            .collect()
    }

    /// What a host must allow whatever its address. A listed name is not among them, so that a host
    /// that can check where the name leads still does.
    pub fn required_origins(&self) -> Vec<Origin> {
        let is_address =
            |url: &&Url| is_loopback(url) || !matches!(url.host(), Some(Host::Domain(_)));
        let listed = self.fetch_hosts.iter().filter(is_address);
        let mut origins = self.origins();
        origins.extend(listed.map(|url| Origin::of(url, false)));
        origins
    }

    /// Whether anything that is switched on fetches untrusted addresses.
    pub fn needs_public_web(&self) -> bool {
        self.sign_in.is_some() || self.narration.is_on()
    }
}

/// An entry without a scheme stands for both.
pub fn fetch_hosts(vars: &Vars) -> Result<Vec<Url>, ConfigError> {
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
