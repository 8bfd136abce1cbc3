use audiobookshelf_mcp::ports::Body;
use http::{HeaderMap, HeaderName, HeaderValue, Request, Response};

use super::first_line;

/// An HTTP message: `METHOD TARGET` or a status, then headers, an empty line and a body.
pub(crate) struct Wire {
    start: String,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

impl Wire {
    /// Leaves out the headers that no host would pass on.
    pub(crate) fn parse(input: &[u8]) -> Self {
        let (start, mut rest) = first_line(input);
        let mut headers = HeaderMap::new();
        loop {
            let line;
            (line, rest) = first_line(rest);
            let Some(colon) = line.iter().position(|byte| *byte == b':') else {
                break;
            };
            let name = HeaderName::from_bytes(&line[..colon]);
            let value = HeaderValue::from_bytes(line[colon + 1..].trim_ascii());
            if let (Ok(name), Ok(value)) = (name, value) {
                headers.append(name, value);
            }
        }
        Self {
            start: String::from_utf8_lossy(start).into(),
            headers,
            body: rest.into(),
        }
    }

    pub(crate) fn request(&self, origin: &str) -> Option<Request<Body>> {
        let (method, path) = self.start.split_once(" /")?;
        let request = Request::builder().method(method);
        let request = request.uri(format!("{origin}/{path}"));
        let mut request = request.body(self.body.clone().into()).ok()?;
        *request.headers_mut() = self.headers.clone();
        Some(request)
    }

    pub(crate) fn response(&self) -> Response<Body> {
        let mut response = Response::new(self.body.clone().into());
        *response.status_mut() = self.start.parse().unwrap_or_default();
        *response.headers_mut() = self.headers.clone();
        response
    }
}
