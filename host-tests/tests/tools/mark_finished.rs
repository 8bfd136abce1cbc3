//! Finishing many at once.

use host_tests::harness::{Abs, Scene};
use host_tests::ids::UNKNOWN;
use host_tests::json::Json;
use host_tests::mock::state::NewBook;
use host_tests::mock::{Fault, Reply};
use serde_json::json;

use crate::{assert_has, mock_or_skip};

#[tokio::test]
async fn each_item_has_its_own_outcome_date_and_previous_state() {
    let abs = Abs::start().await;
    let scene = Scene::set(&abs).await;
    let path = |key| format!("/api/me/progress/{}", abs.ids.book(key));
    let long_ago = json!({"isFinished": true, "finishedAt": 1_600_000_000_000_i64});
    scene.api.patch(&path("walden"), long_ago).await;
    let (podcast, episode) = abs.ids.episode("science", 3);
    let items = json!([
        {"library_item_id": "EMMA", "finished_at": "5 March 2024"},
        {"library_item_id": abs.ids.book("walden"), "finished_at": "2024-01-01"},
        "les miserables",
        {"library_item_id": podcast, "episode_id": episode},
        "Pride and Prejudice", "The Hound", UNKNOWN, podcast,
        {"library_item_id": abs.ids.podcasts["radio"].id, "episode_id": episode},
    ]);
    let client = abs.client(&scene.account).await;
    let marked = client.call("mark_finished", json!({"items": items})).await;
    assert_has(
        &marked,
        json!({"numFinished": 3, "numAlreadyFinished": 1, "numFailed": 5}),
    );
    let results = marked["results"].list();
    assert_has(
        &results[0],
        json!({
            "outcome": "finished", "title": "Emma", "finishedAt": "2024-03-05T12:00:00Z",
            "previous": {
                "isFinished": false, "progressPercent": 25, "currentTimeSeconds": 4500,
                "chapter": {"number": 2, "index": 2, "title": "Chapter 2"},
            },
        }),
    );
    assert_has(
        &results[1],
        json!({"outcome": "already_finished", "finishedAt": "2020-09-13T12:26:40Z"}),
    );
    assert_has(
        &results[2],
        json!({"outcome": "finished", "previous": null}),
    );
    let codes: Vec<_> = results[4..]
        .iter()
        .map(|result| result["error"]["code"].text())
        .collect();
    assert_eq!(
        codes,
        [
            "ambiguous",
            "not_found",
            "not_found",
            "invalid_argument",
            "not_found"
        ]
    );
    assert_eq!(
        results[5]["error"]["candidates"].each("id"),
        [abs.ids.book("hound")]
    );

    let stored = scene.api.get("/api/me").await["mediaProgress"].take();
    assert_eq!(stored.list().len(), 4);
    assert!(
        stored
            .list()
            .iter()
            .all(|record| record["isFinished"] == true && record["progress"] == 1)
    );
    assert_eq!(stored.entry("episodeId", episode)["libraryItemId"], podcast);
    assert_eq!(
        scene.api.get(&path("emma")).await["finishedAt"],
        1_709_640_000_000_i64
    );
    assert_eq!(
        scene.api.get(&path("walden")).await["finishedAt"],
        1_600_000_000_000_i64
    );
    let finished = client
        .call(
            "find_books",
            json!({"status": "finished", "sort": "finished"}),
        )
        .await;
    assert_eq!(
        finished["books"].each("id"),
        abs.ids.books(&["walden", "emma", "miserables"])
    );
}

#[tokio::test]
async fn one_bad_date_changes_nothing() {
    let abs = Abs::start().await;
    let scene = Scene::set(&abs).await;
    let before = scene.snapshot().await;
    let items = json!(["Emma", {"library_item_id": "Walden", "finished_at": "03/04/2025"}]);
    let client = abs.client(&scene.account).await;
    client
        .refused("mark_finished", json!({"items": items}))
        .await
        .mentions(&["ambiguous"]);
    assert_eq!(scene.snapshot().await, before);
}

#[tokio::test]
async fn a_hundred_take_few_requests_even_when_half_are_hidden() {
    let abs = mock_or_skip!();
    let books = (0..100).map(|n| NewBook {
        metadata: json!({"explicit": n % 2 == 0}),
        ..NewBook::generated(n)
    });
    let ids = abs.mock().edit(|state| state.add_books(books));
    let titles: Vec<_> = (0..100).map(|n| NewBook::generated(n).title).collect();
    for (sees_explicit, items, finished) in [(true, &titles, 100), (false, &ids, 50)] {
        let account = abs
            .new_user_with(json!({"accessExplicitContent": sees_explicit}))
            .await;
        let client = abs.client(&account).await;
        abs.mock().take_requests();
        let marked = client.call("mark_finished", json!({"items": items})).await;
        let requests = abs.mock().take_requests().len();
        assert!(requests <= 28, "{requests} requests");
        assert_eq!(marked["numFinished"], finished);
        assert_eq!(
            abs.api(&account).get("/api/me").await["mediaProgress"]
                .list()
                .len(),
            finished
        );
    }
}

#[tokio::test]
async fn an_ok_that_saved_nothing_is_a_failure() {
    let abs = mock_or_skip!();
    let client = abs.client_of("user").await;
    abs.mock()
        .inject(Fault::Reply(Reply::status(200)).on("/batch/update"));
    let marked = client
        .call("mark_finished", json!({"items": ["Emma"]}))
        .await;
    assert_has(
        &marked["results"][0],
        json!({"outcome": "failed", "finishedAt": null}),
    );
}

#[tokio::test]
async fn an_episode_can_be_named_by_its_title() {
    let abs = Abs::start().await;
    let client = abs.client(&abs.new_user().await).await;
    let (podcast, episode) = abs.ids.episode("science", 3);
    let entry = |episode: &str| json!({"library_item_id": podcast, "episode_id": episode});
    let read = client.call("get_podcast_episode", entry(episode)).await;
    let items = json!([
        "No Such Book",
        entry("No Such Episode"),
        entry(read["title"].text())
    ]);
    let marked = client.call("mark_finished", json!({"items": items})).await;
    let results = &marked["results"];
    assert_eq!(results.each("outcome"), ["failed", "failed", "finished"]);
    assert_eq!(results[2]["episodeId"], episode);
}
