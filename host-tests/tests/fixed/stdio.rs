//! The stdio transport.

use std::time::Duration;

use host_tests::harness::{
    Abs, Answer, Profile, RawStdio, Runtime, Scene, eventually, initialize, modern, tool_call,
};
use host_tests::json::Json;
use host_tests::mock::Fault;
use serde_json::{Value, json};

use crate::{mocked, on_stdio_runtimes};

on_stdio_runtimes!(
    calls_run_side_by_side,
    a_cancelled_call_stops_and_is_not_answered,
    a_malformed_line_gets_an_error_and_the_server_goes_on,
    calls_in_flight_are_answered_at_the_end_of_input,
    an_open_dialog_holds_up_nothing_and_silence_is_a_no,
    a_cancelled_call_ignores_a_late_yes,
    a_batch_is_answered_as_one,
    both_eras_share_one_connection,
);

async fn connected(abs: &Abs, runtime: Runtime) -> RawStdio {
    let mut stdio = abs
        .launch_on(runtime, abs.account("user"))
        .start()
        .await
        .stdio();
    stdio.handshake(Profile::HANDSHAKE).await;
    stdio
}

fn ping(id: u32) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "method": "ping"})
}

fn cancel(id: u32) -> Value {
    json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": id}})
}

async fn calls_run_side_by_side(runtime: Runtime) {
    let abs = mocked().await;
    let mut stdio = connected(&abs, runtime).await;
    abs.mock().inject(Fault::Stall.on("/status"));
    for id in 1..=4 {
        stdio
            .send(&tool_call(id, "get_server_status", json!({})))
            .await;
    }
    eventually("four requests at once", || abs.mock().stalled() == 4).await;
    let answer = stdio.ask(&tool_call(5, "get_me", json!({}))).await;
    assert_eq!(
        (
            &answer["id"],
            &answer["result"]["structuredContent"]["username"]
        ),
        (&json!(5), &json!("user"))
    );
}

async fn a_cancelled_call_stops_and_is_not_answered(runtime: Runtime) {
    let abs = mocked().await;
    let mut stdio = connected(&abs, runtime).await;
    abs.mock().inject(Fault::Stall.on("/").times(1));
    stdio
        .send(&tool_call(
            1,
            "set_media_progress",
            json!({"library_item_id": abs.ids.book("emma"), "current_time": 5}),
        ))
        .await;
    eventually("the request", || abs.mock().stalled() == 1).await;
    stdio.send(&cancel(1)).await;
    eventually("the request to be dropped", || abs.mock().stalled() == 0).await;
    assert_eq!(stdio.ask(&ping(2)).await["id"], 2);
    // Had the call run on to its deadline, its error would be here.
    assert_eq!(stdio.finish().await.0, [] as [Value; 0]);
    assert!(
        abs.mock()
            .take_requests()
            .iter()
            .all(|request| !request.is_write())
    );
}

