//! Tests of timeouts and of corners of the specification. The rest of the protocol is tested end to
//! end, on the real component.

use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use futures_channel::mpsc::{UnboundedReceiver, unbounded};
use futures_executor::block_on;
use serde_json::{Value, json};

use super::*;
use crate::config::Config;
use crate::config::tests::read;
use crate::testing::TestPorts;

pub(crate) const TOKEN: &str = "0123456789abcdef0123456789abcdef";

/// An Audiobookshelf with one progress record, and how often that has been deleted.
pub(crate) fn world() -> (Config, TestPorts, Rc<Cell<usize>>) {
    let deletions = Rc::new(Cell::new(0));
    let counter = deletions.clone();
    let test = TestPorts::new(move |request| {
        if request.method() == http::Method::DELETE {
            counter.set(counter.get() + 1);
            return Ok(http::Response::new("OK".into()));
        }
        if request.uri().path() != "/api/me" {
            return Ok(http::Response::builder()
                .status(404)
                .body("Not Found".into())
                .unwrap());
        }
        let user = json!({"id": "u", "username": "u", "mediaProgress": [{"id": "p", "libraryItemId": "b"}]});
        Ok(http::Response::new(user.to_string().into()))
    });
    let settings = [
        ("AUDIOBOOKSHELF_URL", "https://abs.example"),
        ("AUDIOBOOKSHELF_API_KEY", "key"),
        ("MCP_AUTH_TOKEN", TOKEN),
    ];
    (read(&settings).unwrap(), test, deletions)
}

pub(crate) fn delete_call(token: &Value) -> Value {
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
        self.next()
    }

    fn next(&mut self) -> Value {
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
        let mut response = conversation
            .send(json!({"jsonrpc": "2.0", "id": question["id"], "result": {"action": "accept"}}));
        if deletions == 0 {
            assert_eq!(response["method"], "notifications/cancelled");
            assert_eq!(response["params"]["requestId"], question["id"]);
            response = conversation.next();
        }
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

#[test]
fn no_notification_is_answered_and_no_error_has_a_null_id() {
    let mut conversation = Conversation::start(json!({}));
    let by_position = json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": [2]});
    assert_eq!(conversation.send(by_position), Value::Null);
    let refusal = conversation.send(json!(42));
    assert_eq!(
        (&refusal["error"]["code"], refusal.get("id")),
        (&json!(-32600), None)
    );
}

#[test]
fn an_answer_is_read_from_the_field_that_was_asked_for() {
    for (form, answer) in [
        (json!({"confirm": true, "note": "fine"}), Answer::Yes),
        (json!({"confirm": false, "remember": true}), Answer::No),
        (json!({"confirmed": false}), Answer::No),
    ] {
        let result = json!({"action": "accept", "content": form});
        assert_eq!(Answer::of(Some(&result)), answer, "{form}");
    }
}

#[test]
fn progress_needs_a_real_token_and_only_grows() {
    let (outbox, mut messages) = unbounded();
    let peer = Peer {
        client: Client::undeclared(Revision::FIRST_STREAMABLE),
        caller: crate::auth::Caller::operator(&world().0, "").into(),
        outbox,
        tasks: TaskQueue::channel().0,
    };
    let mut reported = |request: &Request| {
        let report = call::progress_reporter(request, &peer);
        for done in [5, 2, 5, 7] {
            report(done, 9, "");
        }
        let messages = std::iter::from_fn(|| messages.try_recv().ok());
        Vec::from_iter(
            messages.map(|json| json.parse::<Value>().unwrap()["params"]["progress"].take()),
        )
    };
    let with_token = |token: Value| Request {
        id: json!(1),
        method: "tools/call".into(),
        params: [("_meta".into(), json!({"progressToken": token}))]
            .into_iter()
            .collect(),
    };
    assert!(reported(&with_token(Value::Null)).is_empty());
    let mut request = with_token(json!(0));
    assert_eq!(reported(&request), [5, 7]);
    Dialog::new("ticket".into(), "Sure?").put_answer(&mut request, Answer::Yes);
    assert!(reported(&request).is_empty());
}

#[test]
fn a_no_stands_for_a_call_that_no_longer_needs_a_confirmation() {
    let mut request = Request {
        id: json!(2),
        method: "tools/call".into(),
        params: [("name".into(), json!("get_me"))].into_iter().collect(),
    };
    Dialog::new("ticket".into(), "Sure?").put_answer(&mut request, Answer::No);
    let call =
        json!({"jsonrpc": "2.0", "id": 2, "method": request.method, "params": request.params});
    let response = Conversation::start(json!({"elicitation": {}})).send(call);
    assert_eq!(
        response["result"]["structuredContent"]["error"]["code"],
        "declined"
    );
}
