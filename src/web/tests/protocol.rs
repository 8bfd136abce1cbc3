//! Corners of the MCP specification, over HTTP.

use serde_json::{Value, json};

use super::world::*;
use crate::mcp::tests::TOKEN;

fn post(world: &World, headers: Fields, message: Value) -> Reply {
    let bearer = format!("Bearer {TOKEN}");
    let usual = [
        ("content-type", "application/json"),
        ("authorization", &bearer),
    ];
    world.send(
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
    world: &World,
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
    post(world, &[&usual, headers].concat(), request(method, params))
}

#[test]
fn faulty_params_are_invalid_params() {
    let world = World::new();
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
        let reply = post(&world, &[], request(method, params));
        assert_eq!(reply.json()["error"]["code"], -32602, "{method}");
    }
    for cursor in [json!(""), Value::Null] {
        let reply = post(
            &world,
            &[],
            request("prompts/list", json!({"cursor": cursor})),
        );
        assert!(reply.json()["result"]["prompts"].is_array());
    }
}

#[test]
fn a_header_must_say_what_the_body_says_and_nothing_else() {
    let world = World::new();
    let name = ("mcp-name", "get_me");
    for (params, headers) in [
        (json!({}), &[name][..]),
        (json!({"name": "get_me"}), &[name, ("mcp-name", "other")]),
        (json!({"name": "get_me"}), &[name, ("mcp-method", "ping")]),
    ] {
        let reply = stateless(&world, "tools/call", params, json!({}), headers);
        assert_eq!(
            (reply.status, &reply.json()["error"]["code"]),
            (400, &json!(-32020))
        );
    }
}

#[test]
fn an_unknown_version_is_refused_whatever_the_message() {
    let world = World::new();
    for message in [
        request("ping", json!({})),
        json!({"jsonrpc": "2.0", "method": "notifications/initialized"}),
        json!({"jsonrpc": "2.0", "id": "a", "result": {}}),
    ] {
        for version in ["1999-01-01", "latest"] {
            let reply = post(
                &world,
                &[("mcp-protocol-version", version)],
                message.clone(),
            );
            assert_eq!(reply.status, 400, "{version} {message}");
        }
    }
}

#[test]
fn the_view_is_declared_to_a_client_that_has_views() {
    let world = World::new();
    let views = json!({"io.modelcontextprotocol/ui": {"mimeTypes": ["text/html;profile=mcp-app"]}});
    for (theirs, ours) in [
        (views, json!({"io.modelcontextprotocol/ui": {}})),
        (json!({}), Value::Null),
    ] {
        let reply = stateless(
            &world,
            "server/discover",
            json!({}),
            json!({"extensions": theirs}),
            &[],
        );
        assert_eq!(reply.json()["result"]["capabilities"]["extensions"], ours);
    }
    let session = [("mcp-session-id", "2025-03-26.views.0")];
    let batch = post(
        &world,
        &session,
        json!([request("resources/list", json!({}))]),
    );
    assert!(batch.body.contains("ui://"));
}

#[test]
fn a_question_names_the_server_as_any_result_does() {
    let world = World::new();
    let params = json!({"name": "delete_media_progress", "arguments": {"media_progress_id": "p"}});
    let name = [("mcp-name", "delete_media_progress")];
    let reply = stateless(
        &world,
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
    let world = World::new();
    world.restart(&[("BASE_URL", ""), ("AUTH_SECRET", "")]);
    assert_eq!(
        world.get("/api/mcp").header("www-authenticate"),
        r#"Bearer realm="audiobookshelf-mcp""#
    );
}
