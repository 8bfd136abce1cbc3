//! What depends on time, and the rules of sign-in. The rest is tested end to end, on the real component.

mod actors;
mod clients;
mod connected;
mod household;
mod lifetimes;
mod pages;
mod scopes;
mod sessions;
mod store;
mod tokens;
mod upstream;
mod world;

use futures_executor::block_on;
use serde_json::Value;

use super::*;
use crate::mcp::CONFIRMATION_LIFETIME;
use crate::mcp::tests::{TOKEN, delete_call, world};

#[test]
fn a_dialog_that_nobody_answers_ends_in_no_after_five_minutes() {
    let (config, test, deletions) = world();
    let started = test.ports.clock.now();
    let request = Request::post("http://127.0.0.1/api/mcp")
        .header("authorization", format!("Bearer {TOKEN}"))
        .header("content-type", "application/json")
        .header("mcp-session-id", "2025-11-25.dialogs.0")
        .body(delete_call(&Value::Null).to_string().into());
    let site = Site::new(Ok(config), test.ports.clone());
    let (head, body) = block_on(site.handle(request.unwrap())).into_parts();
    let body =
        String::from_utf8(block_on(body.collect(&head.headers, usize::MAX)).unwrap()).unwrap();

    assert!(body.contains(r#""code":"declined""#), "{body}");
    assert_eq!(
        test.ports.clock.since(started).as_secs(),
        CONFIRMATION_LIFETIME.as_secs()
    );
    assert_eq!(deletions.get(), 0);
}
