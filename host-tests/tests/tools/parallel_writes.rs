//! Writes sent at the same moment, as assistants that call tools in parallel send them.

use std::pin::pin;
use std::time::Duration;

use futures_util::future::{Either, join, join_all, select};
use host_tests::harness::{Abs, Client, Outcome, Profile, Runtime, Scene, eventually};
use host_tests::json::Json;
use host_tests::mock::Fault;
use serde_json::{Value, json};

use crate::mock_or_skip;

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
    if !Runtime::chosen().is_http() {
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

#[tokio::test]
async fn servers_that_spell_the_address_differently_share_one_lock() {
    let abs = mock_or_skip!();
    // Two local workerd processes cannot share their Durable Objects.
    let runtime = match Runtime::chosen() {
        Runtime::Workerd => Runtime::ProgramHttp,
        other => other,
    };
    let scene = Scene::set(&abs).await;
    let launch = abs.launch_on(runtime, &scene.account);
    let respelled = format!("{}/audiobookshelf", abs.ids.url);
    let respelled = launch.clone().set("AUDIOBOOKSHELF_URL", &respelled);
    let clients = [launch.connect().await, respelled.connect().await];
    // Both have read the collection before either writes.
    abs.mock().inject(
        Fault::Delay(Duration::from_millis(300))
            .on("/api/collections")
            .reads(),
    );
    let add =
        json!({"collection_id": scene.collection, "library_item_ids": [abs.ids.book("emma")]});
    abs.mock().take_requests();
    join_all(
        clients
            .iter()
            .map(|client| client.call("add_books_to_collection", add.clone())),
    )
    .await;
    let requests = abs.mock().take_requests();
    let adds = requests
        .iter()
        .filter(|request| request.path.ends_with("/batch/add"));
    assert_eq!(adds.count(), 1);
}

#[tokio::test]
async fn a_write_that_is_indexing_a_library_holds_up_no_other() {
    let abs = mock_or_skip!();
    let launch = abs.launch(&abs.new_user().await);
    let server = launch.start().await;
    let (first, second) = join(
        server.connect_as(Profile::default()),
        server.connect_as(Profile::default()),
    )
    .await;
    let library = format!("/api/libraries/{}/items", abs.ids.library("books"));
    abs.mock().inject(Fault::Stall.on(&library).times(1));
    let bookmark = |book: &str| json!({"library_item_id": book, "time": 1, "title": "Here"});
    let by_title = first.outcome("create_bookmark", bookmark("Emma"));
    let by_id = async {
        eventually("the index", || abs.mock().stalled() == 1).await;
        second
            .call("create_bookmark", bookmark(abs.ids.book("walden")))
            .await;
        abs.mock().stalled()
    };
    let (by_title, by_id) = (pin!(by_title), pin!(by_id));
    assert!(matches!(
        select(by_title, by_id).await,
        Either::Right((1, _))
    ));
}
