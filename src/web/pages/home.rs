//! The page at `/`. It says whether the server is set up and how to connect, and nothing private.

use askama::Template;
use http::{Response, StatusCode, Uri};

use crate::config::{Config, ConfigError};
use crate::oauth::paths::RESOURCE as ENDPOINT;
use crate::ports::Body;
use crate::web::page;

#[derive(Template)]
#[template(path = "home.html")]
struct Home<'a> {
    /// The settings that are missing or unreadable.
    to_set: Vec<&'a str>,
    endpoint: String,
    has_sign_in: bool,
}

pub(crate) fn page(config: Result<&Config, &ConfigError>, uri: &Uri) -> Response<Body> {
    let to_set = match config {
        Err(error) => vec![error.setting.as_str()],
        Ok(config) if config.sign_in.is_some() => Vec::new(),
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
    let base_url = config.ok().and_then(Config::base_url);
    let origin = base_url.map(Into::into).or(origin);
    let home = Home {
        has_sign_in: base_url.is_some(),
        to_set,
        endpoint: format!("{}{ENDPOINT}", origin.unwrap_or_default()),
    };
    page::show(StatusCode::OK, &home)
}
