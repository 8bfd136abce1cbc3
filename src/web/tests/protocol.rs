//! Corners of the MCP specification, over HTTP.

use serde_json::{Value, json};

use super::test_site::*;
use crate::mcp::tests::TOKEN;

fn post(site: &TestSite, headers: Fields, message: Value) -> Reply {
    let bearer = format!("Bearer {TOKEN}");
    let usual = [
        ("content-type", "application/json"),
        ("authorization", &bearer),
    ];
    site.send(
        "POST",
        "/api/mcp",
        &[&usual, headers].concat(),
        message.to_string(),
    )
}

fn request(method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
}

fn stateless(
    site: &TestSite,
    method: &str,
    mut params: Value,
    capabilities: Value,
    headers: Fields,
) -> Reply {
    params["_meta"] = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": capabilities,
    });
    let usual = [
        ("mcp-protocol-version", "2026-07-28"),
        ("mcp-method", method),
    ];
    post(site, &[&usual, headers].concat(), request(method, params))
}

#[test]
fn faulty_params_are_invalid_params() {
    let site = TestSite::new();
    let cursor = json!({"cursor": "made up"});
    for (method, params) in [
        ("tools/list", cursor.clone()),
        ("prompts/list", cursor.clone()),
        ("resources/list", cursor.clone()),
        ("resources/templates/list", cursor),
        ("resources/read", json!({})),
        (
            "prompts/get",
            json!({"name": "what_next", "arguments": "Emma"}),
        ),
        (
            "prompts/get",
            json!({"name": "what_next", "arguments": {"book": ["Emma"]}}),
        ),
        (
            "completion/complete",
            json!({"ref": {"type": "ref/prompt", "name": "what_next"}}),
        ),
    ] {
        let reply = post(&site, &[], request(method, params));
        assert_eq!(reply.json()["error"]["code"], -32602, "{method}");
    }
    for cursor in [json!(""), Value::Null] {
        let reply = post(
            &site,
            &[],
            request("prompts/list", json!({"cursor": cursor})),
        );
        assert!(reply.json()["result"]["prompts"].is_array());
    }
}

#[test]
fn a_header_must_say_what_the_body_says_and_nothing_else() {
    let site = TestSite::new();
    let name = ("mcp-name", "get_me");
    for (params, headers) in [
        (json!({}), &[name][..]),
        (json!({"name": "get_me"}), &[name, ("mcp-name", "other")]),
        (json!({"name": "get_me"}), &[name, ("mcp-method", "ping")]),
    ] {
        let reply = stateless(&site, "tools/call", params, json!({}), headers);
        assert_eq!(
            (reply.status, &reply.json()["error"]["code"]),
            (400, &json!(-32020))
        );
    }
}

#[test]
fn an_unknown_version_is_refused_whatever_the_message() {
    let site = TestSite::new();
    for message in [
        request("ping", json!({})),
        json!({"jsonrpc": "2.0", "method": "notifications/initialized"}),
        json!({"jsonrpc": "2.0", "id": "a", "result": {}}),
    ] {
        for version in ["1999-01-01", "latest"] {
            let reply = post(&site, &[("mcp-protocol-version", version)], message.clone());
            assert_eq!(reply.status, 400, "{version} {message}");
        }
    }
}

#[test]
fn the_view_is_declared_to_a_client_that_has_views() {
    let site = TestSite::new();
    let views = json!({"io.modelcontextprotocol/ui": {"mimeTypes": ["text/html;profile=mcp-app"]}});
    for (theirs, ours) in [
        (views, json!({"io.modelcontextprotocol/ui": {}})),
        (json!({}), Value::Null),
    ] {
        let reply = stateless(
            &site,
            "server/discover",
            json!({}),
            json!({"extensions": theirs}),
            &[],
        );
        assert_eq!(reply.json()["result"]["capabilities"]["extensions"], ours);
    }
}

#[test]
fn the_view_is_listed_to_a_client_that_declares_nothing() {
    let site = TestSite::new();
    for method in ["tools/list", "resources/list"] {
        let reply = stateless(&site, method, json!({}), json!({}), &[]);
        assert!(reply.body.contains("ui://"), "{method}");
    }
}

#[test]
fn with_sign_in_a_hosted_connectors_origin_is_trusted() {
    let site = TestSite::new();
    for (origin, status) in [
        ("https://claude.ai", 200),
        ("https://chatgpt.com", 200),
        ("https://claude.ai.other.example", 403),
        ("http://claude.ai", 403),
    ] {
        let reply = stateless(
            &site,
            "prompts/list",
            json!({}),
            json!({}),
            &[("origin", origin)],
        );
        assert_eq!(reply.status, status, "{origin}");
    }
}

#[test]
fn a_question_names_the_server_as_any_result_does() {
    let site = TestSite::new();
    let params = json!({"name": "delete_media_progress", "arguments": {"media_progress_id": "p"}});
    let name = [("mcp-name", "delete_media_progress")];
    let reply = stateless(
        &site,
        "tools/call",
        params,
        json!({"elicitation": {}}),
        &name,
    )
    .json();
    assert_eq!(reply["result"]["resultType"], "input_required", "{reply}");
    assert!(reply["result"]["_meta"]["io.modelcontextprotocol/serverInfo"].is_object());
}

#[test]
fn a_challenge_always_has_a_field() {
    let site = TestSite::new();
    site.restart(&[("BASE_URL", ""), ("AUTH_SECRET", "")]);
    assert_eq!(
        site.get("/api/mcp").header("www-authenticate"),
        r#"Bearer realm="audiobookshelf-mcp""#
    );
}
