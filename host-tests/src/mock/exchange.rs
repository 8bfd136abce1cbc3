//! A request as the routes see it, and their answer.

use std::io::Write;

use bytes::Bytes;
use flate2::Compression;
use flate2::write::GzEncoder;
use http::{HeaderMap, StatusCode};
use serde_json::Value;

#[derive(Clone, Debug)]
pub struct Request {
    pub method: String,
    /// As sent, base path included.
    pub path: String,
    pub query: String,
    pub headers: HeaderMap,
    pub bytes: Bytes,
    /// The body, if it was JSON.
    pub body: Value,
}

impl Request {
    pub fn param(&self, name: &str) -> Option<String> {
        form_urlencoded::parse(self.query.as_bytes())
            .find(|(key, _)| key == name)
            .map(|(_, value)| value.into_owned())
    }

    pub fn is_on(&self, name: &str) -> bool {
        self.param(name).is_some_and(|value| value == "1")
    }

    pub fn includes(&self, part: &str) -> bool {
        self.param("include")
            .is_some_and(|list| list.split(',').any(|entry| entry == part))
    }

    /// A whole-number parameter, or `default` where it is absent or 0.
    pub fn count(&self, name: &str, default: usize) -> usize {
        let value = self.param(name).and_then(|value| value.parse().ok());
        value.filter(|&value| value > 0).unwrap_or(default)
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    /// The method, path and query, less the random parameter that gets past a cache.
    pub fn target(&self) -> String {
        let query = self.query.split('&').filter(|part| !part.starts_with("_="));
        let query = Vec::from_iter(query).join("&");
        format!("{} {}?{query}", self.method, self.path)
    }

    /// A few routes take a POST and change nothing.
    pub fn is_write(&self) -> bool {
        let reads = [
            "/items/batch/get",
            "/filesystem/pathexists",
            "/api/authorize",
        ];
        self.path.ends_with("-continue-listening")
            || (self.method != "GET" && !reads.iter().any(|route| self.path.ends_with(route)))
    }
}

#[derive(Clone, Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: Vec<(&'static str, String)>,
    pub body: Bytes,
}

impl Reply {
    pub fn new(status: u16, content_type: &str, body: impl Into<Bytes>) -> Self {
        Self {
            status,
            headers: vec![("content-type", content_type.into())],
            body: body.into(),
        }
    }

    pub fn json(value: Value) -> Self {
        Self::new(200, "application/json; charset=utf-8", value.to_string())
    }

    /// A status with its standard phrase as the body.
    pub fn status(status: u16) -> Self {
        let phrase = StatusCode::from_u16(status)
            .ok()
            .and_then(|code| code.canonical_reason());
        Self::new(
            status,
            "text/plain; charset=utf-8",
            phrase.unwrap_or_default(),
        )
    }

    /// Audiobookshelf labels its own messages as HTML too, though they are plain text.
    pub fn html(status: u16, body: impl Into<String>) -> Self {
        Self::new(status, "text/html; charset=utf-8", body.into())
    }

    /// The web framework's own error page.
    pub fn error_page(status: u16, message: &str) -> Self {
        Self::html(
            status,
            format!(
                "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
                 <title>Error</title>\n</head>\n<body>\n<pre>{message}</pre>\n</body>\n</html>\n"
            ),
        )
    }

    pub fn gzipped(mut self) -> Self {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
        encoder.write_all(&self.body).expect("memory");
        self.body = encoder.finish().expect("memory").into();
        self.header("content-encoding", "gzip")
    }

    pub fn header(mut self, name: &'static str, value: impl Into<String>) -> Self {
        self.headers.push((name, value.into()));
        self
    }
}

/// How a route ends early.
pub(super) enum Stop {
    Reply(Reply),
    /// A real server's process would exit here.
    Exit(&'static str),
}

impl Stop {
    pub(super) fn status(status: u16) -> Self {
        Self::Reply(Reply::status(status))
    }

    pub(super) fn message(status: u16, message: &str) -> Self {
        Self::Reply(Reply::html(status, message))
    }
}

pub(super) type Outcome = Result<Reply, Stop>;

/// Ends the route with a bare status unless `condition` holds.
pub(super) fn require(condition: bool, status: u16) -> Result<(), Stop> {
    if condition {
        Ok(())
    } else {
        Err(Stop::status(status))
    }
}

/// Ends the route with a 400 unless `condition` holds.
pub(super) fn validate(condition: bool, message: &str) -> Result<(), Stop> {
    if condition {
        Ok(())
    } else {
        Err(Stop::message(400, message))
    }
}