async fn a_malformed_line_gets_an_error_and_the_server_goes_on(runtime: Runtime) {
    let mut stdio = connected(&mocked().await, runtime).await;
    let (nested, oversized) = ("[".repeat(100_000), format!("\"{}\"", "x".repeat(5 << 20)));
    let cases: [(&[u8], &[i64]); 9] = [
        (b"{\"jsonrpc\": ", &[-32700]),
        (b"\xff\xfe", &[-32700]),
        (nested.as_bytes(), &[-32700, -32600]),
        (oversized.as_bytes(), &[-32600]),
        (b"42", &[-32600]),
        (b"[]", &[-32600]),
        (br#"{"jsonrpc":"2.0","id":{},"method":"ping"}"#, &[-32600]),
        (br#"{"jsonrpc":"2.0","id":1,"method":"no/such"}"#, &[-32601]),
        (
            br#"{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":7}}"#,
            &[-32602],
        ),
    ];
    for (line, codes) in cases {
        stdio.send_bytes(&[line, b"\n"].concat()).await;
        let answer = stdio.receive().await;
        assert!(
            codes.iter().any(|&code| answer["error"]["code"] == code),
            "{:.60}: {answer}",
            String::from_utf8_lossy(line)
        );
    }
    stdio
        .send_bytes(format!("\n  \r\n{}\r\n", ping(9)).as_bytes())
        .await;
    assert_eq!(
        stdio.receive().await,
        json!({"jsonrpc": "2.0", "id": 9, "result": {}})
    );
}

async fn calls_in_flight_are_answered_at_the_end_of_input(runtime: Runtime) {
    let abs = mocked().await;
    let mut stdio = connected(&abs, runtime).await;
    abs.mock()
        .inject(Fault::Delay(Duration::from_millis(300)).on("/"));
    stdio
        .send_bytes(tool_call(1, "get_me", json!({})).to_string().as_bytes())
        .await;
    let (messages, status) = stdio.finish().await;
    assert_eq!(
        json!(messages)[0]["result"]["structuredContent"]["username"],
        "user"
    );
    assert!(status.success());
}

/// A connection on which call 1 has asked whether to delete the scene's playlist, and the question.
async fn asking(abs: &Abs, scene: &Scene, runtime: Runtime) -> (RawStdio, Value) {
    let mut stdio = abs.launch_on(runtime, &scene.account).start().await.stdio();
    stdio.handshake(Profile::HANDSHAKE).await;
    let question = stdio
        .ask(&tool_call(1, "delete_playlist", scene.deletion()))
        .await;
    assert_eq!(question["method"], "elicitation/create");
    (stdio, question)
}

async fn an_open_dialog_holds_up_nothing_and_silence_is_a_no(runtime: Runtime) {
    let abs = mocked().await;
    let scene = Scene::set(&abs).await;
    let (mut stdio, _) = asking(&abs, &scene, runtime).await;
    assert_eq!(stdio.ask(&tool_call(2, "get_me", json!({}))).await["id"], 2);
    assert!(stdio.finish().await.1.success());
    assert!(scene.has_playlist().await);
}

async fn a_cancelled_call_ignores_a_late_yes(runtime: Runtime) {
    let abs = mocked().await;
    let scene = Scene::set(&abs).await;
    let (mut stdio, question) = asking(&abs, &scene, runtime).await;
    stdio.send(&cancel(1)).await;
    stdio.send(&json!({"jsonrpc": "2.0", "id": question["id"], "result": Answer::Yes.to(&question["params"])})).await;
    assert!(
        stdio
            .finish()
            .await
            .0
            .iter()
            .all(|message| message["id"] != 1)
    );
    assert!(scene.has_playlist().await);
}

async fn a_batch_is_answered_as_one(runtime: Runtime) {
    let abs = mocked().await;
    let mut stdio = abs
        .launch_on(runtime, abs.account("user"))
        .start()
        .await
        .stdio();
    stdio
        .handshake(Profile {
            revision: "2025-03-26",
            dialogs: false,
        })
        .await;
    let answers = stdio
        .ask(&json!([
            ping(1),
            cancel(77),
            tool_call(2, "get_me", json!({}))
        ]))
        .await;
    let mut ids: Vec<_> = answers
        .list()
        .iter()
        .filter(|answer| answer["result"].is_object())
        .map(|answer| answer["id"].as_u64())
        .collect();
    ids.sort_unstable();
    assert_eq!(ids, [Some(1), Some(2)], "{answers}");
}

async fn both_eras_share_one_connection(runtime: Runtime) {
    let abs = mocked().await;
    let mut stdio = abs
        .launch_on(runtime, abs.account("user"))
        .start()
        .await
        .stdio();
    let discovered = stdio.ask(&modern(1, "server/discover", json!({}))).await;
    assert!(
        discovered["result"]["supportedVersions"]
            .texts()
            .contains(&"2026-07-28"),
        "{discovered}"
    );
    let offered = stdio
        .ask(&initialize(Profile {
            revision: "2023-01-01",
            dialogs: false,
        }))
        .await;
    assert_eq!(offered["result"]["protocolVersion"], "2025-11-25");
    assert_eq!(stdio.ask(&ping(2)).await["result"], json!({}));
}
