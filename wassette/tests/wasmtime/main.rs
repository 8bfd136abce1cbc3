//! The adapter, composed with the component by `scripts/build-wassette`, against the mock.

mod plugin;

use host_tests::harness::{Abs, Launch, Runtime, Scene, patiently};
use host_tests::json::Json;
use host_tests::mock::speech::{assert_says, book, heard};
use host_tests::mock::{Mock, Options};
use serde_json::{Value, json};

use self::plugin::PLUGIN;

async fn set_scene() -> (Abs, Scene, Launch) {
    let abs = Abs::mocked(Options::default()).await;
    let scene = Scene::set(&abs).await;
    let launch = abs.launch_on(Runtime::WasmtimeRun, &scene.account);
    (abs, scene, launch)
}

fn registry() -> Vec<Value> {
    let lines = include_str!("../../../src/tools/schemas.jsonl").lines();
    lines.map(|line| line.parse().unwrap()).collect()
}

fn function_of(tool: &str) -> String {
    format!("abs-{}", tool.replace('_', "-"))
}

/// Fails if `text` has the server's own spelling of a tool or an argument.
#[track_caller]
fn assert_respelled(text: &str) {
    for tool in registry() {
        let arguments = tool["input"]["properties"].as_object().unwrap().keys();
        for name in arguments.map(String::as_str).chain([tool["tool"].text()]) {
            assert!(
                !(name.contains('_') && text.contains(name)),
                "{name} is in {text}"
            );
        }
    }
}

/// Turns the arguments of a call to the server into those of a call through Wassette.
fn respelled(value: &Value, schema: &Value) -> Value {
    match value {
        Value::Object(fields) => fields
            .iter()
            .map(|(name, field)| {
                (
                    name.replace('_', "-"),
                    respelled(field, &schema["properties"][name]),
                )
            })
            .collect(),
        Value::Array(entries) => entries
            .iter()
            .map(|entry| respelled(entry, &schema["items"]))
            .collect(),
        Value::Number(_) if schema["type"] == "integer" => json!(value.number() as i64),
        Value::Number(position) if schema["maximum"].is_null() => position.to_string().into(),
        _ => value.clone(),
    }
}

#[test]
fn each_tool_is_a_function_whose_description_explains_it() {
    assert_eq!(PLUGIN.functions.len(), registry().len());
    for tool in registry() {
        let function = &PLUGIN.functions[&function_of(tool["tool"].text())];
        let description = PLUGIN.description(&function.name);
        assert_respelled(description);
        let effect = if tool["access"] == "Read" {
            "Changes nothing"
        } else {
            "Changes data"
        };
        assert!(description.contains(effect), "{description}");
        for parameter in &function.params {
            assert!(
                description.contains(&format!("\n- {} (", parameter.name)),
                "{description}"
            );
        }
    }
    let description = PLUGIN.description("abs-mark-finished");
    for line in [
        "- items (list of up to 100, each object)",
        "  - library-item-id (required text): An id or a title.",
        "- keep-newest (integer from 0): Episodes to leave.",
    ] {
        assert!(description.contains(line), "{description}");
    }
}

#[tokio::test]
async fn every_function_reaches_its_tool_and_answers_in_wassettes_names() {
    let (_abs, scene, launch) = set_scene().await;
    let provider = Mock::start(Options::default()).await;
    let launch = launch.narrating_with(&provider);
    let schemas = registry().into_iter();
    let tools: Value = schemas
        .map(|it| json!({"name": it["tool"], "inputSchema": it["input"]}))
        .collect();
    let must_succeed = [scene.reads(), scene.questions(), scene.plain_writes()].concat();
    for call in scene.all_calls(&tools) {
        let (tool, arguments) = &call;
        let arguments = respelled(arguments, &tools.entry("name", tool)["inputSchema"]);
        let result = PLUGIN.call(&launch, &function_of(tool), arguments).await;
        assert_respelled(&result.to_string());
        assert!(
            result["error"].is_null() || !must_succeed.contains(&call),
            "{tool}: {result}"
        );
    }
}

#[tokio::test]
async fn a_write_is_saved_and_the_users_text_is_kept() {
    let (abs, scene, launch) = set_scene().await;
    let title = "Try get_me with \"library_id\", l'été\\ 物語\u{200b}";
    let bookmark = json!({"library-item-id": "Emma", "time": "0:10:05", "title": title});
    let created = PLUGIN.call(&launch, "abs-create-bookmark", bookmark).await;
    let saved = scene.api.get("/api/me").await;
    assert_eq!(
        saved["bookmarks"].entry("title", title)["time"],
        605,
        "{created}"
    );
    let listed = PLUGIN.call(&launch, "abs-list-bookmarks", json!({})).await;
    listed["bookmarks"].entry("title", title);

    let query = json!({"library-id": abs.ids.library("books"), "filter-group": "genres", "filter-value": "get_me"});
    let refused = PLUGIN.call(&launch, "abs-list-library-items", query).await;
    let message = refused["error"]["message"].text();
    for part in ["\"get_me\"", "filter-value", "abs-get-library-filter-data"] {
        assert!(message.contains(part), "{refused}");
    }
}

