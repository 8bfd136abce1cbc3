//! Writes sent at the same moment, as assistants that call tools in parallel send them.

use futures_util::future::join_all;
use host_tests::harness::{Abs, Client, Outcome, Profile, Scene};
use host_tests::json::Json;
use serde_json::{Value, json};

async fn at_once(client: &Client, tool: &str, calls: Vec<Value>) -> Vec<Outcome> {
    join_all(
        calls
            .into_iter()
            .map(|arguments| client.outcome(tool, arguments)),
    )
    .await
}

fn done(outcomes: &[Outcome]) -> Vec<&Value> {
    let results = outcomes.iter().filter_map(|outcome| match outcome {
        Outcome::Done(result) => Some(result),
        _ => None,
    });
    results.collect()
}

/// A real Audiobookshelf exits if two of these overlap.
#[tokio::test]
async fn a_book_added_several_times_at_once_is_added_once() {
    let abs = Abs::start().await;
    let scene = Scene::set(&abs).await;
    let client = abs.client(&scene.account).await;
    let add =
        json!({"collection_id": scene.collection, "library_item_ids": [abs.ids.book("emma")]});
    let outcomes = at_once(&client, "add_books_to_collection", vec![add; 4]).await;
    let added: Vec<_> = done(&outcomes)
        .iter()
        .map(|result| result["numAdded"].as_u64().unwrap())
        .collect();
    assert_eq!((added.len(), added.iter().sum()), (4, 1));
}

#[tokio::test]
async fn one_of_several_bookmarks_at_one_time_is_created_even_without_state() {
    let abs = Abs::start().await;
    let (account, book) = (abs.new_user().await, abs.ids.book("emma"));
    let mut launches = vec![abs.launch(&account)];
    // Over HTTP each request may have an instance of its own, and only the store joins them.
    if !host_tests::harness::Runtime::chosen().is_http() {
        launches.push(abs.launch(&account).without_state());
    }
    for (time, launch) in launches.iter().enumerate() {
        let calls = ["A", "B", "C"]
            .map(|title| json!({"library_item_id": book, "time": time, "title": title}));
        let outcomes = at_once(&launch.connect().await, "create_bookmark", calls.into()).await;
        let [created] = done(&outcomes)[..] else {
            panic!("{outcomes:?}")
        };
        assert_eq!(
            abs.api(&account).get("/api/me").await["bookmarks"][time]["title"],
            created["title"]
        );
    }
}

#[tokio::test]
async fn removals_that_were_each_agreed_to_cannot_together_delete_a_playlist() {
    let abs = Abs::start().await;
    let scene = Scene::set(&abs).await;
    let client = abs
        .launch(&scene.account)
        .connect_as(Profile::NO_DIALOGS)
        .await;
    let mut calls = Vec::new();
    for books in [&["oz1"][..], &["oz2", "oz3"]] {
        let removal = scene
            .deletion()
            .with(json!({"items": scene.entries(books)}));
        calls.push(
            client
                .with_token("remove_items_from_playlist", removal)
                .await,
        );
    }
    let outcomes = at_once(&client, "remove_items_from_playlist", calls).await;
    assert_eq!(done(&outcomes).len(), 1, "{outcomes:?}");
    assert!(scene.has_playlist().await);
}
