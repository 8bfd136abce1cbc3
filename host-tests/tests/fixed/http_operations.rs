//! What an operator sees: the health check, the front page and the log.

use host_tests::harness::{Launch, MCP_TOKEN, Profile, Runtime, eventually, modern};
use host_tests::ids::UNKNOWN;
use reqwest::Method;
use serde_json::{Value, json};

use crate::{mocked, on_http_runtimes};

on_http_runtimes!(
    the_health_check_needs_nothing,
    the_front_page_says_how_to_connect_and_nothing_private,
    a_request_to_mcp_is_told_the_right_address,
    each_call_logs_one_line_without_its_arguments,
);

async fn the_health_check_needs_nothing(runtime: Runtime) {
    let abs = mocked().await;
    let stranger = abs
        .launch_on(runtime, abs.account("user"))
        .start()
        .await
        .http()
        .without("authorization");
    assert_eq!(stranger.send(Method::GET, "/healthz").await.status(), 200);
    assert_eq!(
        stranger.send(Method::GET, "/no-such-page").await.status(),
        404
    );
    assert!(abs.mock().take_requests().is_empty());
}

async fn front_page(launch: Launch) -> String {
    // Dropping it stops the server, so it must outlive the body.
    let http = launch.start().await.http().without("authorization");
    let response = http.send(Method::GET, "/").await;
    assert!(
        response.headers()["content-type"]
            .as_bytes()
            .starts_with(b"text/html")
    );
    response.text().await.unwrap()
}

async fn the_front_page_says_how_to_connect_and_nothing_private(runtime: Runtime) {
    let abs = mocked().await;
    let page = front_page(abs.launch_on(runtime, abs.account("user"))).await;
    assert!(
        page.contains("/api/mcp") && !page.contains("AUDIOBOOKSHELF_URL"),
        "{page}"
    );
    for private in [
        MCP_TOKEN,
        &abs.account("user").api_key,
        abs.ids.url.trim_start_matches("http://"),
    ] {
        assert!(!page.contains(private), "{page}");
    }
    let page = front_page(Launch::new(runtime)).await;
    assert!(page.contains("AUDIOBOOKSHELF_URL"), "{page}");
}

async fn a_request_to_mcp_is_told_the_right_address(runtime: Runtime) {
    let http = Launch::new(runtime).start().await.http();
    let list = modern(1, "tools/list", json!({}));
    for request in [
        http.request(Method::GET, "/mcp", &Value::Null),
        http.request(Method::POST, "/mcp", &list)
            .body(list.to_string()),
    ] {
        let response = request.send().await.unwrap();
        assert_eq!(response.status(), 404);
        assert!(response.text().await.unwrap().contains("/api/mcp"));
    }
}

async fn each_call_logs_one_line_without_its_arguments(runtime: Runtime) {
    let abs = mocked().await;
    let client = abs
        .launch_on(runtime, abs.account("user"))
        .connect_as(Profile::default())
        .await;
    client
        .call(
            "search_library",
            json!({"library_id": abs.ids.library("books"), "q": "a private matter"}),
        )
        .await;
    client
        .refused("get_library_item", json!({"library_item_id": UNKNOWN}))
        .await;
    eventually("the log", || {
        client.server.log().contains("get_library_item")
    })
    .await;
    let log = client.server.log();
    // Stock wasmtime puts a prefix before each line.
    let records = log
        .lines()
        .filter_map(|line| serde_json::from_str::<Value>(&line[line.find('{')?..]).ok());
    let calls: Vec<_> = records
        .map(|record| {
            json!([
                record["tool"],
                record["outcome"],
                record["durationMs"].is_number()
            ])
        })
        .collect();
    assert_eq!(
        calls,
        [
            json!(["search_library", "ok", true]),
            json!(["get_library_item", "not_found", true])
        ],
        "{log}"
    );
    assert!(
        !log.contains("private matter") && !log.contains(UNKNOWN),
        "{log}"
    );
}
