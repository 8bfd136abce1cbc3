//! Edits that add and remove no item.

use host_tests::harness::Abs;
use host_tests::json::Json;
use host_tests::mock::Fault;
use host_tests::mock::state::NewBook;
use serde_json::json;

use crate::mock_or_skip;

#[tokio::test]
async fn a_retag_shows_at_once_in_counts_names_and_candidates() {
    // Another book may be revealed at the same time, which leaves the count as it was.
    for (copies, revealed) in [(0, None), (0, Some("emma")), (2000, Some("emma"))] {
        retag(mock_or_skip!(), copies, revealed).await;
    }
}

async fn retag(abs: Abs, copies: usize, revealed: Option<&str>) {
    abs.mock()
        .edit(|state| state.add_copies(abs.ids.book("oz1"), copies));
    let client = abs.client_of("restricted").await;
    let known = async || {
        let verne = client
            .call("search_library", json!({"q": "verne", "page": 1}))
            .await;
        let misspelt = json!({"library_item_id": "Twenty Thousand Leages Under the Sea"});
        let refusal = client
            .call_unchecked("get_library_item", misspelt)
            .await
            .unwrap();
        let total = &client.call("find_books", json!({"page": 9})).await["total"];
        json!([
            total,
            verne["totals"]["authors"],
            refusal.to_string().contains("Leagues")
        ])
    };
    assert_eq!(known().await, json!([10 + copies, 1, true]));
    abs.mock().edit(|state| {
        state.item_mut(abs.ids.book("leagues")).listed["media"]["tags"] = json!([]);
        if let Some(book) = revealed {
            state.item_mut(abs.ids.book(book)).listed["media"]["tags"] = json!(["family"]);
        }
    });
    let total = 9 + copies + revealed.iter().count();
    assert_eq!(known().await, json!([total, null, false]));
}

#[tokio::test]
async fn a_user_who_is_allowed_no_tag_is_told_so() {
    let abs = Abs::start().await;
    let account = abs.new_user_with(json!({"accessAllTags": false})).await;
    let client = abs.launch(&account).connect().await;
    let refusal = client.refused("find_books", json!({})).await;
    assert_eq!(refusal.code, "forbidden");
    refusal.mentions(&["none is selected"]);
}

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

#[tokio::test]
async fn a_new_name_with_a_comma_is_whole_before_the_filter_data_has_it() {
    let abs = mock_or_skip!();
    let book = NewBook {
        authors: vec!["Alexandre Dumas, fils".into()],
        series: vec![("Sun, Moon".into(), Some("2".into()))],
        ..NewBook::titled("Zenith")
    };
    abs.mock().edit(|state| state.add_books([book]));
    let outdated = Fault::Edit(|data| data.remove(&["authors", "series"]));
    abs.mock().inject(outdated.on("/filterdata"));
    let client = abs.client_of("user").await;
    let indexed = client.call("find_books", json!({"text": "zenith"})).await;
    let newest =
        json!({"library_id": abs.ids.library("books"), "sort": "addedAt", "descending": true});
    let listed = client.call("list_library_items", newest).await;
    for book in [&indexed["books"][0], &listed["results"][0]] {
        assert_eq!(book["authors"], json!(["Alexandre Dumas, fils"]));
        assert_eq!(book["series"].each("name"), ["Sun, Moon"]);
    }
}

#[tokio::test]
async fn a_renamed_author_or_series_is_found_before_the_filter_data_has_the_new_name() {
    let abs = mock_or_skip!();
    let outdated = Fault::Edit(|data| {
        for list in ["authors", "series"] {
            for (number, entry) in data[list].as_array_mut().unwrap().iter_mut().enumerate() {
                entry["name"] = json!(format!("Former {number}"));
            }
        }
    });
    abs.mock().inject(outdated.on("/filterdata"));
    for user in ["user", "restricted"] {
        let client = abs.client_of(user).await;
        let author = json!({"author_id": "Verne, Jules"});
        let author = client.call("get_author", author).await;
        let series = client.call("get_series", json!({"series_id": "Oz"})).await;
        for condition in [
            json!({"authors": [author["id"]]}),
            json!({"series": [series["id"]]}),
        ] {
            assert!(client.call("find_books", condition).await["total"].number() > 0.0);
        }
        for (group, record) in [("authors", &author), ("series", &series)] {
            let found = json!({"q": record["name"]});
            let found = client.call("search_library", found).await;
            assert_eq!(found[group][0]["id"], record["id"]);
            for value in [&record["id"], &record["name"]] {
                let filter = json!({"filter_group": group, "filter_value": value});
                let filter = filter.with(json!({"library_id": abs.ids.library("books")}));
                assert!(client.call("list_library_items", filter).await["total"].number() > 0.0);
            }
        }
    }
    let hidden = json!({"author_id": "Jane Austen"});
    let refusal = abs
        .client_of("restricted")
        .await
        .refused("get_author", hidden)
        .await;
    assert!(refusal.code == "not_found" && !refusal.candidates.to_string().contains("Austen"));
}

#[tokio::test]
async fn a_series_is_found_by_its_id_just_after_a_rename() {
    let abs = mock_or_skip!();
    let client = abs.client_of("user").await;
    let id = client.call("get_series", json!({"series_id": "Oz"})).await["id"].take();
    let by_id = json!({"series": id});
    let before = client.call("get_series_progress", by_id.clone()).await;
    abs.mock().edit(|state| {
        let series = state.series.iter_mut().find(|series| series["id"] == id);
        series.unwrap()["name"] = json!("Emerald City");
        for item in &mut state.items {
            let listed = &mut item.listed["media"]["metadata"]["seriesName"];
            if let Some(rest) = listed.as_str().and_then(|name| name.strip_prefix("Oz #")) {
                *listed = json!(format!("Emerald City #{rest}"));
            }
        }
    });
    let after = client.call("get_series_progress", by_id).await;
    assert_eq!(after["series"].each("name"), ["Emerald City"]);
    assert_eq!(after["series"][0]["total"], before["series"][0]["total"]);
}
