//! The server over HTTP: routing, who is calling, and the Streamable HTTP transport.

mod access;
mod dialog;
mod endpoint;
mod headers;
mod home;
mod reply;

use std::rc::Rc;

use http::{Method, Request, Response, StatusCode};
use serde_json::json;

use crate::config::{Config, ConfigError};
use crate::mcp::Server;
use crate::ports::{Body, Ports};

const ENDPOINT: &str = "/api/mcp";

pub struct Site {
    /// With unreadable settings, the site can only say so.
    server: Result<Rc<Server>, ConfigError>,
}

impl Site {
    pub fn new(config: Result<Config, ConfigError>, ports: Ports) -> Self {
        let log = ports.log.clone();
        let server = config.and_then(|config| Server::new(config, ports));
        let problem = match &server {
            Ok(server) => server.warning().map(str::to_owned),
            Err(error) => Some(error.to_string()),
        };
        if let Some(problem) = problem {
            log.line(&json!({"event": "settings", "problem": problem}).to_string());
        }
        Self {
            server: server.map(Rc::new),
        }
    }

    pub fn server(&self) -> Option<&Rc<Server>> {
        self.server.as_ref().ok()
    }

    pub async fn handle(&self, request: Request<Body>) -> Response<Body> {
        let path = request.uri().path().trim_end_matches('/');
        let is_read = matches!(*request.method(), Method::GET | Method::HEAD);
        match (path, &self.server) {
            (ENDPOINT, Ok(server)) => endpoint::handle(server, request).await,
            (ENDPOINT, Err(error)) => reply::refusal(
                StatusCode::SERVICE_UNAVAILABLE,
                format!("A setting must be corrected: {error}"),
            ),
            ("/healthz", Ok(_)) if is_read => {
                reply::json(StatusCode::OK, json!({"status": "ok"}).to_string())
            }
            ("/healthz", Err(_)) if is_read => reply::json(
                StatusCode::SERVICE_UNAVAILABLE,
                json!({"status": "misconfigured"}).to_string(),
            ),
            ("", server) if is_read => {
                home::page(server.as_ref().map(|server| &*server.config), request.uri())
            }
            _ => reply::refusal(
                StatusCode::NOT_FOUND,
                format!("Nothing is here. The MCP endpoint is {ENDPOINT}."),
            ),
        }
    }
}

#[cfg(test)]
mod tests;
