//! Authenticates callers of the MCP endpoint.

use headers::HeaderMapExt;
use headers::authorization::{Authorization, Bearer};
use http::header::{ORIGIN, WWW_AUTHENTICATE};
use http::request::Parts;
use http::{Response, StatusCode};
use serde_json::{Value, json};
use url::{Host, Url};

use super::reply;
use crate::auth::{Caller, Scope, Scopes};
use crate::config::Config;
use crate::error::Error;
use crate::mcp::Server;
use crate::oauth::{AuthorizationServer, paths, scope_text};
use crate::outbound::header_text;
use crate::ports::{Body, StoreError};

/// Hosted connectors call from their vendors' servers, and may name the chat site as their origin.
const HOSTED_CONNECTORS: [&str; 3] = [
    "https://claude.ai",
    "https://claude.com",
    "https://chatgpt.com",
];

pub(super) enum AccessError {
    UntrustedOrigin,
    /// The server has an API key but no way to authenticate callers, so anyone could use the key.
    AuthNotConfigured,
    MissingToken,
    InvalidToken,
    /// The token may be valid, so the client must not be told to drop it.
    StoreUnavailable(StoreError),
    /// The scopes include those already granted, because some clients replace theirs with a
    /// challenge's.
    InsufficientScope(Scopes, String),
}

/// Returns `None` if sign-in is not configured.
pub(super) fn authorization_server(server: &Server) -> Option<AuthorizationServer<'_>> {
    AuthorizationServer::new(&server.config, &server.ports, server.scopes())
}

pub(super) async fn caller(server: &Server, request: &Parts) -> Result<Caller, AccessError> {
    let config = &server.config;
    if request.headers.contains_key(ORIGIN) && !is_trusted_origin(config, request) {
        return Err(AccessError::UntrustedOrigin);
    }
    if config.auth_token.is_none() && config.sign_in.is_none() {
        return match config.api_key {
            Some(_) => Err(AccessError::AuthNotConfigured),
            // There is nothing to protect yet: the tools are listed, and each call explains the set-up.
            None => Ok(Caller::operator(config, "")),
        };
    }
    let bearer = request.headers.typed_get::<Authorization<Bearer>>();
    let token = bearer.as_ref().map(|bearer| bearer.token().trim_end());
    let token = token
        .filter(|token| !token.is_empty())
        .ok_or(AccessError::MissingToken)?;
    if config
        .auth_token
        .as_ref()
        .is_some_and(|ours| ours.matches(token))
    {
        return Ok(Caller::operator(config, token));
    }
    let auth = authorization_server(server).ok_or(AccessError::InvalidToken)?;
    let caller = auth
        .tokens()
        .caller(token)
        .await
        .map_err(AccessError::StoreUnavailable)?;
    caller.ok_or(AccessError::InvalidToken)
}

fn is_trusted_origin(config: &Config, request: &Parts) -> bool {
    let origin = header_text(&request.headers, ORIGIN)
        .unwrap_or_default()
        .to_lowercase();
    if config.allowed_origins.contains(&origin) || config.base_url() == Some(&origin) {
        return true;
    }
    // With sign-in, each request needs a token, which a browser does not add by itself.
    if config.sign_in.is_some() && HOSTED_CONNECTORS.contains(&&*origin) {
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

impl AccessError {
    /// Converts the error of a call that authorizing again would fix.
    pub(super) fn of_call(caller: &Caller, error: &Error) -> Self {
        let Some(needed) = error.required_scope.and_then(Scope::named) else {
            return Self::InvalidToken;
        };
        let scopes = caller.scopes.iter().copied().chain([needed]);
        Self::InsufficientScope(scopes.collect(), error.message.clone())
    }

    /// Answers a call that was denied with the JSON-RPC response `json`. For a missing scope, a tool's
    /// result repeats the challenge, because that is where ChatGPT looks for it.
    pub(super) fn response_to_call(self, server: &Server, json: &str) -> Response<Body> {
        let response = self.response(server);
        let mut message: Value = serde_json::from_str(json).unwrap_or_default();
        if response.status() == StatusCode::FORBIDDEN
            && let Some(header) = header_text(response.headers(), WWW_AUTHENTICATE)
            && let Some(result) = message.get_mut("result")
        {
            let challenge =
                format!("{header}, error_description=\"This app needs a further permission.\"");
            result["_meta"]["mcp/www_authenticate"] = json!([challenge]);
            let with_result = reply::json(response.status(), message.to_string());
            return reply::with_header(with_result, WWW_AUTHENTICATE, header);
        }
        response
    }

    pub(super) fn response(self, server: &Server) -> Response<Body> {
        let auth = authorization_server(server);
        let challenge = |status, error: Option<&str>, scopes: Scopes, message: &str| {
            let mut fields = Vec::from_iter(error.map(|error| format!("error=\"{error}\"")));
            if let Some(auth) = &auth {
                fields.push(format!("scope=\"{}\"", scope_text(&scopes)));
                fields.push(format!(
                    "resource_metadata=\"{}\"",
                    auth.url(paths::RESOURCE_METADATA)
                ));
            }
            // A challenge must have a field.
            if fields.is_empty() {
                fields.push("realm=\"audiobookshelf-mcp\"".into());
            }
            let header = format!("Bearer {}", fields.join(", "));
            reply::with_header(reply::error(status, message), WWW_AUTHENTICATE, &header)
        };
        let unauthorized = |error| {
            let message = match auth {
                Some(_) => "Connect this app, or connect it again: it has to sign in with OAuth.",
                None => {
                    "Send this server's MCP_AUTH_TOKEN in the header `Authorization: Bearer …`."
                }
            };
            challenge(StatusCode::UNAUTHORIZED, error, server.scopes(), message)
        };
        match self {
            Self::UntrustedOrigin => reply::error(
                StatusCode::FORBIDDEN,
                "This Origin is not in MCP_ALLOWED_ORIGINS.",
            ),
            Self::AuthNotConfigured => reply::error(
                StatusCode::SERVICE_UNAVAILABLE,
                "This server has an Audiobookshelf key but no way to tell who is calling, so it serves nobody. \
                 Set MCP_AUTH_TOKEN to 32 or more random characters, and send it as a bearer token. \
                 Or set BASE_URL and AUTH_SECRET, so that people sign in.",
            ),
            Self::MissingToken => unauthorized(None),
            Self::InvalidToken => unauthorized(Some("invalid_token")),
            Self::StoreUnavailable(error) => {
                reply::error(StatusCode::SERVICE_UNAVAILABLE, error.to_string())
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
