//! Streamable HTTP in both eras.

use base64::prelude::{BASE64_STANDARD, Engine};
use host_tests::harness::{Launch, Profile, REVISIONS, RawHttp, Runtime, modern, tool_call};
use host_tests::json::Json;
use reqwest::Method;
use serde_json::{Value, json};

use crate::on_http_runtimes;

on_http_runtimes!(
    current_results_have_their_type_and_cache_hints,
    each_protocol_error_has_its_status_and_code,
    a_handshake_client_is_served_by_any_instance,
    only_post_is_served,
);

async fn caller(runtime: Runtime) -> RawHttp {
    Launch::new(runtime).start().await.http()
}

async fn current_results_have_their_type_and_cache_hints(runtime: Runtime) {
    let http = caller(runtime).await;
    let result = async |caller: &RawHttp, method: &str, params: Value| {
        let (status, mut answer) = caller.ask(&modern(1, method, params)).await;
        assert_eq!(
            (status, answer["result"]["resultType"].text()),
            (200, "complete"),
            "{answer}"
        );
        answer["result"].take()
    };
    let discovered = result(&http, "server/discover", json!({})).await;
    assert!(
        discovered["supportedVersions"]
            .texts()
            .contains(&REVISIONS[0])
            && discovered["capabilities"]["tools"].is_object()
    );
    let list = result(&http, "tools/list", json!({})).await;
    assert!(list["ttlMs"].is_u64() && ["public", "private"].contains(&list["cacheScope"].text()));
    let encoded_name = http.with(
        "mcp-name",
        &format!("=?base64?{}?=", BASE64_STANDARD.encode("get_me")),
    );
    result(&encoded_name, "tools/call", json!({"name": "get_me"})).await;
}

async fn each_protocol_error_has_its_status_and_code(runtime: Runtime) {
    let http = caller(runtime).await;
    let call = modern(1, "tools/call", json!({"name": "get_me"}));
    let mut future = call.clone();
    future["params"]["_meta"]["io.modelcontextprotocol/protocolVersion"] = json!("2099-01-01");
    let mut incapable = call.clone();
    incapable["params"]["_meta"].remove(&["io.modelcontextprotocol/clientCapabilities"]);
    let headers_only = http
        .with("mcp-protocol-version", REVISIONS[0])
        .with("mcp-method", "tools/call")
        .with("mcp-name", "get_me");
    for (why, caller, message, status, code) in [
        (
            "no _meta",
            headers_only,
            tool_call(1, "get_me", json!({})),
            400,
            -32602,
        ),
        ("no capabilities", http.clone(), incapable, 400, -32602),
        (
            "no method header",
            http.without("mcp-method"),
            call.clone(),
            400,
            -32020,
        ),
        (
            "no name header",
            http.without("mcp-name"),
            call.clone(),
            400,
            -32020,
        ),
        (
            "no version header",
            http.without("mcp-protocol-version"),
            call.clone(),
            400,
            -32020,
        ),
        (
            "other method",
            http.with("mcp-method", "tools/list"),
            call.clone(),
            400,
            -32020,
        ),
        (
            "other name",
            http.with("mcp-name", "delete_playlist"),
            call.clone(),
            400,
            -32020,
        ),
        (
            "other version",
            http.with("mcp-protocol-version", REVISIONS[1]),
            call,
            400,
            -32020,
        ),
        ("unknown version", http.clone(), future, 400, -32022),
        (
            "unknown method",
            http.clone(),
            modern(1, "no/such", json!({})),
            404,
            -32601,
        ),
        (
            "ping",
            http.clone(),
            modern(1, "ping", json!({})),
            404,
            -32601,
        ),
        ("not a request", http.clone(), json!(42), 400, -32600),
    ] {
        let (answered, answer) = caller.ask(&message).await;
        assert_eq!(
            (answered, &answer["error"]["code"]),
            (status, &json!(code)),
            "{why}: {answer}"
        );
    }
    let broken = http
        .request(Method::POST, "/api/mcp", &Value::Null)
        .body("{\"jsonrpc\":")
        .send()
        .await
        .unwrap();
    assert_eq!(broken.status(), 400);
    assert_eq!(
        broken.json::<Value>().await.unwrap()["error"]["code"],
        -32700
    );
}

async fn a_handshake_client_is_served_by_any_instance(runtime: Runtime) {
    let launch = Launch::new(runtime);
    let (first, second) = (launch.start().await, launch.start().await);
    let caller = first
        .http()
        .handshake(Profile {
            revision: "2025-03-26",
            dialogs: false,
        })
        .await
        .at(&second);
    let request = |id: u32, method: &str| json!({"jsonrpc": "2.0", "id": id, "method": method});
    let (status, answers) = caller
        .without("mcp-protocol-version")
        .ask(&json!([request(1, "ping"), request(2, "tools/list")]))
        .await;
    assert_eq!((status, answers.list().len()), (200, 2), "{answers}");
    assert!(
        answers
            .list()
            .iter()
            .all(|answer| answer["result"].is_object()),
        "{answers}"
    );
    assert_eq!(
        caller
            .with("mcp-protocol-version", "2020-01-01")
            .ask(&request(3, "ping"))
            .await
            .0,
        400
    );
}

async fn only_post_is_served(runtime: Runtime) {
    let http = caller(runtime).await;
    for method in [Method::GET, Method::PUT, Method::DELETE] {
        assert_eq!(
            http.send(method.clone(), "/api/mcp").await.status(),
            405,
            "{method}"
        );
    }
}
