//! Starts the built server on one of its runtimes and talks to it. `docs/development/testing.md` has the settings.

mod abs;
mod api;
mod browser;
mod checks;
mod client;
mod dialog;
mod process;
mod raw_http;
mod raw_stdio;
mod runtime;
mod scene;
mod server;

use std::time::Duration;

pub use abs::Abs;
pub use api::Api;
pub use browser::{BASE_URL, Browser, header};
pub use client::{Client, Failure, Outcome, Profile};
pub use dialog::Answer;
pub use raw_http::{Events, RawHttp};
pub use raw_stdio::{RawStdio, initialize, modern, tool_call};
pub use runtime::{Runtime, program};
pub use scene::Scene;
pub use server::{Launch, MCP_TOKEN, Server};

/// Newest first. The first has no handshake, and the last two have no dialogs.
pub const REVISIONS: [&str; 5] = [
    "2026-07-28",
    "2025-11-25",
    "2025-06-18",
    "2025-03-26",
    "2024-11-05",
];

/// Long enough for a loaded machine, so that only a hang reaches it.
const PATIENCE: Duration = Duration::from_secs(120);

/// Fails the test, where it would otherwise hang.
pub async fn patiently<T>(what: &str, work: impl Future<Output = T>) -> T {
    tokio::time::timeout(PATIENCE, work)
        .await
        .unwrap_or_else(|_| panic!("gave up waiting for {what}"))
}

pub async fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    patiently(what, async {
        while !holds() {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    })
    .await;
}

/// A client that uses no proxy and follows no redirect.
pub fn http_client() -> reqwest::Client {
    let builder = reqwest::Client::builder()
        .no_proxy()
        .redirect(reqwest::redirect::Policy::none());
    builder.build().expect("an HTTP client")
}
