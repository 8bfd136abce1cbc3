//! What a client sends on stdio: one message, and many at once.

use host_tests::harness::{Profile, RawStdio, eventually, tool_call};
use host_tests::json::Json;
use host_tests::mock::Fault;
use serde_json::{Value, json};

use super::*;

async fn connected(abs: &Abs, profile: Profile) -> RawStdio {
    let mut stdio = capped(abs).start().await.stdio();
    stdio.handshake(profile).await;
    stdio
}

/// A line with `extra` as one more of the request's parameters.
fn carrying(request: Value, extra: &str) -> Vec<u8> {
    let line = format!("{request}\n");
    let params = format!(r#""params":{{"extra":{extra},"#);
    line.replacen(r#""params":{"#, &params, 1).into()
}

/// It has six values, and is two deep, without `extra`.
fn ping(extra: &str) -> Vec<u8> {
    let request = json!({"jsonrpc": "2.0", "id": 1, "method": "ping", "params": {"a": 0}});
    carrying(request, extra)
}

fn text_of(bytes: usize) -> String {
    format!("\"{}\"", "x".repeat(bytes))
}

#[tokio::test]
async fn a_message_is_read_up_to_its_size_depth_and_number_of_values() {
    let abs = mocked().await;
    let mut stdio = connected(&abs, Profile::HANDSHAKE).await;
    let sized = |bytes: usize| ping(&text_of(bytes + 1 - ping(&text_of(0)).len()));
    let nested = |depth: usize| ping(&("[".repeat(depth - 2) + &"]".repeat(depth - 2)));
    let listing = |entry, count| ping(&format!("[{}]", copies(entry, count)));
    for (line, refusal) in [
        (sized(4 * MB), None),
        (sized(4 * MB + 1), Some("4 MB")),
        (nested(127), None),
        (nested(128), Some("recursion limit")),
        (listing("0", 50_000 - 7), None),
        (listing("0", 50_000 - 6), Some("50000 JSON values")),
        (listing(r#"{"":{"":{"":0}}}"#, 12_000), None),
        (listing("0", 2_000_000), Some("50000 JSON values")),
        (listing("{}", 1_300_000), Some("50000 JSON values")),
    ] {
        stdio.send_bytes(&line).await;
        let answer = stdio.receive().await;
        match refusal {
            Some(words) => assert!(
                answer["error"]["message"].text().contains(words),
                "{answer}"
            ),
            None => assert_eq!(answer["result"], json!({}), "{answer}"),
        }
    }
}

#[tokio::test]
async fn json_inside_a_text_argument_has_the_same_limit_on_values() {
    let client = capped(&mocked().await).connect().await;
    let titles = format!("[{}]", copies("[0]", 1_000_000));
    let failure = client.refused("check_owned", json!({"titles": titles}));
    assert_eq!(failure.await.code, "invalid_argument");
}

#[tokio::test]
async fn a_batch_holds_20_messages() {
    let profile = Profile {
        revision: "2025-03-26",
        dialogs: false,
    };
    let abs = mocked().await;
    let mut stdio = connected(&abs, profile).await;
    let batch = |count| Value::from_iter((0..count).map(|id| tool_call(id, "get_me", json!({}))));
    assert_eq!(stdio.ask(&batch(20)).await.list().len(), 20);
    assert_eq!(stdio.ask(&batch(21)).await["error"]["code"], -32600);
}

#[tokio::test]
async fn input_waits_behind_256_calls() {
    let abs = mocked().await;
    let mut stdio = connected(&abs, Profile::HANDSHAKE).await;
    abs.mock().inject(Fault::Stall.on("/status"));
    for id in 10..10 + 255 {
        let call = tool_call(id, "get_server_status", json!({}));
        stdio.send(&call).await;
    }
    stdio.send_bytes(&ping("0")).await;
    assert_eq!(stdio.receive().await["id"], 1);
    let last = tool_call(9, "get_server_status", json!({}));
    stdio.send(&last).await;
    eventually("the calls to arrive", || abs.mock().stalled() > 0).await;
    stdio.send_bytes(&ping("0")).await;
    let first = stdio.receive().await;
    assert_eq!(first["result"]["isError"], true, "{first}");
}

#[tokio::test]
async fn large_messages_sent_at_once_take_turns() {
    let abs = mocked().await;
    let slowly = Fault::Delay(std::time::Duration::from_millis(100));
    abs.mock().inject(slowly.on("/status"));
    let mut stdio = connected(&abs, Profile::HANDSHAKE).await;
    let many_values = format!("[{}]", copies(r#"{"":0}"#, 24_000));
    for extra in [text_of(4 * MB - 200), many_values] {
        for id in 0..30 {
            let call = tool_call(id, "get_server_status", json!({}));
            stdio.send_bytes(&carrying(call, &extra)).await;
        }
        for _ in 0..30 {
            let answer = stdio.receive().await;
            assert_eq!(answer["result"]["isError"], false, "{answer}");
        }
    }
}

#[tokio::test]
async fn open_dialogs_are_limited_in_number_and_size() {
    let abs = mocked().await;
    let record = abs
        .mock()
        .edit(|state| state.user_mut("user").progress[0]["id"].clone());
    for (extra, allowed) in [(text_of(0), 256), (text_of(3 * MB), 1)] {
        let mut stdio = connected(&abs, Profile::HANDSHAKE).await;
        for id in 0..=allowed {
            let arguments = json!({"media_progress_id": record});
            let call = tool_call(id, "delete_media_progress", arguments);
            stdio.send_bytes(&carrying(call, &extra)).await;
            let answer = stdio.receive().await;
            if id < allowed {
                assert_eq!(answer["method"], "elicitation/create", "{answer}");
            } else {
                let refusal = answer["error"]["message"].text();
                assert!(refusal.contains("confirmations are open"), "{answer}");
            }
        }
    }
}

#[tokio::test]
async fn input_waits_for_a_client_that_does_not_read() {
    let abs = mocked().await;
    let mut stdio = connected(&abs, Profile::HANDSHAKE).await;
    // Each answer repeats the id, so together they are more than the component's memory.
    let ping = format!(
        r#"{{"jsonrpc":"2.0","id":{},"method":"ping"}}"#,
        text_of(MB)
    ) + "\n";
    let mut sent = 0;
    let patience = std::time::Duration::from_secs(3);
    while sent < 200
        && tokio::time::timeout(patience, stdio.send_bytes(ping.as_bytes()))
            .await
            .is_ok()
    {
        sent += 1;
    }
    assert!(sent < 64, "it took {sent} MB");
    for _ in 0..sent {
        assert_eq!(stdio.receive().await["result"], json!({}));
    }
}
