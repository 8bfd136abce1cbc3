//! What depends on time. The rest of the protocol is tested end to end, on the real component.

use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use futures_channel::mpsc::{UnboundedReceiver, unbounded};
use futures_executor::block_on;
use serde_json::{Value, json};

use super::*;
use crate::config::Config;
use crate::config::tests::read;
use crate::ports::testing::TestPorts;

pub const TOKEN: &str = "0123456789abcdef0123456789abcdef";

/// An Audiobookshelf with one progress record, and how often that has been deleted.
pub fn world() -> (Config, TestPorts, Rc<Cell<usize>>) {
    let deletions = Rc::new(Cell::new(0));
    let counter = deletions.clone();
    let test = TestPorts::new(move |request| {
        if request.method() == http::Method::DELETE {
            counter.set(counter.get() + 1);
            return Ok(http::Response::new("OK".into()));
        }
        let user = json!({"id": "u", "mediaProgress": [{"id": "p", "libraryItemId": "b"}]});
        Ok(http::Response::new(user.to_string().into()))
    });
    let settings = [
        ("AUDIOBOOKSHELF_URL", "https://abs.example"),
        ("AUDIOBOOKSHELF_API_KEY", "key"),
        ("MCP_AUTH_TOKEN", TOKEN),
    ];
    (read(&settings).unwrap(), test, deletions)
}

pub fn delete_call(token: &Value) -> Value {
    let arguments = json!({"media_progress_id": "p", "confirm_token": token});
    json!({"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": {"name": "delete_media_progress", "arguments": arguments}})
}

struct Conversation {
    connection: Connection,
    messages: UnboundedReceiver<String>,
    test: TestPorts,
    deletions: Rc<Cell<usize>>,
}

impl Conversation {
    fn start(capabilities: Value) -> Self {
        let (config, test, deletions) = world();
        let (outbox, messages) = unbounded();
        let connection = Connection::new(
            Server::new(config, test.ports.clone()).unwrap().into(),
            outbox,
        );
        let mut conversation = Self {
            connection,
            messages,
            test,
            deletions,
        };
        let params = json!({"protocolVersion": "2025-11-25", "capabilities": capabilities});
        conversation
            .send(json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": params}));
        conversation
    }

    fn send(&mut self, message: Value) -> Value {
        block_on(self.connection.handle(message.to_string().as_bytes()));
        self.messages
            .try_recv()
            .map_or(Value::Null, |json| json.parse().unwrap())
    }
}

#[test]
fn a_token_lasts_five_minutes() {
    for (seconds, deletions) in [(299, 1), (300, 0)] {
        let mut conversation = Conversation::start(json!({}));
        let prompt = conversation.send(delete_call(&Value::Null));
        conversation
            .test
            .clock
            .advance(Duration::from_secs(seconds));
        conversation.send(delete_call(
            &prompt["result"]["structuredContent"]["confirm_token"],
        ));
        assert_eq!(conversation.deletions.get(), deletions, "after {seconds} s");
    }
}

#[test]
fn a_dialog_can_be_answered_for_five_minutes() {
    for (seconds, deletions) in [(299, 1), (300, 0)] {
        let mut conversation = Conversation::start(json!({"elicitation": {}}));
        let question = conversation.send(delete_call(&Value::Null));
        conversation
            .test
            .clock
            .advance(Duration::from_secs(seconds));
        let response = conversation
            .send(json!({"jsonrpc": "2.0", "id": question["id"], "result": {"action": "accept"}}));
        assert_eq!(
            (&response["id"], &response["result"]["isError"]),
            (&json!(2), &json!(deletions == 0))
        );
        assert_eq!(conversation.deletions.get(), deletions, "after {seconds} s");
    }
}

#[test]
fn a_yes_after_the_call_was_cancelled_does_nothing() {
    let mut conversation = Conversation::start(json!({"elicitation": {}}));
    let question = conversation.send(delete_call(&Value::Null));
    conversation.send(
        json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 2}}),
    );
    let response = conversation
        .send(json!({"jsonrpc": "2.0", "id": question["id"], "result": {"action": "accept"}}));
    assert_eq!((response, conversation.deletions.get()), (Value::Null, 0));
}
