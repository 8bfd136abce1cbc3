//! Tests of the sign-in rules and of behaviour that depends on time. The rest is tested end to end.

mod cancelled_writes;
mod clients;
mod connected;
mod ended_users;
mod household;
mod lifetimes;
mod limits;
mod mock_upstream;
mod openid;
mod pages;
mod protocol;
mod scopes;
mod sessions;
mod standards;
mod store;
mod test_clients;
mod test_site;
mod tokens;

use futures_channel::mpsc::unbounded;
use futures_executor::block_on;
use http::Request;
use serde_json::{Value, json};

use super::*;
use crate::auth::Caller;
use crate::mcp::tests::{TOKEN, delete_call, world};
use crate::mcp::{CONFIRMATION_LIFETIME, Dialog};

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

#[test]
fn the_client_is_told_to_close_a_dialog_that_has_expired() {
    let (config, test, _) = world();
    let dialogs = dialog::Dialogs::new(test.ports, &Caller::operator(&config, ""), "");
    let (outbox, mut messages) = unbounded();
    block_on(dialogs.ask(&json!(1), &Dialog::new("ticket".into(), "Sure?"), &outbox));
    let [question, notice] =
        [(); 2].map(|()| messages.try_recv().unwrap().parse::<Value>().unwrap());
    assert_eq!(notice["method"], "notifications/cancelled");
    assert_eq!(notice["params"]["requestId"], question["id"]);
}
