//! The server over HTTP: routing, who is calling, and the Streamable HTTP transport.

mod access;
mod account;
mod approval;
mod cookie;
mod dialog;
mod endpoint;
mod headers;
mod home;
mod narration;
mod oauth;
mod page;
mod reply;
mod sign_in;
mod sign_in_routes;
mod visitor;

use std::cell::Cell;
use std::rc::Rc;

use http::{Method, Request, Response, StatusCode};
use serde_json::json;

pub use self::narration::byte_range;
use crate::config::{Config, ConfigError};
use crate::mcp::{BegunWrites, Server};
use crate::oauth::AuthorizationServer;
use crate::oauth::paths::RESOURCE as ENDPOINT;
use crate::ports::{Body, Ports};

pub struct Site {
    /// With unreadable settings, the site can only say so.
    server: Result<Rc<Server>, ConfigError>,
    has_claimed_generation: Cell<bool>,
}

impl Site {
    pub fn new(config: Result<Config, ConfigError>, ports: Ports) -> Self {
        let log = ports.log.clone();
        let server = config
            .and_then(Config::for_http)
            .and_then(|config| Server::new(config, ports))
            .map(Server::among_other_instances);
        let problem = match &server {
            Ok(server) => server.warning().map(str::to_owned),
            Err(error) => Some(error.to_string()),
        };
        if let Some(problem) = problem {
            log.line(&json!({"event": "settings", "problem": problem}).to_string());
        }
        Self {
            server: server.map(Rc::new),
            has_claimed_generation: Cell::new(false),
        }
    }

    pub fn server(&self) -> Option<&Rc<Server>> {
        self.server.as_ref().ok()
    }

    /// A new `AUTH_SECRET` is noted at the first request. If the store fails, the next tries again.
    async fn claim_generation(&self) {
        if !self.has_claimed_generation.get()
            && let Some(authority) = self
                .server()
                .and_then(|server| AuthorizationServer::of(server))
        {
            self.has_claimed_generation
                .set(authority.claim_generation().await.is_ok());
        }
    }

    /// For a caller that reads every response to its end.
    pub async fn handle(&self, request: Request<Body>) -> Response<Body> {
        self.handle_cancellable(request, BegunWrites::channel().0)
            .await
    }

    /// The future and the response may be dropped at any time. A write that has begun goes on in `writes`.
    pub async fn handle_cancellable(
        &self,
        request: Request<Body>,
        writes: BegunWrites,
    ) -> Response<Body> {
        self.claim_generation().await;
        let path = request.uri().path().trim_end_matches('/');
        let is_read = matches!(*request.method(), Method::GET | Method::HEAD);
        match (path, &self.server) {
            (ENDPOINT, Ok(server)) => endpoint::handle(server, request, writes).await,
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
            ("/style.css", _) if is_read => page::style_sheet(),
            (_, server) => {
                let page = match server.as_deref().ok().and_then(AuthorizationServer::of) {
                    Some(authority) => sign_in_routes::handle(&authority, request).await,
                    None => None,
                };
                page.unwrap_or_else(|| {
                    let message = format!("Nothing is here. The MCP endpoint is {ENDPOINT}.");
                    reply::refusal(StatusCode::NOT_FOUND, message)
                })
            }
        }
    }
}

#[cfg(test)]
mod tests;
