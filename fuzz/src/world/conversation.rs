use std::iter::from_fn;

use audiobookshelf_mcp::config::MAX_RESULT_BYTES;
use audiobookshelf_mcp::mcp::{Connection, Server};
use audiobookshelf_mcp::ports::Body;
use audiobookshelf_mcp::testing::TestPorts;
use futures_channel::mpsc::{UnboundedReceiver, unbounded};
use futures_executor::block_on;
use http::{Request, Response};
use serde_json::{Value, json};

use super::config;

/// A client that has shaken hands with a server.
pub(crate) struct Conversation {
    connection: Connection,
    messages: UnboundedReceiver<String>,
    /// The messages and the log so far.
    said: String,
    test: TestPorts,
}

impl Conversation {
    pub(crate) fn start(outside: impl Fn(Request<Body>) -> Response<Body> + 'static) -> Self {
        let mut test = TestPorts::new(move |request| Ok(outside(request)));
        test.ports.network.checks_addresses = true;
        let server = Server::new(config(), test.ports.clone()).unwrap();
        let (outbox, messages) = unbounded();
        let mut conversation = Self {
            connection: Connection::new(server.into(), outbox),
            messages,
            said: String::new(),
            test,
        };
        let params = json!({"protocolVersion": "2025-11-25", "capabilities": {}});
        conversation.request("initialize", params);
        conversation
    }

    /// What comes back, which must be JSON-RPC on one line each.
    pub(crate) fn send(&mut self, line: &[u8]) -> Vec<Value> {
        block_on(self.connection.handle(line));
        let lines: Vec<_> = from_fn(|| self.messages.try_recv().ok()).collect();
        let mut messages = Vec::new();
        for line in lines {
            assert!(!line.contains(['\n', '\r']), "{line}");
            match line.parse().expect(&line) {
                Value::Array(batch) => messages.extend(batch),
                message => messages.push(message),
            }
            self.said += &line;
        }
        messages.iter().for_each(assert_well_formed);
        messages
    }

    /// Reads `NAME ARGUMENTS`, calls that tool, and confirms if it asks.
    pub(crate) fn call(&mut self, line: &str) {
        let (name, arguments) = line.split_once(' ').unwrap_or((line, "{}"));
        // Text stays text, which the server reads as JSON in its turn.
        let params = json!({"name": name, "arguments": arguments});
        let response = self.request("tools/call", params);
        let token = &response["result"]["structuredContent"]["confirm_token"];
        if let (Ok(mut arguments @ Value::Object(_)), true) = (arguments.parse(), token.is_string())
        {
            arguments["confirm_token"] = token.clone();
            self.request("tools/call", json!({"name": name, "arguments": arguments}));
        }
    }

    pub(crate) fn into_output(self) -> String {
        self.said + &self.test.log.0.borrow().concat()
    }

    fn request(&mut self, method: &str, params: Value) -> Value {
        let request = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
        let response = self.send(request.to_string().as_bytes()).pop();
        response.expect("a request gets an answer")
    }
}

fn assert_well_formed(message: &Value) {
    let kinds = ["result", "error", "method"].map(|kind| message.get(kind));
    assert_eq!(message["jsonrpc"], "2.0");
    assert_eq!(kinds.iter().flatten().count(), 1, "{message}");
    assert_ne!(message["error"]["code"], -32603, "{message}");
    if let Some(structured) = message["result"].get("structuredContent") {
        let text = message["result"]["content"][0]["text"].as_str().unwrap();
        assert!(text.len() <= MAX_RESULT_BYTES);
        assert_eq!(text.parse::<Value>().unwrap(), *structured);
    }
}