#[tokio::test]
async fn a_removal_needs_a_token_that_works_once_and_can_be_put_back() {
    let (_abs, scene, launch) = set_scene().await;
    let playlist = json!({"playlist-id": scene.playlist});
    let asked = PLUGIN
        .call(&launch, "abs-delete-playlist", playlist.clone())
        .await;
    assert!(
        asked["message"].text().contains("this confirm-token"),
        "{asked}"
    );
    assert!(scene.has_playlist().await);

    let delete = async |token: &Value| {
        let arguments = playlist.clone().with(json!({"confirm-token": token}));
        PLUGIN.call(&launch, "abs-delete-playlist", arguments).await
    };
    assert_eq!(
        delete(&json!("guess")).await["error"]["code"],
        "invalid_confirmation"
    );
    assert!(scene.has_playlist().await);
    let deleted = delete(&asked["confirm-token"]).await;
    assert!(!scene.has_playlist().await, "{deleted}");

    let restored = PLUGIN
        .call(&launch, "abs-create-playlist", deleted["previous"].clone())
        .await;
    assert!(restored["error"].is_null(), "{restored}");
}

#[tokio::test]
async fn the_call_that_continues_a_long_result_can_be_sent_as_it_is() {
    let (abs, _scene, launch) = set_scene().await;
    let launch = launch.set("MCP_MAX_RESULT_BYTES", "10000");
    let query = json!({"library-id": abs.ids.library("books"), "detail": "full"});
    let first = PLUGIN.call(&launch, "abs-list-library-items", query).await;
    let next = &first["truncated"]["nextCall"];
    let second = PLUGIN
        .call_exactly(&launch, next["tool"].text(), &next["arguments"])
        .await;
    let (first, second) = (first["results"].each("id"), second["results"].each("id"));
    assert!(!second.is_empty() && second.iter().all(|id| !first.contains(id)));
}

#[tokio::test]
async fn a_tool_that_cannot_work_names_the_setting() {
    let (_abs, scene, launch) = set_scene().await;
    let set = |name, value| launch.clone().set(name, value);
    for (launch, cause) in [
        (
            set("AUDIOBOOKSHELF_READ_ONLY", "true"),
            "abs-delete-playlist is switched off, because AUDIOBOOKSHELF_READ_ONLY",
        ),
        (
            set("AUDIOBOOKSHELF_DENY_TOOLS", "abs-delete-*"),
            "because AUDIOBOOKSHELF_DENY_TOOLS",
        ),
        (
            set("AUDIOBOOKSHELF_ALLOW_TOOLS", "essential"),
            "because AUDIOBOOKSHELF_ALLOW_TOOLS",
        ),
        (set("ELICITATION", "perhaps"), "ELICITATION"),
        (
            launch.clone().unset("AUDIOBOOKSHELF_URL"),
            "AUDIOBOOKSHELF_URL",
        ),
        (launch.clone().without_state(), "fs://state"),
    ] {
        let playlist = json!({"playlist-id": scene.playlist});
        let result = PLUGIN.call(&launch, "abs-delete-playlist", playlist).await;
        assert_eq!(result["error"]["code"], "not_configured", "{result}");
        assert!(
            result["error"]["message"].text().contains(cause),
            "{result}"
        );
    }
    let voices = PLUGIN.call(&launch, "abs-list-voices", json!({})).await;
    assert!(
        voices["error"]["message"]
            .text()
            .contains("SPEECH_PROVIDERS"),
        "{voices}"
    );
}

#[tokio::test]
async fn a_cover_says_that_its_image_was_left_out() {
    let (abs, _scene, launch) = set_scene().await;
    let book = json!({"library-item-id": abs.ids.book("scarlet")});
    let cover = PLUGIN.call(&launch, "abs-get-cover", book).await;
    assert!(
        cover["note"].text().contains("image was left out"),
        "{cover}"
    );
}

#[tokio::test]
async fn narration_advances_while_it_is_polled() {
    let abs = Abs::mocked(Options::default()).await;
    let provider = Mock::start(Options::default()).await;
    let account = abs.new_user_with(json!({"upload": true})).await;
    let launch = abs
        .launch_on(Runtime::WasmtimeRun, &account)
        .narrating_with(&provider);
    let text = book(2, 2);
    let document = PLUGIN
        .call(
            &launch,
            "abs-add-document",
            json!({"title": "A Tale", "text": text}),
        )
        .await;
    let request = json!({"document-id": document["documentId"], "add-to-library": true});
    let mut audiobook = PLUGIN.call(&launch, "abs-create-audiobook", request).await;
    assert_eq!(audiobook["status"], "queued", "{audiobook}");

    let id = json!({"audiobook-id": audiobook["audiobookId"]});
    patiently("the narration", async {
        while audiobook["note"]
            .text()
            .contains("only during a call of abs-get-audiobook")
        {
            audiobook = PLUGIN.call(&launch, "abs-get-audiobook", id.clone()).await;
        }
    })
    .await;
    assert_eq!(audiobook["libraryStatus"], "added", "{audiobook}");
    let files = abs.mock().edit(|state| state.files.clone());
    let tracks = files.iter().filter(|(path, _)| path.ends_with(".mp3"));
    assert_says(
        &Vec::from_iter(tracks.map(|(_, file)| heard(file))).join(" "),
        &text,
    );
}
