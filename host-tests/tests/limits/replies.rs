//! The largest replies that Audiobookshelf may give, in its own shapes and in the costliest ones.

use futures_util::future::join_all;
use host_tests::harness::{Client, Outcome};
use host_tests::json::Json;
use host_tests::mock::{Fault, Reply};
use serde_json::{Value, json};

use super::*;

/// Stands in a record for a list that is too long to build as a tree.
const LIST: &str = "the long list";

/// `record` with each `LIST` replaced by as many copies of its entry as make 32 MB, and that number.
/// The copies' ids count from 0.
fn filled(record: &Value, entries: &[&Value]) -> (String, usize) {
    let id = |n: usize| format!("00000000-0000-4000-8000-{n:012}");
    let text = |entry: &&Value| (*entry).clone().with(json!({"id": id(0)})).to_string();
    let (mut json, entries) = (record.to_string(), Vec::from_iter(entries.iter().map(text)));
    let row: usize = entries.iter().map(|entry| entry.len() + 1).sum();
    let count = (32 * MB - json.len()) / row;
    for entry in entries {
        let list = Vec::from_iter((0..count).map(|n| entry.replacen(&id(0), &id(n), 1)));
        json = json.replacen(&format!("\"{LIST}\""), &format!("[{}]", list.join(",")), 1);
    }
    (json, count)
}

fn answer_with(abs: &Abs, route: &str, json: String) {
    let reply = Reply::new(200, "application/json", json);
    abs.mock().inject(Fault::Reply(reply).on(route));
}

async fn recorded(abs: &Abs, path: &str) -> Value {
    abs.api(abs.account("user")).get(path).await
}

/// Gives the number of episodes.
async fn with_a_daily_show(abs: &Abs, id: &str) -> usize {
    let mut show = recorded(abs, &format!("/api/items/{id}?expanded=1")).await;
    let episode = show["media"]["episodes"][0].clone();
    let file = show["libraryFiles"][0].clone();
    (show["media"]["episodes"], show["libraryFiles"]) = (json!(LIST), json!(LIST));
    let (json, count) = filled(&show, &[&episode, &file]);
    answer_with(abs, &format!("/api/items/{id}"), json);
    count
}

/// Gives the number of progress records.
async fn with_a_long_history(abs: &Abs) -> usize {
    let mut user = recorded(abs, "/api/me").await;
    let record = std::mem::replace(&mut user["mediaProgress"], json!(LIST));
    let (json, count) = filled(&user, &[&record[0]]);
    answer_with(abs, "/api/me", json);
    count
}

async fn in_detail(client: &Client, tool: &str, arguments: Value) -> [Value; 2] {
    let full = arguments.clone().with(json!({"detail": "full"}));
    [
        client.call(tool, arguments).await,
        client.call(tool, full).await,
    ]
}

#[tokio::test]
async fn a_podcast_of_32_mb_is_paged_at_either_detail() {
    let abs = mocked().await;
    let (show, _) = abs.ids.episode("science", 1);
    let count = with_a_daily_show(&abs, show).await;
    assert!(count > 12_000, "{count}");
    let client = capped(&abs).connect().await;
    let page = json!({"library_item_id": show, "page": 1000, "limit": 10});
    let [compact, full] = in_detail(&client, "get_library_item", page).await;
    assert_eq!(compact["numEpisodes"], count);
    assert!(compact["episodes"].each("id")[9].ends_with("000000010009"));
    assert_eq!(
        full["media"]["episodes"].each("id"),
        compact["episodes"].each("id")
    );
    let omitted = &full["truncated"]["omitted"];
    assert_eq!(omitted.entry("path", "/libraryFiles")["total"], count);
}

#[tokio::test]
async fn a_user_with_32_mb_of_progress_gets_answers() {
    let abs = mocked().await;
    let count = with_a_long_history(&abs).await;
    assert!(count > 70_000, "{count}");
    let client = capped(&abs).connect().await;
    let [compact, full] = in_detail(&client, "get_me", json!({})).await;
    assert_eq!(compact["numMediaProgresses"], count);
    let omitted = &full["truncated"]["omitted"];
    assert_eq!(omitted.entry("path", "/mediaProgress")["total"], count);
    assert!(full["permissions"].is_object());

    let (show, _) = abs.ids.episode("science", 1);
    let count = with_a_daily_show(&abs, show).await;
    let both = client.call("get_library_item", json!({"library_item_id": show}));
    assert_eq!(both.await["numEpisodes"], count);
}

