//! Requests that do not depend on each other go out together, and none is repeated. Each round trip
//! is time that a listener waits.

use std::sync::Arc;

use host_tests::harness::{Abs, Client};
use host_tests::json::Json;
use host_tests::mock::Fault;
use serde_json::json;
use tokio::sync::Barrier;

use crate::mock_or_skip;

/// A server with three book libraries and one of podcasts, whose indexes are built.
async fn household(abs: &Abs) -> Client {
    abs.mock().edit(|state| state.add_retail());
    let client = abs.client_of("user").await;
    client.call("list_tags", json!({})).await;
    abs.mock().take_requests();
    client
}

/// Holds back the next requests to each route until all have arrived. A call that sends them in
/// turn therefore times out.
fn expect_together(abs: &Abs, routes: &[(&str, usize)]) {
    let barrier = Arc::new(Barrier::new(routes.iter().map(|route| route.1).sum()));
    for (route, count) in routes {
        let rule = Fault::Together(barrier.clone()).on(route).times(*count);
        abs.mock().inject(rule);
    }
}

#[tokio::test]
async fn a_write_by_title_checks_every_library_at_once_and_lists_them_once() {
    let abs = mock_or_skip!();
    let client = household(&abs).await;
    expect_together(&abs, &[("/search", 4), ("/items/batch/get", 1)]);
    let change = json!({"library_item_id": "Last Orbit", "current_time": 60});
    client.call("set_media_progress", change).await;
    assert_eq!(abs.mock().struck(), 5);
    let mut requests = abs.mock().take_requests();
    requests.retain(|request| request.path == "/api/libraries");
    assert_eq!(requests.len(), 1);
}

#[tokio::test]
async fn a_change_to_one_record_reads_no_other_and_can_be_undone() {
    let abs = mock_or_skip!();
    let client = abs.client_of("user").await;
    abs.mock().take_requests();
    let change = json!({"library_item_id": abs.ids.book("sign"), "current_time": 60});
    let changed = client.call("set_media_progress", change).await;
    let requests = abs.mock().take_requests();
    assert!(requests.iter().all(|request| request.path != "/api/me"));
    let undone = client.call("undo_progress", json!({"undo_token": changed["undoToken"]}));
    assert_eq!(undone.await["numRestored"], 1);
}

#[tokio::test]
async fn a_series_is_looked_for_in_every_library_at_once() {
    let abs = mock_or_skip!();
    let client = household(&abs).await;
    client
        .call("hide_series", json!({"series_id": "Helms"}))
        .await;
    for (tool, arguments) in [
        ("get_series", json!({"series_id": "Helms"})),
        ("recommend_books", json!({})),
    ] {
        expect_together(&abs, &[("/filterdata", 3)]);
        client.call(tool, arguments).await;
    }
    assert_eq!(abs.mock().struck(), 6);
}

#[tokio::test]
async fn the_books_episodes_and_podcasts_in_progress_are_read_at_once() {
    let abs = mock_or_skip!();
    let client = abs.client(&abs.new_user().await).await;
    let book = json!({"library_item_id": abs.ids.book("emma")});
    let episodes = [1, 2, 3].map(|number| {
        let (show, episode) = abs.ids.episode("science", number);
        json!({"library_item_id": show, "episode_id": episode})
    });
    for entry in episodes.into_iter().chain([book]) {
        let begin = entry.with(json!({"current_time": 30}));
        client.call("set_media_progress", begin).await;
    }
    abs.mock().take_requests();
    let podcasts = abs.ids.library("podcasts");
    expect_together(
        &abs,
        &[("/episode/", 3), ("/items/batch/get", 1), (podcasts, 1)],
    );
    let listed = client.call("list_items_in_progress", json!({})).await;
    assert_eq!(listed["libraryItems"].list().len(), 4);
    // The other two are for the user and the libraries.
    assert_eq!(abs.mock().take_requests().len(), 7);
}
