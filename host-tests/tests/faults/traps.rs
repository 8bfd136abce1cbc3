//! A real trap in the real program: an answer that is larger than the memory that it has been given.

use host_tests::harness::{
    Abs, Launch, Profile, REVISIONS, RawStdio, Runtime, Scene, eventually, modern, tool_call,
};
use host_tests::json::Json;
use host_tests::mock::{Fault, Mock, Options};
use serde_json::{Value, json};

const TOO_MUCH: Fault = Fault::Oversized {
    bytes: 24 << 20,
    chunked: false,
};

/// A server in which `list_collections` traps.
async fn cramped(runtime: Runtime) -> (Abs, Scene, Launch) {
    let abs = Abs::mocked(Options::default()).await;
    let scene = Scene::set(&abs).await;
    abs.mock().inject(TOO_MUCH.at("GET /api/collections?"));
    let launch = abs.launch_on(runtime, &scene.account);
    (abs, scene, launch.set("MCP_MEMORY_MB", "16"))
}

fn modern_call(id: u32, tool: &str, arguments: Value) -> Value {
    modern(
        id,
        "tools/call",
        json!({"name": tool, "arguments": arguments}),
    )
}

fn trap(id: u32) -> Value {
    modern_call(id, "list_collections", json!({}))
}

#[track_caller]
fn assert_interrupted(response: &Value, id: u32) {
    let error = &response["error"];
    assert_eq!(
        json!([response["id"], error["code"], error["data"]["code"]]),
        json!([id, -32603, "outcome_unknown"]),
        "{response}"
    );
}

async fn assert_ends_with_nothing_more(stdio: RawStdio) {
    let (rest, status) = stdio.finish().await;
    assert_eq!((rest, status.code()), (vec![], Some(0)));
}

#[tokio::test]
async fn each_trap_costs_one_call_and_the_log_names_the_setting() {
    let (_abs, scene, launch) = cramped(Runtime::Program).await;
    let server = launch.start().await;
    let mut stdio = server.stdio();
    for _ in 0..6 {
        assert_interrupted(&stdio.ask(&trap(1)).await, 1);
    }
    let me = stdio.ask(&modern_call(2, "get_me", json!({}))).await;
    assert_eq!(me["result"]["structuredContent"]["id"], *scene.account.id);
    assert_ends_with_nothing_more(stdio).await;
    assert!(server.log().contains("MCP_MEMORY_MB"), "{}", server.log());
}

#[tokio::test]
async fn the_sdk_goes_on_with_its_dialogs_in_both_eras() {
    for profile in [Profile::default(), Profile::HANDSHAKE] {
        let (_abs, scene, launch) = cramped(Runtime::Program).await;
        let client = launch.connect_as(profile).await;
        for _ in 0..2 {
            let error = client.call_unchecked("list_collections", json!({})).await;
            assert!(error.unwrap_err().to_string().contains("unknown whether"));
        }
        client.confirmed("delete_playlist", scene.deletion()).await;
        assert!(!scene.has_playlist().await);
    }
}

#[tokio::test]
async fn calls_under_way_are_answered_once_and_not_run_again() {
    let (abs, scene, launch) = cramped(Runtime::Program).await;
    let mut stdio = launch.start().await.stdio();
    stdio.handshake(Profile::HANDSHAKE).await;
    let dialog = stdio
        .ask(&tool_call(1, "delete_playlist", scene.deletion()))
        .await;
    assert_eq!(dialog["method"], "elicitation/create");

    abs.mock()
        .inject(Fault::Stall.on("/bookmark").once_applied());
    abs.mock().inject(Fault::Stall.on("/status"));
    abs.mock().take_requests();
    let bookmark = json!({"library_item_id": abs.ids.book("emma"), "time": 60, "title": "New"});
    stdio.send(&tool_call(2, "create_bookmark", bookmark)).await;
    stdio
        .send(&tool_call(3, "get_server_status", json!({})))
        .await;
    eventually("both to stall", || abs.mock().stalled() == 2).await;
    let cancel =
        json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 3}});
    stdio.send(&cancel).await;
    eventually("the cancellation", || abs.mock().stalled() == 1).await;

    // The line after it is only half there when the instance traps.
    let input = format!("\n{}\n{}", trap(4), r#"{"jsonrpc":"2.0","id":5,"#);
    stdio.send_bytes(input.as_bytes()).await;
    for id in [1, 2, 4] {
        assert_interrupted(&stdio.receive().await, id);
    }
    stdio.send_bytes(b"\"method\":\"ping\"}\n").await;
    assert_eq!(
        stdio.receive().await,
        json!({"jsonrpc": "2.0", "id": 5, "result": {}})
    );
    let yes = json!({"jsonrpc": "2.0", "id": dialog["id"], "result": {"action": "accept"}});
    stdio.send(&yes).await;
    assert_ends_with_nothing_more(stdio).await;
    let requests = abs.mock().take_requests();
    assert_eq!(
        requests.iter().filter(|request| request.is_write()).count(),
        1
    );
    assert!(scene.has_playlist().await);
}

