//! Who may call the MCP endpoint.

use http::header::{AUTHORIZATION, ORIGIN, WWW_AUTHENTICATE};
use http::request::Parts;
use http::{Response, StatusCode};
use url::{Host, Url};

use super::headers::text;
use super::reply;
use crate::config::Config;
use crate::ports::Body;
use crate::tools::Caller;

pub enum Denial {
    UntrustedOrigin,
    /// The server has a key, and would lend it to anyone.
    NoWayToAuthenticate,
    NoToken,
    WrongToken,
}

pub fn caller(config: &Config, request: &Parts) -> Result<Caller, Denial> {
    if request.headers.contains_key(ORIGIN) && !is_trusted_origin(config, request) {
        return Err(Denial::UntrustedOrigin);
    }
    match (&config.auth_token, bearer_token(request)) {
        (Some(expected), Some(token)) if expected.matches(token) => {
            Ok(Caller::operator(config, token))
        }
        (Some(_), Some(_)) => Err(Denial::WrongToken),
        (Some(_), None) => Err(Denial::NoToken),
        (None, _) if config.api_key.is_some() => Err(Denial::NoWayToAuthenticate),
        // There is nothing to protect yet: the tools are listed, and each call explains the set-up.
        (None, _) => Ok(Caller::operator(config, "")),
    }
}

fn bearer_token(request: &Parts) -> Option<&str> {
    let (scheme, token) = text(&request.headers, AUTHORIZATION.as_str())?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}

fn is_trusted_origin(config: &Config, request: &Parts) -> bool {
    let origin = text(&request.headers, ORIGIN.as_str())
        .unwrap_or_default()
        .to_lowercase();
    if config.allowed_origins.contains(&origin) {
        return true;
    }
    // In DNS rebinding, Origin and Host both carry the attacker's name. So the host that was asked
    // for counts as our own only where it cannot be rebound.
    Url::parse(&request.uri.to_string()).is_ok_and(|own| {
        let cannot_be_rebound = own.scheme() == "https"
            || !matches!(own.host(), Some(Host::Domain(name)) if name != "localhost");
        cannot_be_rebound && own.origin().ascii_serialization() == origin
    })
}

impl From<Denial> for Response<Body> {
    fn from(denial: Denial) -> Self {
        let challenge = |header| {
            let refusal = reply::refusal(
                StatusCode::UNAUTHORIZED,
                "Send this server's MCP_AUTH_TOKEN in the header `Authorization: Bearer …`.",
            );
            reply::with_header(refusal, WWW_AUTHENTICATE, header)
        };
        match denial {
            Denial::UntrustedOrigin => reply::refusal(
                StatusCode::FORBIDDEN,
                "This Origin is not in MCP_ALLOWED_ORIGINS.",
            ),
            Denial::NoWayToAuthenticate => reply::refusal(
                StatusCode::SERVICE_UNAVAILABLE,
                "This server has an Audiobookshelf key but no way to tell who is calling, so it serves nobody. \
                 Set MCP_AUTH_TOKEN to 32 or more random characters, and send it as a bearer token.",
            ),
            Denial::NoToken => challenge("Bearer"),
            Denial::WrongToken => challenge("Bearer error=\"invalid_token\""),
        }
    }
}
