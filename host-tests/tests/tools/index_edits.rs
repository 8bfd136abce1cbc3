//! Edits that leave a library's count and newest item as they were.

use host_tests::json::Json;
use serde_json::json;

use crate::mock_or_skip;

#[tokio::test]
async fn a_book_just_hidden_is_not_shown_and_one_just_revealed_can_be_finished() {
    let abs = mock_or_skip!();
    let client = abs.client_of("restricted").await;
    let search = json!({"q": "leagues"});
    assert_eq!(
        client.call("search_library", search.clone()).await["total"],
        1
    );
    abs.mock().edit(|state| {
        state.item_mut(abs.ids.book("leagues")).listed["media"]["tags"] = json!([]);
        state.item_mut(abs.ids.book("island")).listed["media"]["tags"] = json!(["family"]);
    });
    let marked = client
        .call("mark_finished", json!({"items": [abs.ids.book("island")]}))
        .await;
    assert_eq!(marked["numFinished"], 1);
    assert_eq!(
        client.refused("search_library", search.clone()).await.code,
        "index_incomplete"
    );
    assert_eq!(client.call("search_library", search).await["total"], 0);
}

#[tokio::test]
async fn a_write_stops_at_a_name_that_a_second_book_was_just_given() {
    let abs = mock_or_skip!();
    let client = abs.client_of("user").await;
    client.call("find_books", json!({})).await;
    abs.mock().edit(|state| {
        state.item_mut(abs.ids.book("bare")).listed["media"]["metadata"]["title"] = json!("Emma")
    });
    let finish = json!({"library_item_id": "emma", "is_finished": true});
    assert_eq!(
        client.refused("set_media_progress", finish).await.code,
        "ambiguous"
    );
}

#[tokio::test]
async fn a_book_whose_files_are_gone_is_not_plainly_owned() {
    let abs = mock_or_skip!();
    abs.mock()
        .edit(|state| state.item_mut(abs.ids.book("oz2")).listed["isMissing"] = json!(true));
    let client = abs.client_of("user").await;
    let checked = client
        .call(
            "check_owned",
            json!({"titles": ["The Marvelous Land of Oz"]}),
        )
        .await;
    assert_eq!(checked["results"].each("status"), ["maybe"]);
    let series = client
        .call("get_series_progress", json!({"series": "Oz"}))
        .await["series"][0]
        .take();
    assert_eq!(
        json!([series["missing"][0], series["next"]["filesMissing"]]),
        json!([2, true])
    );
}
