//! Streamable HTTP by hand.

use reqwest::header::{HeaderMap, HeaderName};
use reqwest::{Method, RequestBuilder, Response};
use serde_json::{Value, json};

use super::{Profile, Server, http_client, initialize, patiently};

/// A caller. It sends the headers that a good client would, less those that a test changes.
#[derive(Clone)]
pub struct RawHttp {
    server: Server,
    http: reqwest::Client,
    changes: Vec<(HeaderName, Option<String>)>,
}

impl RawHttp {
    pub(super) fn new(server: Server) -> Self {
        Self {
            server,
            http: http_client(),
            changes: Vec::new(),
        }
    }

    pub fn with(&self, header: &'static str, value: &str) -> Self {
        self.changed(header, Some(value.into()))
    }

    pub fn without(&self, header: &'static str) -> Self {
        self.changed(header, None)
    }

    fn changed(&self, header: &'static str, value: Option<String>) -> Self {
        let mut caller = self.clone();
        caller
            .changes
            .push((HeaderName::from_static(header), value));
        caller
    }

    /// The same caller and session, reaching another instance.
    pub fn at(&self, server: &Server) -> Self {
        Self {
            server: server.clone(),
            ..self.clone()
        }
    }

    /// This caller, in a new session.
    pub async fn handshake(&self, profile: Profile) -> Self {
        let response = self.post(&initialize(profile)).await;
        assert_eq!(response.status(), 200, "initialize");
        let session = response
            .headers()
            .get("mcp-session-id")
            .and_then(|id| id.to_str().ok())
            .map(String::from);
        let caller = self
            .with("mcp-protocol-version", profile.revision)
            .changed("mcp-session-id", session);
        let ready = caller
            .post(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}))
            .await;
        assert_eq!(ready.status(), 202, "notifications/initialized");
        caller
    }

    /// A request with the headers that go with `message`, and no body yet.
    pub fn request(&self, method: Method, path: &str, message: &Value) -> RequestBuilder {
        let revision =
            message["params"]["_meta"]["io.modelcontextprotocol/protocolVersion"].as_str();
        let usual = [
            ("accept", Some("application/json, text/event-stream".into())),
            ("content-type", Some("application/json".into())),
            (
                "authorization",
                self.server.token().map(|token| format!("Bearer {token}")),
            ),
            ("mcp-protocol-version", revision.map(String::from)),
            (
                "mcp-method",
                revision.and(message["method"].as_str()).map(String::from),
            ),
            (
                "mcp-name",
                revision
                    .and(message["params"]["name"].as_str())
                    .map(String::from),
            ),
        ];
        let mut headers = HeaderMap::new();
        for (name, value) in usual
            .map(|(name, value)| (HeaderName::from_static(name), value))
            .iter()
            .chain(&self.changes)
        {
            match value {
                Some(value) => headers.insert(name, value.parse().expect("a header value")),
                None => headers.remove(name),
            };
        }
        let origin = self.server.origin().expect("an HTTP runtime");
        self.http
            .request(method, format!("{origin}{path}"))
            .headers(headers)
    }

    pub async fn send(&self, method: Method, path: &str) -> Response {
        patiently(path, self.request(method, path, &Value::Null).send())
            .await
            .expect("a response")
    }

    pub async fn post(&self, message: &Value) -> Response {
        let request = self
            .request(Method::POST, "/api/mcp", message)
            .body(message.to_string());
        patiently("a response", request.send())
            .await
            .expect("a response")
    }

    /// The status and the first message of the answer.
    pub async fn ask(&self, message: &Value) -> (u16, Value) {
        let response = self.post(message).await;
        (
            response.status().as_u16(),
            Events::of(response).next().await.unwrap_or_default(),
        )
    }
}

/// The messages in a response, whether it is one JSON document or an event stream.
pub struct Events {
    response: Response,
    buffer: Vec<u8>,
}

impl Events {
    pub fn of(response: Response) -> Self {
        Self {
            response,
            buffer: Vec::new(),
        }
    }

    /// The next line of the body, comments included.
    pub async fn line(&mut self) -> Option<String> {
        while !self.buffer.contains(&b'\n') {
            match patiently("more of the response", self.response.chunk())
                .await
                .expect("a whole body")
            {
                Some(chunk) => self.buffer.extend(chunk),
                None if self.buffer.is_empty() => return None,
                None => self.buffer.push(b'\n'),
            }
        }
        let end = self.buffer.iter().position(|&byte| byte == b'\n')?;
        Some(
            String::from_utf8(self.buffer.drain(..=end).collect())
                .expect("UTF-8")
                .trim_end()
                .into(),
        )
    }

    pub async fn next(&mut self) -> Option<Value> {
        loop {
            let line = self.line().await?;
            if let Ok(message) = serde_json::from_str(line.strip_prefix("data:").unwrap_or(&line)) {
                return Some(message);
            }
        }
    }
}
