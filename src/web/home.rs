//! The page at `/`. It says whether the server is set up and how to connect, and nothing private.

use askama::Template;
use http::header::CONTENT_SECURITY_POLICY;
use http::{Response, StatusCode, Uri};

use super::{ENDPOINT, reply};
use crate::config::{Config, ConfigError};
use crate::ports::Body;

const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'";

#[derive(Template)]
#[template(path = "home.html")]
struct Home<'a> {
    /// The settings that are missing or unreadable.
    to_set: Vec<&'a str>,
    endpoint: String,
}

pub fn page(config: Result<&Config, &ConfigError>, uri: &Uri) -> Response<Body> {
    let to_set = match config {
        Err(error) => vec![error.setting.as_str()],
        Ok(config) => [
            ("AUDIOBOOKSHELF_URL", config.upstream.is_some()),
            ("AUDIOBOOKSHELF_API_KEY", config.api_key.is_some()),
            ("MCP_AUTH_TOKEN", config.auth_token.is_some()),
        ]
        .into_iter()
        .filter_map(|(name, is_set)| (!is_set).then_some(name))
        .collect(),
    };
    let origin = uri
        .scheme()
        .zip(uri.authority())
        .map(|(scheme, host)| format!("{scheme}://{host}"));
    let home = Home {
        to_set,
        endpoint: format!("{}{ENDPOINT}", origin.unwrap_or_default()),
    };
    let page = reply::content(StatusCode::OK, "text/html; charset=utf-8", home.to_string());
    reply::with_header(page, CONTENT_SECURITY_POLICY, POLICY)
}
