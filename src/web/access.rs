//! Who may call the MCP endpoint.

use http::header::{ORIGIN, WWW_AUTHENTICATE};
use http::request::Parts;
use http::{Response, StatusCode};
use url::{Host, Url};

use super::headers::credentials;
use super::reply;
use crate::auth::{Caller, Scope, Scopes};
use crate::config::Config;
use crate::error::Error;
use crate::mcp::Server;
use crate::oauth::{AuthorizationServer, paths, scope_text};
use crate::ports::{Body, StoreError, header_text};

pub enum Denial {
    UntrustedOrigin,
    /// The server has a key, and would lend it to anyone.
    NoWayToAuthenticate,
    NoToken,
    WrongToken,
    /// The token may well be good, so the client must not be told to drop it.
    CannotTell(StoreError),
    /// With every scope to ask for, since some clients replace theirs with those of a challenge.
    InsufficientScope(Scopes, String),
}

pub async fn caller(server: &Server, request: &Parts) -> Result<Caller, Denial> {
    let config = &server.config;
    if request.headers.contains_key(ORIGIN) && !is_trusted_origin(config, request) {
        return Err(Denial::UntrustedOrigin);
    }
    if config.auth_token.is_none() && config.sign_in.is_none() {
        return match config.api_key {
            Some(_) => Err(Denial::NoWayToAuthenticate),
            // There is nothing to protect yet: the tools are listed, and each call explains the set-up.
            None => Ok(Caller::operator(config, "")),
        };
    }
    let token = credentials(&request.headers, "bearer").ok_or(Denial::NoToken)?;
    if config
        .auth_token
        .as_ref()
        .is_some_and(|ours| ours.matches(token))
    {
        return Ok(Caller::operator(config, token));
    }
    let authority = AuthorizationServer::of(server).ok_or(Denial::WrongToken)?;
    let caller = authority.caller(token).await.map_err(Denial::CannotTell)?;
    caller.ok_or(Denial::WrongToken)
}

fn is_trusted_origin(config: &Config, request: &Parts) -> bool {
    let origin = header_text(&request.headers, ORIGIN)
        .unwrap_or_default()
        .to_lowercase();
    if config.allowed_origins.contains(&origin) || config.base_url() == Some(&origin) {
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

impl Denial {
    /// For a call that failed in a way that authorizing again would cure.
    pub fn of_call(caller: &Caller, error: &Error) -> Self {
        let Some(needed) = error.required_scope.and_then(Scope::named) else {
            return Self::WrongToken;
        };
        let scopes = caller.scopes.iter().copied().chain([needed]);
        Self::InsufficientScope(scopes.collect(), error.message.clone())
    }

    pub fn response(self, server: &Server) -> Response<Body> {
        let authority = AuthorizationServer::of(server);
        let challenge = |status, error: Option<&str>, scopes: Scopes, message: &str| {
            let mut fields = Vec::from_iter(error.map(|error| format!("error=\"{error}\"")));
            if let Some(authority) = &authority {
                fields.push(format!("scope=\"{}\"", scope_text(&scopes)));
                fields.push(format!(
                    "resource_metadata=\"{}\"",
                    authority.url(paths::RESOURCE_METADATA)
                ));
            }
            // A challenge must have a field.
            if fields.is_empty() {
                fields.push("realm=\"audiobookshelf-mcp\"".into());
            }
            let header = format!("Bearer {}", fields.join(", "));
            reply::with_header(reply::refusal(status, message), WWW_AUTHENTICATE, &header)
        };
        let unauthorized = |error| {
            let message = match authority {
                Some(_) => "Connect this app, or connect it again: it has to sign in with OAuth.",
                None => {
                    "Send this server's MCP_AUTH_TOKEN in the header `Authorization: Bearer …`."
                }
            };
            challenge(StatusCode::UNAUTHORIZED, error, server.scopes(), message)
        };
        match self {
            Self::UntrustedOrigin => reply::refusal(
                StatusCode::FORBIDDEN,
                "This Origin is not in MCP_ALLOWED_ORIGINS.",
            ),
            Self::NoWayToAuthenticate => reply::refusal(
                StatusCode::SERVICE_UNAVAILABLE,
                "This server has an Audiobookshelf key but no way to tell who is calling, so it serves nobody. \
                 Set MCP_AUTH_TOKEN to 32 or more random characters, and send it as a bearer token. \
                 Or set BASE_URL and AUTH_SECRET, so that people sign in.",
            ),
            Self::NoToken => unauthorized(None),
            Self::WrongToken => unauthorized(Some("invalid_token")),
            Self::CannotTell(error) => {
                reply::refusal(StatusCode::SERVICE_UNAVAILABLE, error.to_string())
            }
            Self::InsufficientScope(scopes, message) => challenge(
                StatusCode::FORBIDDEN,
                Some("insufficient_scope"),
                scopes,
                &message,
            ),
        }
    }
}
