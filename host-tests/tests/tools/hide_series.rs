//! Hiding a series from Continue Series and from recommendations.

use host_tests::harness::Client;
use host_tests::json::Json;
use host_tests::mock::Fault;
use host_tests::mock::state::State;
use serde_json::json;

use crate::{assert_has, mock_or_skip};

async fn is_recommended(client: &Client, book: &str) -> bool {
    let found = client.call("recommend_books", json!({"limit": 100})).await;
    found["books"].each("id").contains(&book)
}

#[tokio::test]
async fn a_hidden_series_is_not_recommended_until_it_is_shown_again() {
    let abs = mock_or_skip!();
    let books = abs.mock().edit(State::add_retail);
    let (client, api) = (abs.client_of("user").await, abs.api(abs.account("user")));
    let stored = async || {
        api.get("/api/me").await["seriesHideFromContinueListening"]
            .list()
            .len()
    };
    assert!(is_recommended(&client, &books["salt3"]).await);

    // The series has a record in each of two libraries.
    let hidden = client
        .call("hide_series", json!({"series_id": "the salt archive"}))
        .await;
    assert_has(
        &hidden,
        json!({"name": "The Salt Archive", "hidden": true, "wasHidden": false}),
    );
    assert_eq!(stored().await, 2);
    assert!(!is_recommended(&client, &books["salt3"]).await);
    assert!(is_recommended(&client, &books["wren2"]).await);

    let shown = client
        .call(
            "hide_series",
            json!({"series_id": hidden["id"], "hidden": false}),
        )
        .await;
    assert_has(&shown, json!({"hidden": false, "wasHidden": true}));
    assert_eq!(stored().await, 0);
    assert!(is_recommended(&client, &books["salt3"]).await);
}

#[tokio::test]
async fn a_hidden_series_stays_hidden_while_the_filter_data_has_its_old_name() {
    let abs = mock_or_skip!();
    let books = abs.mock().edit(State::add_retail);
    let client = abs.client_of("user").await;
    client
        .call("hide_series", json!({"series_id": "The Salt Archive"}))
        .await;
    let outdated = Fault::Edit(|data| {
        for series in data["series"].as_array_mut().unwrap() {
            series["name"] = json!("Former");
        }
    });
    abs.mock().inject(outdated.on("/filterdata"));
    let client = abs.client_of("user").await;
    assert!(!is_recommended(&client, &books["salt3"]).await);
    assert!(is_recommended(&client, &books["wren2"]).await);
}

#[tokio::test]
async fn only_a_visible_series_that_is_named_in_whole_is_hidden() {
    let abs = mock_or_skip!();
    abs.mock().edit(State::add_retail);
    let client = abs.client_of("user").await;
    let failure = client
        .refused("hide_series", json!({"series_id": "Archive"}))
        .await;
    assert_eq!(failure.candidates.each("name"), ["The Salt Archive"]);
    let id = json!({"series_id": failure.candidates[0]["id"]});
    abs.client_of("restricted")
        .await
        .refused("hide_series", id)
        .await;
    assert!(
        !abs.mock()
            .take_requests()
            .iter()
            .any(|request| request.is_write())
    );
}
