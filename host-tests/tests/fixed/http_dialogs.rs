//! Confirmations over HTTP, where the question and its answer can reach different instances.

use futures_util::future::join_all;
use host_tests::harness::{
    Abs, Answer, Events, Launch, Profile, RawHttp, Runtime, Scene, modern, tool_call,
};
use host_tests::json::Json;
use host_tests::mock::Fault;
use serde_json::{Value, json};

use crate::{mocked, on_http_runtimes};

on_http_runtimes!(
    an_answer_reaches_the_call_through_another_instance,
    only_the_caller_who_was_asked_can_answer,
    a_waiting_stream_is_kept_alive,
    of_50_simultaneous_uses_of_a_token_one_wins,
    of_50_simultaneous_answers_to_a_dialog_one_wins,
    a_yes_counts_only_for_the_question_that_was_asked,
);

async fn in_session(launch: &Launch) -> RawHttp {
    let server = launch.start().await;
    server.http().handshake(Profile::HANDSHAKE).await
}

/// The stream of a call that deletes the scene's playlist, and the question on it.
async fn ask(caller: &RawHttp, scene: &Scene) -> (Events, Value) {
    let response = caller
        .post(&tool_call(1, "delete_playlist", scene.deletion()))
        .await;
    assert!(
        response.headers()["content-type"]
            .as_bytes()
            .starts_with(b"text/event-stream")
    );
    let mut stream = Events::of(response);
    let question = stream.next().await.unwrap();
    assert_eq!(question["method"], "elicitation/create");
    (stream, question)
}

fn reply(question: &Value, answer: Answer) -> Value {
    json!({"jsonrpc": "2.0", "id": question["id"], "result": answer.to(&question["params"])})
}

async fn an_answer_reaches_the_call_through_another_instance(runtime: Runtime) {
    let abs = mocked().await;
    let scene = Scene::set(&abs).await;
    for (answer, deleted) in [(Answer::Decline, false), (Answer::Yes, true)] {
        // New state each time: two workerd processes share an object's file, as Cloudflare's never
        // do, and one deletes it under the other once it is empty.
        let launch = abs.launch_on(runtime, &scene.account);
        let caller = in_session(&launch).await;
        let elsewhere = caller.at(&launch.start().await);
        let (mut stream, question) = ask(&caller, &scene).await;
        assert_eq!(
            elsewhere.post(&reply(&question, answer)).await.status(),
            202
        );
        let result = stream.next().await.unwrap();
        assert_eq!(
            (&result["id"], result["result"]["isError"].flag()),
            (&json!(1), !deleted),
            "{result}"
        );
        assert_eq!(stream.next().await, None);
        assert_eq!(scene.has_playlist().await, !deleted);
    }
}

async fn only_the_caller_who_was_asked_can_answer(runtime: Runtime) {
    let abs = mocked().await;
    let scene = Scene::set(&abs).await;
    let launch = abs.launch_on(runtime, &scene.account);
    let caller = in_session(&launch).await;
    let neighbour = abs
        .launch_on(runtime, abs.account("user"))
        .sharing_state(&launch);
    let neighbour = neighbour
        .secret("MCP_AUTH_TOKEN", &"another-token-".repeat(3))
        .start()
        .await;

    let (mut stream, question) = ask(&caller, &scene).await;
    assert_eq!(
        caller
            .without("authorization")
            .post(&reply(&question, Answer::Yes))
            .await
            .status(),
        401
    );
    caller
        .at(&neighbour)
        .post(&reply(&question, Answer::Yes))
        .await;
    caller.post(&reply(&question, Answer::Decline)).await;
    assert_eq!(
        stream.next().await.unwrap()["result"]["structuredContent"]["error"]["code"],
        "declined"
    );
    assert!(scene.has_playlist().await);
}

async fn a_waiting_stream_is_kept_alive(runtime: Runtime) {
    let abs = mocked().await;
    let scene = Scene::set(&abs).await;
    let caller = in_session(&abs.launch_on(runtime, &scene.account)).await;
    let (mut stream, question) = ask(&caller, &scene).await;
    while !stream
        .line()
        .await
        .expect("an open stream")
        .starts_with(':')
    {}
    caller.post(&reply(&question, Answer::Yes)).await;
    stream.next().await.unwrap();
    assert!(!scene.has_playlist().await);
}

