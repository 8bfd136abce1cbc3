//! The tool list, and what every tool's results have in common.

use host_tests::harness::{Abs, Launch, Runtime, Scene};
use host_tests::json::Json;
use serde_json::{Map, Value, json};

use crate::sorted;

/// The 44 tools whose names, arguments and result keys clients rely on. `?` marks an optional argument.
pub(crate) fn classic() -> Map<String, Value> {
    serde_json::from_str(include_str!("classic.json")).unwrap()
}

async fn listed() -> Value {
    Launch::new(Runtime::chosen()).connect().await.tools
}

#[tokio::test]
async fn the_classic_tools_keep_their_arguments_and_are_annotated() {
    let tools = listed().await;
    assert_eq!(classic().len(), 44);
    for (name, expected) in classic() {
        let tool = tools.entry("name", &name);
        let schema = &tool["inputSchema"];
        for (argument, kind) in expected["arguments"].as_object().unwrap() {
            let declared = &schema["properties"][argument.trim_end_matches('?')];
            assert!(declared["type"].is_string(), "{name} lacks {argument}");
            if kind.text().contains('|') {
                let values = declared["enum"].texts();
                assert!(
                    kind.text().split('|').all(|value| values.contains(&value)),
                    "{name}.{argument}: {values:?}"
                );
            }
        }
        for required in schema["required"].texts() {
            assert!(
                expected["arguments"].get(required).is_some(),
                "{name} must not require {required}"
            );
        }
        assert!(
            tool["title"].is_string() && tool["description"].is_string(),
            "{name}"
        );
        assert_eq!(
            tool["annotations"]["readOnlyHint"].flag(),
            expected["access"] == "read",
            "{name}"
        );
        if expected["confirm"].is_string() {
            assert_eq!(tool["annotations"]["destructiveHint"], true, "{name}");
        }
    }
}

#[tokio::test]
async fn schemas_are_plain_and_inlined() {
    for tool in listed().await.list() {
        for schema in [&tool["inputSchema"], &tool["outputSchema"]] {
            let name = tool["name"].text();
            assert_eq!(schema["type"], "object", "{name}");
            assert!(
                ["oneOf", "anyOf", "allOf"]
                    .iter()
                    .all(|key| schema.get(key).is_none()),
                "{name}"
            );
            schema.walk(&mut |key, value| {
                let type_list = key == "type" && value.is_array();
                let odd_format = key == "format"
                    && value.is_string()
                    && !["date", "date-time"].contains(&value.text());
                assert!(
                    !key.starts_with('$') && !type_list && !odd_format,
                    "{name} has {key}: {value}"
                );
            });
        }
    }
}

#[tokio::test]
async fn every_tool_works_for_a_non_admin() {
    let abs = Abs::start().await;
    let (first, second) = (Scene::set(&abs).await, Scene::set(&abs).await);
    let mut called = Vec::new();
    let client = abs.client(&first.account).await;
    for (tool, arguments) in [first.reads(), first.plain_writes()].concat() {
        let result = client.call(tool, arguments).await;
        if tool == "create_collection" {
            abs.delete_afterwards(format!("/api/collections/{}", result["id"].text()));
        }
        called.push(tool);
    }
    let client = abs.client(&second.account).await;
    for (tool, arguments) in second.guarded_writes() {
        client.confirmed(tool, arguments).await;
        called.push(tool);
    }
    assert_eq!(
        sorted(called),
        sorted(classic().keys().map(String::as_str).collect())
    );
}

/// Every read, with arguments that give the seeded user's history.
async fn reads_with_history(abs: &Abs) -> Vec<(&'static str, Value)> {
    let mut reads = Scene::set(abs).await.reads();
    for (tool, arguments) in &mut reads {
        match *tool {
            "get_media_progress" | "get_library_item" => {
                arguments["library_item_id"] = json!(abs.ids.book("sign"))
            }
            "get_playlist" => arguments["playlist_id"] = json!(abs.ids.playlists["user"]["books"]),
            "get_author" => arguments["include_items"] = json!(true),
            _ => {}
        }
    }
    reads
}

#[tokio::test]
async fn compact_results_are_written_for_a_model() {
    let abs = Abs::start().await;
    let client = abs.client_of("user").await;
    for (tool, arguments) in reads_with_history(&abs).await {
        let result = client.call(tool, arguments).await;
        result.walk(&mut |key, value| {
            // A tool's own list may be empty: that is its answer.
            let is_answer = result.get(key) == Some(value) && value.is_array();
            let is_empty = [json!(null), json!(""), json!([]), json!({})].contains(value);
            assert!(is_answer || !is_empty, "{tool} has an empty {key}");
            assert!(
                !value.text().contains("<p>") && !value.text().contains("&amp;"),
                "{tool} has HTML in {key}"
            );
            if key.ends_with("At") || key == "lastUpdate" {
                assert!(
                    value.text().parse::<jiff::Timestamp>().is_ok(),
                    "{tool}'s {key} is {value}"
                );
            }
            assert!(
                !(value.is_number() && ["duration", "currentTime", "time"].contains(&key)),
                "{tool}'s {key} has no unit"
            );
        });
    }
}

#[tokio::test]
async fn third_party_text_is_labelled_at_either_detail() {
    let abs = Abs::start().await;
    let client = abs.client_of("user").await;
    let operators_own = ["list_libraries", "get_library", "get_server_status"];
    for (tool, arguments) in reads_with_history(&abs).await {
        let mut variants = vec![arguments.clone()];
        if classic()[tool]["arguments"].get("detail?").is_some() {
            variants.push(arguments.with(json!({"detail": "full"})));
        }
        for arguments in variants {
            let result = client.call(tool, arguments).await;
            let labelled = result["untrusted"] == true && result["source"] == "audiobookshelf";
            assert!(
                labelled || operators_own.contains(&tool),
                "{tool} is not labelled"
            );
        }
    }
}
