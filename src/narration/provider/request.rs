//! Sends one request to a provider.

use http::Method;
use http::header::{CONTENT_LENGTH, CONTENT_TYPE};
use serde_json::Value;

use crate::config::Provider;
use crate::outbound::{self, Failure, Kind, Reply, openai};
use crate::ports::{Body, Ports, TransportError};

/// Sends a POST if there is a body, and otherwise a GET. `target` may have a query.
pub(super) async fn send(
    ports: &Ports,
    provider: &Provider,
    kind: Kind,
    target: &str,
    body: Option<Value>,
) -> Result<Reply, Failure> {
    let request = openai::request(&provider.url, provider.api_key.as_ref(), target);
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
