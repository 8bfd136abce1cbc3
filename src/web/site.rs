//! Routes each HTTP request to its handler.

use std::cell::Cell;
use std::rc::Rc;

use futures_util::future::join;
use http::header::ACCEPT;
use http::{Method, Request, Response, StatusCode};
use serde::Serialize;

use super::access::authorization_server;
use super::log::Event;
use super::page::Notice;
use super::pages::home;
use super::{endpoint, page, reply, sign_in_routes};
use crate::config::{Config, ConfigError};
use crate::mcp::{Server, TaskQueue};

use crate::oauth::paths::RESOURCE as ENDPOINT;
use crate::outbound::header_text;
use crate::ports::{Body, Ports};

pub struct Site {
    /// If the settings are invalid, the site only reports the error.
    server: Result<Rc<Server>, ConfigError>,
    has_registered_secret: Cell<bool>,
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
            Event::Settings { problem: &problem }.write_to(&*log);
        }
        Self {
            server: server.map(Rc::new),
            has_registered_secret: Cell::new(false),
        }
    }

    pub fn server(&self) -> Option<&Rc<Server>> {
        self.server.as_ref().ok()
    }

    /// Records the current `AUTH_SECRET` at the first request. If the store fails, the next request
    /// tries again.
    async fn register_secret(&self) {
        if !self.has_registered_secret.get()
            && let Some(auth) = self
                .server()
                .and_then(|server| authorization_server(server))
        {
            self.has_registered_secret
                .set(auth.register_secret().await.is_ok());
        }
    }

    /// Handles a request, for a caller that reads every response to its end.
    pub async fn handle(&self, request: Request<Body>) -> Response<Body> {
        self.handle_cancellable(request, TaskQueue::channel().0)
            .await
    }

    /// Handles a request whose future and response may be dropped at any time. A write that has
    /// begun continues in `tasks`.
    pub async fn handle_cancellable(
        &self,
        request: Request<Body>,
        tasks: TaskQueue,
    ) -> Response<Body> {
        let path = request.uri().path().trim_end_matches('/');
        // A call runs while the secret is recorded, since a token made under another one is refused
        // either way.
        if let (ENDPOINT, Ok(server)) = (path, &self.server) {
            let response = endpoint::handle(server, request, tasks);
            return join(self.register_secret(), response).await.1;
        }
        self.register_secret().await;
        let is_read = matches!(*request.method(), Method::GET | Method::HEAD);
        match (path, &self.server) {
            (ENDPOINT, Err(error)) => reply::error(
                StatusCode::SERVICE_UNAVAILABLE,
                format!("A setting must be corrected: {error}"),
            ),
            ("/healthz", Ok(_)) if is_read => health(StatusCode::OK, "ok"),
            ("/healthz", Err(_)) if is_read => {
                health(StatusCode::SERVICE_UNAVAILABLE, "misconfigured")
            }
            ("", server) if is_read => {
                home::page(server.as_ref().map(|server| &*server.config), request.uri())
            }
            ("/style.css", _) if is_read => page::style_sheet(),
            (_, server) => {
                let accepted = header_text(request.headers(), ACCEPT).unwrap_or_default();
                let wants_page = is_read || accepted.contains("text/html");
                let page = match server.as_deref().ok().and_then(authorization_server) {
                    Some(auth) => sign_in_routes::handle(&auth, request).await,
                    None => None,
                };
                page.unwrap_or_else(|| not_found(wants_page))
            }
        }
    }
}

/// An MCP client that posts to the wrong address gets JSON-RPC, which is the form that it shows.
fn not_found(wants_page: bool) -> Response<Body> {
    let text = format!("Nothing is here. The MCP endpoint is {ENDPOINT}.");
    if !wants_page {
        return reply::error(StatusCode::NOT_FOUND, text);
    }
    let notice = Notice {
        title: "Not found",
        text: &text,
        link: Some(("Go to the front page", "/")),
    };
    page::show(StatusCode::NOT_FOUND, &notice)
}

fn health(code: StatusCode, status: &'static str) -> Response<Body> {
    #[derive(Serialize)]
    struct Health {
        status: &'static str,
    }
    reply::json(code, reply::to_json(&Health { status }))
}
