//! Builds HTTP responses. By default they have no CORS headers and must not be cached.

use std::rc::Rc;
use std::time::Duration;

use bytes::Bytes;
use futures_util::stream::{self, LocalBoxStream, StreamExt};
use headers::{CacheControl, HeaderMapExt};
use http::header::{CONTENT_LENGTH, CONTENT_TYPE, RETRY_AFTER, X_CONTENT_TYPE_OPTIONS};
use http::{HeaderName, HeaderValue, Response, StatusCode};
use serde::Serialize;
use serde_json::Value;

use crate::mcp::{self, RpcError};
use crate::ports::{Body, Clock};

/// The interval is well under the idle timeouts of common proxies.
const KEEP_ALIVE_INTERVAL: Duration = Duration::from_secs(15);

pub(super) fn empty(status: StatusCode) -> Response<Body> {
    let mut response = Response::new(Body::empty());
    *response.status_mut() = status;
    response
        .headers_mut()
        .typed_insert(CacheControl::new().with_no_store());
    with_header(response, X_CONTENT_TYPE_OPTIONS, "nosniff")
}

pub(super) fn content(status: StatusCode, media_type: &str, text: String) -> Response<Body> {
    let response = with_header(empty(status), CONTENT_TYPE, media_type);
    with_header(response, CONTENT_LENGTH, &text.len().to_string()).map(|_| text.into())
}

pub(super) fn json(status: StatusCode, json: String) -> Response<Body> {
    content(status, "application/json", json)
}

/// Serializes one of the web layer's own message types, none of which can fail to serialize.
pub(super) fn to_json(message: &impl Serialize) -> String {
    serde_json::to_string(message).unwrap_or_default()
}

/// Rejects a request with a JSON-RPC error, which is the form that MCP clients show.
pub(super) fn error(status: StatusCode, message: impl Into<String>) -> Response<Body> {
    json(
        status,
        mcp::Response::error(&Value::Null, RpcError::invalid_request(message)).json,
    )
}

/// Sends each message as a server-sent event, and a keep-alive comment during pauses.
pub(super) fn event_stream(
    messages: LocalBoxStream<'static, String>,
    clock: Rc<dyn Clock>,
) -> Response<Body> {
    let events = stream::unfold((messages, clock), async |(mut messages, clock)| {
        let event = match clock.timeout(KEEP_ALIVE_INTERVAL, messages.next()).await {
            Ok(message) => format!("event: message\ndata: {}\n\n", message?),
            Err(_) => ": keep-alive\n\n".into(),
        };
        Some((Ok(Bytes::from(event)), (messages, clock)))
    });
    let response = with_header(empty(StatusCode::OK), CONTENT_TYPE, "text/event-stream");
    let response = with_header(response, HeaderName::from_static("x-accel-buffering"), "no");
    response.map(|_| Body::Stream(events.boxed_local()))
}

/// Sets `Retry-After`, rounded up so that a client that obeys it is not refused again.
pub(super) fn retry_after(response: Response<Body>, wait: Duration) -> Response<Body> {
    let seconds = wait.as_millis().div_ceil(1000).max(1);
    with_header(response, RETRY_AFTER, &seconds.to_string())
}

/// Sets a header. An invalid value is left out.
pub(super) fn with_header(
    mut response: Response<Body>,
    name: HeaderName,
    value: &str,
) -> Response<Body> {
    if let Ok(value) = HeaderValue::from_str(value) {
        response.headers_mut().insert(name, value);
    }
    response
}
