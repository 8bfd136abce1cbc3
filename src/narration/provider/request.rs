//! Sends one request to a provider, and reads its JSON without its secrets.

use http::header::{AUTHORIZATION, CONTENT_LENGTH, CONTENT_TYPE, USER_AGENT};
use http::{Method, Request};
use serde_json::Value;

use crate::config::{Provider, Secret};
use crate::outbound::{self, Failure, Kind, Reply};
use crate::ports::{Body, Ports, TransportError};

/// A shorter key is a placeholder for a provider that checks none, and could be any word.
const MIN_SECRET_BYTES: usize = 8;

/// Sends a POST if there is a body, and otherwise a GET. `target` may have a query.
pub(super) async fn send(
    ports: &Ports,
    provider: &Provider,
    kind: Kind,
    target: &str,
    body: Option<Value>,
) -> Result<Reply, Failure> {
    let (path, query) = target.split_once('?').unzip();
    let mut url = provider.url.clone();
    let base = provider.url.path().trim_end_matches('/');
    url.set_path(&format!("{base}/{}", path.unwrap_or(target)));
    url.set_query(query);
    let mut request = Request::get(url.as_str()).header(USER_AGENT, outbound::OUR_USER_AGENT);
    if let Some(key) = &provider.api_key {
        request = request.header(AUTHORIZATION, format!("Bearer {}", key.expose()));
    }
    let request = match body.map(|body| body.to_string()) {
        None => request.body(Body::empty()),
        Some(json) => request
            .method(Method::POST)
            .header(CONTENT_TYPE, "application/json")
            .header(CONTENT_LENGTH, json.len())
            .body(json.into()),
    };
    let mut request = request.map_err(|_| Failure::Transport(TransportError::UnknownHost))?;
    request.headers_mut().extend(provider.headers.clone());
    outbound::exchange(ports, kind, ports.clock.now(), request).await
}

pub(super) fn json_of(reply: &Reply) -> Value {
    crate::json::tree(reply.body.as_deref().unwrap_or_default()).unwrap_or_default()
}

pub(super) fn redacted(provider: &Provider, text: &str) -> String {
    let secrets = provider.secrets.iter().map(Secret::expose);
    secrets
        .filter(|secret| secret.len() >= MIN_SECRET_BYTES)
        .fold(text.into(), |text, secret| {
            text.replace(secret, "[redacted]")
        })
}
