//! Who may call over HTTP.

use host_tests::harness::{Abs, Launch, MCP_TOKEN, Profile, Runtime, Scene, modern};
use reqwest::Method;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;

use crate::{mocked, on_http_runtimes, on_runtimes};

on_http_runtimes!(
    a_caller_needs_the_bearer_token,
    a_key_without_a_token_serves_nobody,
    a_short_token_is_refused,
    only_listed_origins_and_our_own_may_call,
    a_request_over_4_mb_is_refused,
);
on_runtimes!([stateless: WasmtimeServe, unbound: Workerd] [without_state_unsafe_writes_refuse_and_name_the_fix]);

fn get_me() -> Value {
    modern(1, "tools/call", json!({"name": "get_me", "arguments": {}}))
}

fn launch(abs: &Abs, runtime: Runtime) -> Launch {
    abs.launch_on(runtime, abs.account("user"))
}

async fn a_caller_needs_the_bearer_token(runtime: Runtime) {
    let abs = mocked().await;
    let http = launch(&abs, runtime).start().await.http();
    let wrong = [
        "Bearer ".into(),
        format!("Bearer {}", &MCP_TOKEN[1..]),
        format!("Bearer {MCP_TOKEN}x"),
        format!("Basic {MCP_TOKEN}"),
        format!("Bearer {}", abs.account("user").api_key),
    ];
    for caller in wrong
        .iter()
        .map(|value| http.with("authorization", value))
        .chain([http.without("authorization")])
    {
        let response = caller.post(&get_me()).await;
        assert_eq!(response.status(), 401);
        assert!(
            response.headers()["www-authenticate"]
                .as_bytes()
                .starts_with(b"Bearer")
        );
    }
    assert!(abs.mock().take_requests().is_empty());
    assert_eq!(
        http.with("authorization", &format!("bearer {MCP_TOKEN}"))
            .ask(&get_me())
            .await
            .0,
        200
    );
}

async fn a_key_without_a_token_serves_nobody(runtime: Runtime) {
    let abs = mocked().await;
    let refusal = launch(&abs, runtime)
        .unset("MCP_AUTH_TOKEN")
        .refusal()
        .await;
    assert!(refusal.contains("MCP_AUTH_TOKEN"), "{refusal}");
    assert!(abs.mock().take_requests().is_empty());
}

async fn a_short_token_is_refused(runtime: Runtime) {
    let abs = mocked().await;
    let refusal = launch(&abs, runtime)
        .secret("MCP_AUTH_TOKEN", &MCP_TOKEN[..31])
        .refusal()
        .await;
    assert!(
        refusal.contains("MCP_AUTH_TOKEN") && refusal.contains("32"),
        "{refusal}"
    );
}

async fn only_listed_origins_and_our_own_may_call(runtime: Runtime) {
    let abs = mocked().await;
    let server = launch(&abs, runtime)
        .set(
            "MCP_ALLOWED_ORIGINS",
            "https://app.example, https://Other.example/",
        )
        .start()
        .await;
    for (origin, status) in [
        (server.origin().unwrap(), 200),
        ("https://app.example", 200),
        ("https://other.example", 200),
        ("http://app.example", 403),
        ("https://app.example.stranger.example", 403),
        ("http://127.0.0.1:1", 403),
        ("null", 403),
    ] {
        let caller = server.http().with("origin", origin);
        let call = caller.post(&get_me()).await;
        assert_eq!(call.status(), status, "{origin}");
        let preflight = caller
            .with("access-control-request-method", "POST")
            .send(Method::OPTIONS, "/api/mcp")
            .await;
        for response in [call, preflight] {
            assert!(
                response
                    .headers()
                    .keys()
                    .all(|name| !name.as_str().starts_with("access-control")),
                "{origin}"
            );
        }
    }
}

async fn a_request_over_4_mb_is_refused(runtime: Runtime) {
    let abs = mocked().await;
    let server = launch(&abs, runtime).start().await;
    let message = get_me().to_string();
    let padded = message.clone() + &" ".repeat(4_000_000 - message.len());
    let fitting = server
        .http()
        .request(Method::POST, "/api/mcp", &get_me())
        .body(padded);
    assert_eq!(fitting.send().await.unwrap().status(), 200);

    // By hand, since a client library gives up when the server stops reading.
    let size = (4 << 20) + 1;
    let chunked = format!(
        "transfer-encoding: chunked\r\n\r\n{size:x}\r\n{}\r\n0\r\n\r\n",
        " ".repeat(size)
    );
    for rest in [format!("content-length: {size}\r\n\r\n"), chunked] {
        let address = server.origin().unwrap().trim_start_matches("http://");
        let (input, mut output) = TcpStream::connect(address).await.unwrap().into_split();
        let request = format!(
            "POST /api/mcp HTTP/1.1\r\nhost: {address}\r\nauthorization: Bearer {MCP_TOKEN}\r\n\
             content-type: application/json\r\naccept: application/json, text/event-stream\r\n{rest}"
        );
        let mut lines = BufReader::new(input).lines();
        let (_, status) = tokio::join!(
            output.write_all(request.as_bytes()),
            host_tests::harness::patiently("a refusal", lines.next_line())
        );
        assert!(status.unwrap().unwrap().starts_with("HTTP/1.1 413"));
    }
}

async fn without_state_unsafe_writes_refuse_and_name_the_fix(runtime: Runtime) {
    let abs = mocked().await;
    let scene = Scene::set(&abs).await;
    let server = abs
        .launch_on(runtime, &scene.account)
        .without_state()
        .start()
        .await;
    let fix = match runtime {
        Runtime::Workerd => "wrangler.toml",
        _ => "/state",
    };
    let (safe, unsafe_writes): (Vec<_>, Vec<_>) = scene
        .plain_writes()
        .into_iter()
        .partition(|(tool, _)| matches!(*tool, "create_collection" | "create_playlist"));
    abs.mock().take_requests();
    for profile in [Profile::default(), Profile::NO_DIALOGS, Profile::HANDSHAKE] {
        let client = server.connect_as(profile).await;
        for (tool, arguments) in [scene.guarded_writes(), unsafe_writes.clone()].concat() {
            client.refused(tool, arguments).await.mentions(&[fix]);
        }
    }
    assert!(abs.mock().take_requests().is_empty());
    let client = server.connect_as(Profile::default()).await;
    for (tool, arguments) in [scene.reads(), safe].concat() {
        client.call(tool, arguments).await;
    }
}