fn reorder(scene: &Scene) -> Value {
    let arguments =
        json!({"playlist_id": scene.playlist, "items": scene.entries(&["oz3", "oz2", "oz1"])});
    modern(
        1,
        "tools/call",
        json!({"name": "update_playlist", "arguments": arguments}),
    )
}

fn with_dialogs(mut call: Value) -> Value {
    call["params"]["_meta"]["io.modelcontextprotocol/clientCapabilities"] =
        json!({"elicitation": {}});
    call
}

/// `call` again, with a yes to the question in its `input_required` result.
fn answered(mut call: Value, result: &Value) -> Value {
    assert_eq!(result["resultType"], "input_required", "{result}");
    let questions = result["inputRequests"].as_object().unwrap();
    call["params"]["inputResponses"] = questions
        .iter()
        .map(|(key, question)| (key, Answer::Yes.to(&question["params"])))
        .collect();
    call["params"]["requestState"] = result["requestState"].clone();
    call
}

/// Sends the confirmed call 50 times at once, over two instances.
async fn race(abs: &Abs, callers: &[RawHttp; 2], confirmed: &Value) {
    // The write is turned away, so that the losers find the same playlist as the winner did.
    abs.mock().inject(Fault::status(400).on("/").writes());
    abs.mock().take_requests();
    let answers = join_all((0..50).map(|n| callers[n % 2].ask(confirmed))).await;
    assert!(
        answers.iter().all(|(status, _)| *status == 200),
        "{answers:?}"
    );
    assert_eq!(
        abs.mock()
            .take_requests()
            .iter()
            .filter(|request| request.is_write())
            .count(),
        1
    );
}

async fn two_instances(abs: &Abs, scene: &Scene, runtime: Runtime) -> [RawHttp; 2] {
    let launch = abs.launch_on(runtime, &scene.account);
    [launch.start().await.http(), launch.start().await.http()]
}

async fn of_50_simultaneous_uses_of_a_token_one_wins(runtime: Runtime) {
    let abs = mocked().await;
    let scene = Scene::set(&abs).await;
    let (callers, mut call) = (two_instances(&abs, &scene, runtime).await, reorder(&scene));
    let (_, prompt) = callers[0].ask(&call).await;
    call["params"]["arguments"]["confirm_token"] =
        prompt["result"]["structuredContent"]["confirm_token"].clone();
    race(&abs, &callers, &call).await;
}

async fn of_50_simultaneous_answers_to_a_dialog_one_wins(runtime: Runtime) {
    let abs = mocked().await;
    let scene = Scene::set(&abs).await;
    let (callers, call) = (
        two_instances(&abs, &scene, runtime).await,
        with_dialogs(reorder(&scene)),
    );
    let (_, question) = callers[0].ask(&call).await;
    race(&abs, &callers, &answered(call, &question["result"])).await;
}

async fn a_yes_counts_only_for_the_question_that_was_asked(runtime: Runtime) {
    let abs = mocked().await;
    let scene = Scene::set(&abs).await;
    let (http, before) = (
        abs.launch_on(runtime, &scene.account).start().await.http(),
        scene.snapshot().await,
    );
    let call = with_dialogs(reorder(&scene));
    let changes: [fn(&mut Value); 4] = [
        |params| params.remove(&["requestState"]),
        |params| params["requestState"] = json!("made-up"),
        |params| params["arguments"]["name"] = json!("Slipped in"),
        |params| params["inputResponses"] = json!({}),
    ];
    for change in changes {
        let mut retry = answered(call.clone(), &http.ask(&call).await.1["result"]);
        change(&mut retry["params"]);
        http.ask(&retry).await;
    }
    // Nor is a dialog's state a token for a client that then claims to have no dialogs.
    let mut as_token = reorder(&scene);
    as_token["params"]["arguments"]["confirm_token"] =
        http.ask(&call).await.1["result"]["requestState"].clone();
    http.ask(&as_token).await;
    assert_eq!(scene.snapshot().await, before);
}
