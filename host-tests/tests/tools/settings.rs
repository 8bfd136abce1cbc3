//! Read-only mode, the allow and deny lists, and settings that are missing or wrong.

use host_tests::harness::{Abs, Launch, Runtime, Scene};
use host_tests::json::Json;
use rmcp::ServiceError;
use serde_json::json;

use crate::registry::classic;
use crate::sorted;

const ALLOW: &str = "AUDIOBOOKSHELF_ALLOW_TOOLS";
const DENY: &str = "AUDIOBOOKSHELF_DENY_TOOLS";
const READ_ONLY: &str = "AUDIOBOOKSHELF_READ_ONLY";

fn launch(settings: &[(&str, &str)]) -> Launch {
    settings
        .iter()
        .fold(Launch::new(Runtime::chosen()), |launch, (name, value)| {
            launch.set(name, value)
        })
}

#[tokio::test]
async fn read_only_mode_unregisters_every_write() {
    for yes in ["true", "TRUE", "1", " yes "] {
        let client = launch(&[(READ_ONLY, yes)]).connect().await;
        for (name, tool) in classic() {
            assert_eq!(
                client.tool_names().contains(&name.as_str()),
                tool["access"] == "read",
                "{yes}: {name}"
            );
        }
        assert!(
            client
                .tools
                .list()
                .iter()
                .all(|tool| tool["annotations"]["readOnlyHint"].flag())
        );
    }
    assert!(
        launch(&[(READ_ONLY, "false")])
            .connect()
            .await
            .tool_names()
            .contains(&"delete_playlist")
    );
}

#[tokio::test]
async fn an_unregistered_tool_is_an_unknown_tool() {
    let abs = Abs::start().await;
    let scene = Scene::set(&abs).await;
    for (name, value) in [
        (READ_ONLY, "true"),
        (ALLOW, "essential"),
        (DENY, "delete_*"),
    ] {
        let client = abs.launch(&scene.account).set(name, value).connect().await;
        for (tool, said) in [
            ("delete_playlist", name),
            ("no_such_tool", "Unknown tool: no_such_tool"),
        ] {
            let answer = client.call_unchecked(tool, scene.deletion()).await;
            assert!(
                matches!(&answer, Err(ServiceError::McpError(error))
                    if error.code.0 == -32602 && error.message.contains(said)),
                "{name}: {answer:?}"
            );
        }
    }
    assert!(scene.has_playlist().await);
}

#[tokio::test]
async fn the_lists_choose_tools_by_name_prefix_and_preset() {
    let essential = "get_item_chapters get_library_item get_media_progress list_items_in_progress list_libraries \
                     list_library_items search_library set_media_progress";
    let cases: [(&[(&str, &str)], &str); 6] = [
        (
            &[(ALLOW, "abs-get-me,abs-list-lib*")],
            "get_me list_libraries list_library_items",
        ),
        (&[(ALLOW, "essential")], essential),
        (
            &[(ALLOW, "essential"), (READ_ONLY, "1")],
            essential.trim_end_matches("set_media_progress"),
        ),
        (
            &[(ALLOW, " Search_Library , get_me,")],
            "get_me search_library",
        ),
        (
            &[(ALLOW, "list_li*")],
            "list_libraries list_library_items list_listening_sessions",
        ),
        (
            &[(ALLOW, "essential,get_me"), (DENY, "list_*,get_*")],
            "search_library set_media_progress",
        ),
    ];
    for (settings, expected) in cases {
        let client = launch(settings).connect().await;
        assert_eq!(
            sorted(client.tool_names()),
            expected.split_whitespace().collect::<Vec<_>>(),
            "{settings:?}"
        );
    }
}

#[tokio::test]
async fn a_setting_that_cannot_be_read_stops_the_start_and_is_named() {
    for (name, value, quoted) in [
        (ALLOW, "get_me,serch_library", "serch_library"),
        (DENY, "destroy_*", "destroy_*"),
        (READ_ONLY, "ture", "true"),
        ("ELICITATION", "sometimes", "true"),
        ("AUDIOBOOKSHELF_INSECURE_TLS", "2", "true"),
        ("AUDIOBOOKSHELF_URL", "ftp://127.0.0.1", "http"),
        (
            "AUDIOBOOKSHELF_URL",
            "http://me:hunter2@127.0.0.1",
            "password",
        ),
        ("AUDIOBOOKSHELF_HEADERS", "hunter2", "Name"),
    ] {
        let refusal = launch(&[(name, value)])
            .never_shown("hunter2")
            .refusal()
            .await;
        assert!(
            refusal.contains(name) && refusal.contains(quoted),
            "{name}={value}: {refusal}"
        );
    }
}

#[tokio::test]
async fn with_no_settings_each_call_explains_the_set_up() {
    let abs = Abs::start().await;
    let client = launch(&[]).connect().await;
    for (tool, arguments) in Scene::set(&abs).await.all_calls(&client.tools) {
        client
            .refused(tool, arguments)
            .await
            .mentions(&["AUDIOBOOKSHELF_URL", "AUDIOBOOKSHELF_API_KEY"]);
    }
}

#[tokio::test]
async fn a_missing_or_wrong_key_is_named() {
    let abs = Abs::start().await;
    let (launch, key) = (abs.launch(abs.account("user")), "AUDIOBOOKSHELF_API_KEY");
    for launch in [
        launch.clone().unset(key),
        launch.secret(key, "a-key-that-was-revoked"),
    ] {
        launch
            .connect()
            .await
            .refused("list_libraries", json!({}))
            .await
            .mentions(&[key]);
    }
}

#[tokio::test]
async fn classic_is_the_44_and_listener_13() {
    let client = launch(&[(ALLOW, "classic")]).connect().await;
    assert_eq!(
        sorted(client.tool_names()),
        sorted(classic().keys().map(String::as_str).collect())
    );
    let listener = "check_owned create_playlist find_books find_episodes get_library_item get_listening_stats \
                    get_series_progress list_items_in_progress mark_finished read_book recommend_books search_book \
                    search_library set_media_progress undo_progress";
    let client = launch(&[(ALLOW, "listener")]).connect().await;
    assert_eq!(
        sorted(client.tool_names()),
        Vec::from_iter(listener.split(' '))
    );
}

#[tokio::test]
async fn denying_set_media_progress_denies_mark_finished_and_undo_progress() {
    for (denied, left) in [
        ("set_media_progress", &["get_me"][..]),
        ("set_*", &["get_me"]),
        (
            "mark_finished",
            &["get_me", "set_media_progress", "undo_progress"],
        ),
    ] {
        let settings = [
            (
                ALLOW,
                "get_me,mark_finished,set_media_progress,undo_progress",
            ),
            (DENY, denied),
        ];
        assert_eq!(sorted(launch(&settings).connect().await.tool_names()), left);
    }
}