/// Gives the arguments that ask for it, and the number of its books.
async fn with_a_collection_of(abs: &Abs, book: &str) -> (Value, usize) {
    let path = format!("/api/collections/{}", abs.ids.collections["detective"]);
    let collection = recorded(abs, &path).await.with(json!({"books": LIST}));
    let book = recorded(abs, &format!("/api/items/{book}?expanded=1")).await;
    let (json, count) = filled(&collection, &[&book]);
    answer_with(abs, &path, json);
    (
        json!({"collection_id": collection["id"], "limit": 100}),
        count,
    )
}

#[tokio::test]
async fn a_collection_of_32_mb_is_read_at_either_detail() {
    let abs = mocked().await;
    let emma = abs.ids.book("emma");
    abs.mock().edit(|state| {
        let chapter = json!({"id": 1, "start": 1000.123456, "end": 2000.123456, "title": "Chapter 1 of the book"});
        let contents = &mut state.item_mut(emma).contents;
        std::sync::Arc::make_mut(contents)["chapters"] = json!(vec![chapter; 4000]);
    });
    let (arguments, count) = with_a_collection_of(&abs, emma).await;
    let client = capped(&abs).connect().await;
    let [compact, full] = in_detail(&client, "get_collection", arguments).await;
    assert_eq!([&compact["numBooks"], &full["numBooks"]], [count; 2]);
    assert!(full["books"][0]["media"]["chapters"].list().len() > 100);
    assert_eq!(full["truncated"]["nextCall"]["arguments"]["page"], 1);
}

#[tokio::test]
async fn large_replies_to_calls_at_once_take_turns() {
    let abs = mocked().await;
    let (arguments, count) = with_a_collection_of(&abs, abs.ids.book("emma")).await;
    let client = capped(&abs).connect().await;
    let calls = (0..5).map(|_| client.outcome("get_collection", arguments.clone()));
    let mut answered = 0;
    for outcome in join_all(calls).await {
        match outcome {
            Outcome::Done(collection) if collection["numBooks"] == count => answered += 1,
            // On a loaded machine, the last ones' turn comes too late.
            Outcome::Failed(failure) if failure.code == "timeout" => {}
            other => panic!("{other:?}"),
        }
    }
    assert!(answered > 0);
}

#[tokio::test]
async fn a_reply_of_any_shape_stays_within_memory() {
    let abs = mocked().await;
    let client = capped(&abs).connect().await;
    let emma = json!({"library_item_id": abs.ids.book("emma")});
    let (item, route) = ("get_library_item", "/api/items/");
    let list = |entry: &str| format!("[{}]", copies(entry, 31 * MB / (entry.len() + 1)));
    let book = |media: String| {
        format!(r#"{{"id":"a","libraryId":"b","mediaType":"book","media":{media}}}"#)
    };
    let fields = (0..2_000_000).map(|n| format!(r#""{n}":0"#));
    let description = json!({"description": "<a b>".repeat(6 * MB)});
    for (media, is_read) in [
        (format!(r#"{{"other":{}}}"#, list("[0]")), true),
        (format!("{{{}}}", Vec::from_iter(fields).join(",")), true),
        (format!(r#"{{"metadata":{description}}}"#), true),
        (
            format!(r#"{{"episodes":{}}}"#, list(r#"{"id":"a"}"#)),
            false,
        ),
        (format!(r#"{{"tags":{}}}"#, list("1")), false),
    ] {
        abs.mock().clear_faults();
        answer_with(&abs, route, book(media));
        if is_read {
            let shown = in_detail(&client, item, emma.clone()).await;
            assert_eq!(shown.map(|book| book["id"].clone()), ["a", "a"]);
        } else {
            let failure = client.refused(item, emma.clone()).await;
            assert_eq!(failure.code, "unexpected_response");
        }
    }
    abs.mock().clear_faults();
    let error = Reply::new(500, "text/plain", vec![0xff; 32 * MB]);
    abs.mock().inject(Fault::Reply(error).on(route));
    assert_eq!(client.refused(item, emma).await.code, "upstream_error");
}

#[tokio::test]
async fn a_podcast_or_a_user_past_32_mb_is_refused() {
    let abs = mocked().await;
    let client = capped(&abs).connect().await;
    let (show, _) = abs.ids.episode("science", 1);
    for (route, chunked) in [("/api/me", true), ("/api/items/", false)] {
        let bytes = 32 * MB + 1;
        let oversized = Fault::Oversized { bytes, chunked };
        abs.mock().inject(oversized.on(route).times(1));
        let failure = client.refused("get_library_item", json!({"library_item_id": show}));
        failure.await.mentions(&["32 MB"]);
    }
}
