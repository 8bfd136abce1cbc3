//! One call, from a function's parameters to the text that Wassette shows.

use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::{arguments, registry, results};

/// One poll narrates for this long. With the requests then in flight, it should end within the
/// minute that many clients wait.
const NARRATION_PER_POLL: Duration = Duration::from_secs(15);
/// With no work left, a poll looks again at this interval, while Audiobookshelf scans the new book.
const SCAN_INTERVAL: Duration = Duration::from_secs(1);

const NO_STATE: &str = "Wassette has not given this component a state directory. Its policy must allow \
    reading and writing fs://state, as the example audiobookshelf_wassette.policy.yaml does.";
const NO_IMAGES: &str = "Wassette cannot pass on images, so the image was left out.";
const KEEP_POLLING: &str = "In Wassette, this advances only during a call of get_audiobook. Keep \
    calling it, with no pause, for as long as its result says so.";
const EXPORT_NEEDS_PROGRAM: &str = "exportCommand needs the audiobookshelf-mcp program, with MCP_STATE_DIR \
    set to the state directory beside Wassette's components.";

/// What the adapter needs from the component that it is composed with, and from its host.
pub trait Server {
    /// Sends a JSON-RPC request and returns the response.
    fn exchange(&self, request: &str) -> String;
    /// Does background work for about `budget`, and returns true if more is left.
    fn run_pending(&self, budget: Duration) -> bool;
    fn has_state(&self) -> bool;
}

/// Calls `tool` with its arguments in the order of its schema, and returns the result as JSON.
///
/// A failure is a result with an `error`, because Wassette does not mark a WIT `err` as one either.
pub fn call(server: &impl Server, tool: &str, parameters: Vec<Value>) -> String {
    // Wassette runs calls side by side, so without state its writes would share no lock.
    if !server.has_state() {
        return not_configured(NO_STATE).to_string();
    }
    let tools = registry::tools();
    let schema = tools.iter().find(|known| known.name == tool);
    let schema = &schema.expect("functions are made from the registry").input;
    let arguments = arguments::for_server(parameters, schema);

    let mut result = send(server, tool, &arguments);
    // Nothing runs between calls, because each has an instance of its own. So a poll does the work.
    let started = Instant::now();
    while tool == "get_audiobook"
        && is_narrating(&result)
        && let Some(budget) = NARRATION_PER_POLL.checked_sub(started.elapsed())
    {
        if !server.run_pending(budget) {
            sleep(SCAN_INTERVAL);
        }
        result = send(server, tool, &arguments);
    }
    if is_narrating(&result) {
        add_note(&mut result, KEEP_POLLING);
    } else if result["exportCommand"].is_string() {
        add_note(&mut result, EXPORT_NEEDS_PROGRAM);
    }
    results::respell(&mut result, &tools);
    result.to_string()
}

fn send(server: &impl Server, tool: &str, arguments: &Value) -> Value {
    // With no capabilities, the server confirms by token.
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    let params = json!({"name": tool, "arguments": arguments, "_meta": meta});
    let request = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params});
    let response = server.exchange(&request.to_string());
    let mut response: Value = serde_json::from_str(&response).expect("the server writes JSON");

    // The request is well formed, so the cause is an invalid setting, one that hides the tool, or its size.
    if let Some(message) = response["error"]["message"].as_str() {
        return match response["error"]["code"].as_i64() {
            Some(-32600) => failure("too_large", message),
            _ => not_configured(message.trim_start_matches("Unknown tool: ")),
        };
    }
    let mut result = response["result"]["structuredContent"].take();
    if response["result"]["content"][1]["type"] == "image" {
        add_note(&mut result, NO_IMAGES);
    }
    result
}

/// True if the result is an audiobook that is still being spoken or added to the library.
fn is_narrating(result: &Value) -> bool {
    let is_being_added = result["libraryStatus"].is_string()
        && result["libraryStatus"] != "added"
        && result["libraryFailure"].is_null();
    result["audiobookId"].is_string()
        && match result["status"].as_str() {
            Some("queued" | "running") => true,
            Some("ready") => is_being_added,
            _ => false,
        }
}

fn add_note(result: &mut Value, note: &str) {
    result["note"] = match result["note"].as_str() {
        Some(first) => format!("{first} {note}").into(),
        None => note.into(),
    };
}

fn not_configured(message: &str) -> Value {
    failure("not_configured", message)
}

fn failure(code: &str, message: &str) -> Value {
    json!({"error": {"code": code, "message": message}})
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;

    use super::*;

    /// Reports each of these library statuses in turn, and has no work of its own left.
    struct Scanning(RefCell<Vec<&'static str>>);

    impl Server for Scanning {
        fn exchange(&self, _: &str) -> String {
            let status = self.0.borrow_mut().remove(0);
            let audiobook = json!({"audiobookId": "a", "status": "ready", "libraryStatus": status});
            json!({"result": {"structuredContent": audiobook}}).to_string()
        }

        fn run_pending(&self, _: Duration) -> bool {
            false
        }

        fn has_state(&self) -> bool {
            true
        }
    }

    #[test]
    fn a_poll_waits_for_the_scan_so_that_the_model_need_not_repeat_it() {
        let server = Scanning(vec!["scanning", "scanning", "added"].into());
        assert_eq!(
            call(&server, "get_audiobook", vec!["a".into()]),
            r#"{"audiobookId":"a","status":"ready","libraryStatus":"added"}"#
        );
    }
}
