//! Results that would pass 100,000 bytes. The harness checks the size of every one.

use host_tests::harness::{Abs, Client};
use host_tests::json::Json;
use host_tests::mock::state::{Group, Member};
use serde_json::{Value, json};

use crate::{mock_or_skip, sorted};

/// The entries of `list` from this call and each that it points to, and whether any result was truncated.
async fn follow(client: &Client, tool: &str, mut arguments: Value, list: &str) -> (Value, bool) {
    let (mut entries, mut was_truncated) = (Vec::new(), false);
    for _ in 0..200 {
        let result = client.call(tool, arguments.clone()).await;
        entries.extend_from_slice(result[list].list());
        let next = &result["truncated"]["nextCall"];
        was_truncated |= result["truncated"].is_object();
        arguments = if next["arguments"]["page"].is_number()
            && next["arguments"]["detail"] == arguments["detail"]
        {
            assert_eq!(next["tool"], tool, "{}", result["truncated"]);

            next["arguments"].clone()
        } else if result["nextPage"].is_number() {
            arguments.with(json!({"page": result["nextPage"], "limit": result["limit"].as_u64().unwrap_or(100)}))
        } else {
            return (json!(entries), was_truncated);
        };
    }
    panic!("{tool} never came to an end");
}

/// Adds `count` books, and a collection and a playlist of `user` that hold them all.
fn grow(abs: &Abs, count: usize) -> (Vec<String>, [String; 2]) {
    abs.mock().edit(|state| {
        let ids = state.add_copies(abs.ids.book("emma"), count);
        let group = || {
            Group::new(
                abs.ids.library("books"),
                "Large",
                ids.iter().map(|id| Member::book(id)).collect(),
            )
        };
        let (collection, mut playlist) = (group(), group());
        playlist.record["userId"] = json!(abs.account("user").id);
        let groups = [collection.id().into(), playlist.id().into()];
        state.collections.push(collection);
        state.playlists.push(playlist);
        (ids, groups)
    })
}

#[tokio::test]
async fn every_entry_of_a_truncated_page_can_be_reached_once() {
    let abs = mock_or_skip!();
    let (copies, _) = grow(&abs, 200);
    let client = abs.client_of("user").await;
    let arguments = json!({"library_id": abs.ids.library("books"), "limit": 100, "detail": "full"});
    let (items, was_truncated) = follow(&client, "list_library_items", arguments, "results").await;
    assert!(
        was_truncated
            && items
                .list()
                .iter()
                .all(|item| item["media"]["metadata"]["description"].is_string()
                    || item["id"] == abs.ids.book("bare"))
    );
    assert_eq!(
        sorted(items.each("id")),
        sorted(
            abs.ids
                .books
                .values()
                .chain(&copies)
                .map(String::as_str)
                .collect()
        )
    );
}

#[tokio::test]
async fn every_member_of_a_large_collection_or_playlist_can_be_reached() {
    let abs = mock_or_skip!();
    let (copies, [collection, playlist]) = grow(&abs, 600);
    let client = abs.client_of("user").await;
    let (books, was_truncated) = follow(
        &client,
        "get_collection",
        json!({"collection_id": collection}),
        "books",
    )
    .await;
    assert!(was_truncated);
    assert_eq!(books.each("id"), copies);
    let (entries, _) = follow(
        &client,
        "get_playlist",
        json!({"playlist_id": playlist}),
        "items",
    )
    .await;
    assert_eq!(entries.each("libraryItemId"), copies);
    let listed = client.call("list_playlists", json!({})).await;
    let large = listed["playlists"].entry("id", &playlist);
    assert_eq!(
        (&large["numItems"], large["items"].list().len()),
        (&json!(600), 25)
    );
}

#[tokio::test]
async fn every_one_of_thousands_of_chapters_can_be_reached() {
    let abs = mock_or_skip!();
    abs.mock()
        .edit(|state| state.item_mut(abs.ids.book("emma")).set_chapters(2500));
    let client = abs.client_of("user").await;
    let emma = json!({"library_item_id": abs.ids.book("emma")});
    let (chapters, _) = follow(&client, "get_item_chapters", emma.clone(), "chapters").await;
    assert_eq!(
        chapters.each("title"),
        (1..=2500)
            .map(|n| format!("Chapter {n}"))
            .collect::<Vec<_>>()
    );
    let full = client
        .call("get_library_item", emma.with(json!({"detail": "full"})))
        .await;
    assert!(
        full["truncated"].is_object()
            && full["untrusted"].flag()
            && full["media"]["metadata"]["title"] == "Emma"
    );
}

#[tokio::test]
async fn raw_collections_are_cut_to_fit_and_none_is_lost() {
    let abs = mock_or_skip!();
    let client = abs.client_of("user").await;
    let (collections, was_truncated) = follow(
        &client,
        "list_collections",
        json!({"detail": "full"}),
        "collections",
    )
    .await;
    assert!(was_truncated);
    assert_eq!(
        sorted(collections.each("id")),
        sorted(abs.ids.collections.values().map(String::as_str).collect())
    );
}

#[tokio::test]
async fn one_enormous_text_does_not_hide_its_book() {
    let abs = mock_or_skip!();
    let emma = abs.ids.book("emma");
    abs.mock().edit(|state| {
        state.item_mut(emma).listed["media"]["metadata"]["description"] =
            json!("猫\"".repeat(100_000))
    });
    let client = abs.client_of("user").await;
    for detail in ["compact", "full"] {
        let book = client
            .call(
                "get_library_item",
                json!({"library_item_id": emma, "detail": detail}),
            )
            .await;
        assert!(
            book["id"] == emma && book["truncated"].is_object(),
            "{detail}"
        );
    }
    let arguments = json!({"library_id": abs.ids.library("books"), "detail": "full"});
    let (items, _) = follow(&client, "list_library_items", arguments, "results").await;
    assert_eq!(items.list().len(), 40);
}

#[tokio::test]
async fn a_lower_limit_gives_smaller_results_and_loses_no_entry() {
    let abs = mock_or_skip!();
    grow(&abs, 120);
    let launch = abs.launch(abs.account("user"));
    let lowered = launch.clone().set("MCP_MAX_RESULT_BYTES", "10,000");
    let (usual, lowered) = (launch.connect().await, lowered.connect().await);
    let tool = "list_library_items";
    let arguments = json!({"library_id": abs.ids.library("books"), "limit": 100});
    let first = lowered.call(tool, arguments.clone()).await;
    assert!(first.to_string().len() <= 10_000);
    let (all, _) = follow(&usual, tool, arguments.clone(), "results").await;
    assert!(all.list().len() > 120);
    assert_eq!(
        follow(&lowered, tool, arguments, "results").await,
        (all, true)
    );
}
