//! The settings that let people sign in with their own accounts.

use http::HeaderName;
use url::{Host, Url};

use super::error::ConfigError;
use super::secret::{Secret, require_min_length};
use super::vars::Vars;

const BASE_URL: &str = "BASE_URL";
const SECRET: &str = "AUTH_SECRET";
const ADDRESS_HEADER: &str = "OAUTH_CLIENT_ADDRESS_HEADER";

#[derive(Debug)]
pub struct SignIn {
    /// The base URL is an origin, so it has no trailing slash.
    pub base_url: String,
    pub secret: Secret,
    pub is_registration_open: bool,
    /// A trusted proxy puts the client's IP address in this header.
    pub address_header: Option<HeaderName>,
}

pub(super) fn parse(vars: &Vars) -> Result<Option<SignIn>, ConfigError> {
    let is_registration_open = vars.flag("OAUTH_OPEN_REGISTRATION")?.unwrap_or(true);
    let address_header = vars.text(ADDRESS_HEADER).map(str::parse).transpose();
    let address_header = address_header.map_err(|_| {
        ConfigError::new(
            ADDRESS_HEADER,
            "must be a header's name, such as X-Forwarded-For.",
        )
    })?;
    let secret = require_min_length(SECRET, vars.text(SECRET).map(Secret::new))?;
    let missing = |name, other| {
        ConfigError::new(
            name,
            format!("must be set too: sign-in needs both it and {other}."),
        )
    };
    match (vars.base_url(BASE_URL)?, secret) {
        (None, None) => Ok(None),
        (None, Some(_)) => Err(missing(BASE_URL, SECRET)),
        (Some(_), None) => Err(missing(SECRET, BASE_URL)),
        (Some(_), Some(_)) if vars.text("AUDIOBOOKSHELF_URL").is_none() => Err(ConfigError::new(
            "AUDIOBOOKSHELF_URL",
            "must be set, for people to sign in with their accounts there.",
        )),
        (Some(url), Some(secret)) => Ok(Some(SignIn {
            base_url: origin(&url)?,
            secret,
            is_registration_open,
            address_header,
        })),
    }
}

fn origin(url: &Url) -> Result<String, ConfigError> {
    let refuse = |problem| Err(ConfigError::new(BASE_URL, problem));
    if url.scheme() != "https" && !is_loopback(url) {
        return refuse(
            "must start with https://, since passwords go to it. Only localhost may use http://.",
        );
    }
    // The endpoint's own address is an easy thing to paste, and means the same.
    if !matches!(url.path(), "/" | "/api/mcp") {
        return refuse("must have no path, since clients look for sign-in at the root of a host.");
    }
    Ok(url.origin().ascii_serialization())
}

pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}