#[tokio::test]
async fn a_batch_gets_a_batch_of_errors_and_its_revision_is_kept() {
    let (_abs, _scene, launch) = cramped(Runtime::Program).await;
    let mut stdio = launch.start().await.stdio();
    stdio
        .handshake(Profile {
            revision: REVISIONS[3],
            dialogs: false,
        })
        .await;
    let ping = json!({"jsonrpc": "2.0", "id": 2, "method": "ping"});
    let batch = json!([tool_call(1, "list_collections", json!({})), ping]);
    let responses = stdio.ask(&batch).await;
    assert_interrupted(&responses[0], 1);
    assert_interrupted(&responses[1], 2);
    assert_eq!(stdio.ask(&json!([ping])).await[0]["result"], json!({}));
}

#[tokio::test]
async fn input_behind_a_message_that_traps_is_served_by_the_next_instance() {
    let (_abs, _scene, launch) = cramped(Runtime::Program).await;
    let provider = Mock::start(Options::default()).await;
    let mut stdio = launch.narrating_with(&provider).start().await.stdio();
    let large = modern_call(0, "add_document", json!({"text": "a ".repeat(1_950_000)}));
    let others = (1..=50).map(|id| format!("{}\n", modern(id, "prompts/list", json!({}))));
    stdio
        .send_bytes(format!("{large}\n{}", String::from_iter(others)).as_bytes())
        .await;
    let (mut responses, status) = stdio.finish().await;
    assert_interrupted(&responses.remove(0), 0);
    let served = responses
        .iter()
        .filter(|response| response["result"].is_object());
    let mut ids = Vec::from_iter(served.map(|response| response["id"].number() as u32));
    ids.sort_unstable();
    assert_eq!(
        (ids, responses.len(), status.code()),
        (Vec::from_iter(1..=50), 50, Some(0))
    );
}

#[tokio::test]
async fn background_work_resumes_without_being_asked() {
    let (_abs, _scene, launch) = cramped(Runtime::Program).await;
    let provider = Mock::start(Options::default()).await;
    provider.inject(Fault::Stall.on("/speech").times(1));
    let client = launch.narrating_with(&provider).connect().await;
    let document = client.call("add_document", json!({"text": "Words."})).await;
    client
        .call(
            "create_audiobook",
            json!({"document_id": document["documentId"]}),
        )
        .await;
    eventually("the speech to stall", || provider.stalled() == 1).await;
    provider.take_requests();
    client
        .call_unchecked("list_collections", json!({}))
        .await
        .unwrap_err();
    eventually("the speech to be asked for again", || {
        !provider.take_requests().is_empty()
    })
    .await;
}

#[tokio::test]
async fn under_serve_a_trap_spares_even_the_calls_under_way() {
    let (abs, scene, launch) = cramped(Runtime::ProgramHttp).await;
    let http = launch.start().await.http();
    abs.mock().inject(
        Fault::Delay(std::time::Duration::from_secs(3))
            .on("/status")
            .times(1),
    );
    abs.mock().take_requests();
    let slow = modern_call(1, "get_server_status", json!({}));
    let ((_, status), ()) = tokio::join!(http.ask(&slow), async {
        eventually("the call to start", || abs.mock().struck() == 1).await;
        let response = http.post(&trap(2)).await;
        assert_eq!(response.status(), 500);
        assert!(response.text().await.unwrap().contains("unknown whether"));
    });
    assert!(
        status["result"]["structuredContent"]["serverVersion"].is_string(),
        "{status}"
    );
    let (_, me) = http.ask(&modern_call(3, "get_me", json!({}))).await;
    assert_eq!(me["result"]["structuredContent"]["id"], *scene.account.id);
}

#[tokio::test]
async fn a_memory_limit_that_cannot_be_read_stops_the_start() {
    for value in ["lots", "15", "4097"] {
        let launch = Launch::new(Runtime::Program).set("MCP_MEMORY_MB", value);
        assert!(launch.refusal().await.contains("MCP_MEMORY_MB"));
    }
}
