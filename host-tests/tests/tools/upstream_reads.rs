//! Reads from an Audiobookshelf that misbehaves.

use host_tests::harness::{Abs, Client, Failure, Outcome, Scene};
use host_tests::json::Json;
use host_tests::mock::{Fault, Reply, Rule};
use serde_json::json;

use crate::mock_or_skip;

const MEGABYTE: usize = 1024 * 1024;

/// The outcome of `list_libraries` under a fault, and how many requests it made.
async fn under(abs: &Abs, client: &Client, rule: Rule) -> (Outcome, usize) {
    abs.mock().clear_faults();
    abs.mock().take_requests();
    abs.mock().inject(rule);
    (
        client.outcome("list_libraries", json!({})).await,
        abs.mock().take_requests().len(),
    )
}

async fn failure_under(abs: &Abs, client: &Client, fault: Fault) -> Failure {
    match under(abs, client, fault.on("/")).await {
        (Outcome::Failed(failure), _) => failure,
        (other, _) => panic!("not an error: {other:?}"),
    }
}

#[tokio::test]
async fn a_sign_in_portal_fails_every_tool_and_is_named() {
    let abs = mock_or_skip!();
    let scene = Scene::set(&abs).await;
    let client = abs.client(&scene.account).await;
    abs.mock().inject(Fault::portal().on("/"));
    for (tool, arguments) in scene.all_calls(&client.tools) {
        let failure = client.refused(tool, arguments).await;
        assert!(
            !failure
                .mentions(&["portal"])
                .message
                .contains("Welcome back"),
            "{failure:?}"
        );
    }
}

#[tokio::test]
async fn json_of_the_wrong_shape_is_never_an_empty_library() {
    let abs = mock_or_skip!();
    let scene = Scene::set(&abs).await;
    let client = abs.client(&scene.account).await;
    let empty = Fault::Reply(Reply::new(200, "application/json", ""));
    for fault in [
        json!({}),
        json!({"error": "sign in"}),
        json!(null),
        json!("OK"),
        json!([1]),
    ]
    .map(Fault::wrong_shape)
    .into_iter()
    .chain([empty])
    {
        abs.mock().clear_faults();
        abs.mock().inject(fault.on("/"));
        for (tool, arguments) in scene.reads() {
            let mut variants = vec![arguments.clone()];
            if client.tools.entry("name", tool)["inputSchema"]["properties"]["detail"].is_object() {
                variants.push(arguments.with(json!({"detail": "full"})));
            }
            for arguments in variants {
                assert_eq!(
                    client.refused(tool, arguments).await.code,
                    "unexpected_response",
                    "{tool}"
                );
            }
        }
    }
}

#[tokio::test]
async fn a_broken_connection_is_an_error_and_the_next_call_works() {
    let abs = mock_or_skip!();
    let client = abs.client_of("user").await;
    for fault in [Fault::Reset, Fault::CutShort] {
        failure_under(&abs, &client, fault).await;
        abs.mock().clear_faults();
        assert_eq!(
            client.call("list_libraries", json!({})).await["libraries"]
                .list()
                .len(),
            2
        );
    }
}

#[tokio::test]
async fn a_read_is_retried_once_and_only_on_429_502_and_503() {
    let abs = mock_or_skip!();
    let client = abs.client_of("user").await;
    for status in [429, 502, 503] {
        let once = under(&abs, &client, Fault::status(status).on("/").times(1)).await;
        assert!(matches!(once, (Outcome::Done(_), 2)), "{status}: {once:?}");
        let always = under(&abs, &client, Fault::status(status).on("/")).await;
        assert!(
            matches!(always, (Outcome::Failed(_), 2)),
            "{status}: {always:?}"
        );
    }
    for status in [400, 401, 403, 404, 500, 504] {
        let once = under(&abs, &client, Fault::status(status).on("/").times(1)).await;
        assert!(
            matches!(once, (Outcome::Failed(_), 1)),
            "{status}: {once:?}"
        );
    }
}

#[tokio::test]
async fn a_wait_past_the_deadline_is_passed_on() {
    let abs = mock_or_skip!();
    let client = abs.client_of("user").await;
    let limited = Fault::Reply(Reply::status(429).header("retry-after", "120"));
    let outcome = under(&abs, &client, limited.on("/")).await;
    assert!(
        matches!(
            outcome,
            (
                Outcome::Failed(Failure {
                    retry_after_ms: Some(120_000),
                    ..
                }),
                1
            )
        ),
        "{outcome:?}"
    );
}

#[tokio::test]
async fn the_deadline_covers_the_whole_exchange() {
    let abs = mock_or_skip!();
    let account = abs.account("user");
    let [stalled, trickled, writing] = [
        abs.client(account).await,
        abs.client(account).await,
        abs.client(account).await,
    ];
    abs.mock().inject(Fault::Stall.on("/api/libraries"));
    abs.mock().inject(Fault::Trickle.on("/api/me/stats"));
    abs.mock().inject(Fault::Stall.on("/bookmark").writes());
    let (stalled, trickled, writing) = tokio::join!(
        stalled.refused("list_libraries", json!({})),
        trickled.refused("get_year_stats", json!({"year": 2025})),
        writing.refused(
            "create_bookmark",
            json!({"library_item_id": abs.ids.book("emma"), "time": 1, "title": "Lost"})
        ),
    );
    assert_eq!(
        [stalled, trickled, writing].map(|failure| failure.mentions(&["15 seconds"]).code.clone()),
        ["timeout", "timeout", "outcome_unknown"]
    );
}

#[tokio::test]
async fn an_answer_may_have_5_mb_and_a_collection_or_playlist_32() {
    let abs = mock_or_skip!();
    let client = abs.client_of("user").await;
    let collection = json!({"collection_id": abs.ids.collections["detective"]});
    for (tool, arguments, route, megabytes) in [
        ("list_libraries", json!({}), "/api/libraries", 5),
        ("get_collection", collection, "/collections", 32),
        ("list_playlists", json!({}), "/playlists", 32),
    ] {
        for chunked in [false, true] {
            abs.mock().inject(
                Fault::Oversized {
                    bytes: megabytes * 1_000_000,
                    chunked,
                }
                .on(route)
                .times(1),
            );
            client.call(tool, arguments.clone()).await;
            abs.mock().inject(
                Fault::Oversized {
                    bytes: megabytes * MEGABYTE + 1,
                    chunked,
                }
                .on(route)
                .times(1),
            );
            client
                .refused(tool, arguments.clone())
                .await
                .mentions(&[&format!("{megabytes} MB")]);
        }
    }
}

#[tokio::test]
async fn an_error_body_loses_html_and_credentials_and_is_cut() {
    let abs = mock_or_skip!();
    let client = abs.client_of("user").await;
    let error = async |body: String| {
        failure_under(&abs, &client, Fault::Reply(Reply::html(500, body))).await
    };
    // The harness looks for the key in every result.
    let key = &abs.account("user").api_key;
    error(format!("rejected Authorization: Bearer {key}"))
        .await
        .mentions(&["rejected"]);
    let straddling = error(format!("{}{key}", "x".repeat(1985))).await;
    assert!(!straddling.message.contains(&key[..12]), "{straddling:?}");

    let page =
        error("<html><body><h1>Bad gateway</h1><script>track()</script></body></html>".into())
            .await;
    assert!(
        !page.mentions(&["500"]).message.contains(['<', '>']) && !page.message.contains("track"),
        "{page:?}"
    );
    let quoted = error("猫".repeat(50_000))
        .await
        .message
        .matches('猫')
        .count();
    assert!((1900..=2000).contains(&quoted), "{quoted}");
}
