//! Reads values as people type them.

use std::collections::HashMap;

use url::Url;

use super::error::ConfigError;
use super::secret::Secret;

pub(super) struct Vars(HashMap<String, String>);

impl Vars {
    pub(super) fn new(vars: impl IntoIterator<Item = (String, String)>) -> Self {
        Self(vars.into_iter().collect())
    }

    /// Returns the value without the spaces and quotes around it. An empty value is an absent one.
    pub(super) fn text(&self, name: &str) -> Option<&str> {
        let value = unquote(self.0.get(name)?);
        (!value.is_empty()).then_some(value)
    }

    /// Refuses a name that is nearly `name`, if `name` itself is not set.
    pub(super) fn refuse_misspelling(&self, name: &str) -> Result<(), ConfigError> {
        let is_near = |typed: &&String| {
            self.text(typed).is_some() && strsim::osa_distance(&typed.to_uppercase(), name) <= 2
        };
        match self.0.keys().find(is_near) {
            Some(typed) if self.text(name).is_none() => {
                let problem = format!("is not a setting. Rename it to {name}.");
                Err(ConfigError::new(typed, &problem))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn flag(&self, name: &str) -> Result<Option<bool>, ConfigError> {
        let parse = |value: &str| match value.to_lowercase().as_str() {
            "true" | "1" | "yes" | "on" => Ok(true),
            "false" | "0" | "no" | "off" => Ok(false),
            _ => Err(ConfigError::new(name, "must be true or false.")),
        };
        self.text(name).map(parse).transpose()
    }

    /// Reads a whole number above 0, with or without separators between its thousands.
    pub(super) fn amount(&self, name: &str, default: u64) -> Result<u64, ConfigError> {
        self.text(name).map_or(Ok(default), |text| {
            let number = text.replace([',', '_', ' '], "").parse().ok();
            let number = number.filter(|number| *number > 0);
            number.ok_or_else(|| ConfigError::new(name, "must be a whole number above 0."))
        })
    }

    /// Splits a value at commas and white space, and lower-cases the entries.
    pub(super) fn list(&self, name: &str) -> Result<Vec<String>, ConfigError> {
        let Some(text) = self.text(name) else {
            return Ok(Vec::new());
        };
        let entries: Vec<_> = text
            .split(|c: char| c.is_whitespace() || ",;\"'".contains(c))
            .filter(|entry| !entry.is_empty())
            .map(str::to_lowercase)
            .collect();
        if entries.is_empty() {
            return Err(ConfigError::new(name, "has separators but no entries."));
        }
        Ok(entries)
    }

    /// Reads a credential for an `Authorization` header, pasted with or without its scheme.
    pub(super) fn bearer_token(&self, name: &str) -> Result<Option<Secret>, ConfigError> {
        let Some(text) = self.text(name) else {
            return Ok(None);
        };
        let token = match text.split_once(' ') {
            Some((scheme, token)) if scheme.eq_ignore_ascii_case("bearer") => token.trim(),
            _ => text,
        };
        if !token.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(ConfigError::new(
                name,
                "has a space, a line break or a non-ASCII character inside. Copy it again.",
            ));
        }
        Ok(Some(Secret::new(token)))
    }

    /// Reads an HTTP base URL. Its path is `/` or has no trailing slash.
    pub(super) fn base_url(&self, name: &str) -> Result<Option<Url>, ConfigError> {
        let Some(text) = self.text(name) else {
            return Ok(None);
        };
        let refuse = |problem: &str| Err(ConfigError::new(name, problem));
        let mut url = match Url::parse(text) {
            Ok(url) if matches!(url.scheme(), "http" | "https") => url,
            _ => return refuse("must be an address that starts with https:// or http://."),
        };
        if !url.username().is_empty() || url.password().is_some() {
            return refuse("must not contain a user name or password.");
        }
        if url.query().is_some() || url.fragment().is_some() {
            return refuse("must not contain ? or #.");
        }
        let path = url.path().trim_end_matches('/').to_owned();
        url.set_path(&path);
        Ok(Some(url))
    }

    /// Reads the address of an OpenAI-style API, typed with or without `/v1` and its `endpoint`.
    pub(super) fn api_url(&self, name: &str, endpoint: &str) -> Result<Option<Url>, ConfigError> {
        Ok(self.base_url(name)?.map(|mut url| {
            let path = match url.path().trim_end_matches(endpoint) {
                "/" => "/v1".to_owned(),
                path => path.to_owned(),
            };
            url.set_path(&path);
            url
        }))
    }
}

pub fn unquote(text: &str) -> &str {
    let text = text.trim();
    let quotes = [('"', '"'), ('\'', '\''), ('“', '”'), ('‘', '’')];
    quotes
        .into_iter()
        .find_map(|(open, close)| text.strip_prefix(open)?.strip_suffix(close))
        .map_or(text, str::trim)
}
