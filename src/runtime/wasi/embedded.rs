//! The `audiobookshelf:mcp/handler` export, which `wit/world.wit` documents.

use std::cell::RefCell;
use std::time::Duration;

use futures_channel::mpsc::{UnboundedReceiver, unbounded};
use wstd::runtime::block_on;

use self::bindings::exports::audiobookshelf::mcp::handler::{Guest, GuestConnection, Origin};
use super::background::Background;
use super::setup::{config, server};
use super::state::{SWEEP_SLICE, store, sweep_if_due};
use crate::config::ConfigError;
use crate::mcp::{Connection, Incoming, Message, Response, RpcError};

mod bindings {
    wit_bindgen::generate!({ world: "server" });
}

struct Handler;

bindings::export!(Handler with_types_in bindings);

impl Guest for Handler {
    type Connection = EmbeddedConnection;

    fn required_origins() -> Result<Vec<Origin>, String> {
        let server = server().map_err(|error| error.to_string())?;
        let origins = server.config.required_origins().into_iter();
        let origins = origins.map(|origin| Origin {
            url: origin.url,
            accept_any_certificate: origin.accept_any_certificate,
        });
        Ok(origins.collect())
    }

    fn needs_public_web() -> bool {
        config().is_ok_and(|config| config.needs_public_web())
    }

    fn run_pending(budget_ms: u32) -> bool {
        let budget = Duration::from_millis(budget_ms.into());
        let background = server().ok().and_then(|server| Background::of(&server));
        let has_steps = background.is_some_and(|background| block_on(background.step_all(budget)));
        store().sweep(budget.min(SWEEP_SLICE)) || has_steps
    }
}

struct EmbeddedConnection {
    connection: Result<Connection, ConfigError>,
    messages: RefCell<UnboundedReceiver<String>>,
}

impl GuestConnection for EmbeddedConnection {
    fn new() -> Self {
        let (outbox, messages) = unbounded();
        Self {
            connection: server().map(|server| Connection::new(server, outbox)),
            messages: messages.into(),
        }
    }

    fn exchange(&self, message: String) -> Vec<String> {
        self.handle(message)
    }

    fn handle(&self, message: String) -> Vec<String> {
        let connection = match &self.connection {
            Ok(connection) => connection,
            Err(error) => return Vec::from_iter(config_error_response(&message, error)),
        };
        block_on(async {
            connection.end_unanswered_dialogs().await;
            connection.handle(message.as_bytes()).await;
        });
        // A host that makes an instance for each call is never idle, so it may not call `run-pending`.
        sweep_if_due();
        let mut messages = self.messages.borrow_mut();
        std::iter::from_fn(|| messages.try_recv().ok()).collect()
    }
}

/// Reports invalid settings to a host that did not learn of them from `required-origins`.
fn config_error_response(message: &str, error: &ConfigError) -> Option<String> {
    let Incoming::One(Message::Request(request)) = Incoming::parse(message.as_bytes()) else {
        return None;
    };
    Some(
        Response::error(
            &request.id,
            RpcError::new(RpcError::INTERNAL_ERROR, error.to_string()),
        )
        .json,
    )
}
