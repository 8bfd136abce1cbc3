//! The index: whose it is, how fresh, and how large.

use host_tests::harness::{Abs, Client, Runtime};
use host_tests::json::Json;
use host_tests::mock::Fault;
use host_tests::mock::state::NewBook;
use serde_json::json;

use crate::{assert_has, mock_or_skip, sorted};

pub(crate) async fn total(client: &Client) -> f64 {
    client.call("find_books", json!({"limit": 1})).await["total"].number()
}

/// How many pages of items were asked for since the last call of this.
pub(crate) fn pages_read(abs: &Abs) -> usize {
    let requests = abs.mock().take_requests();
    requests
        .iter()
        .filter(|request| request.param("limit").as_deref() == Some("500"))
        .count()
}

#[tokio::test]
async fn a_restricted_user_gets_nothing_from_anothers_index() {
    let abs = Abs::start().await;
    let everyone = abs.launch(abs.account("user"));
    let books = json!({"library_id": abs.ids.library("books")});
    assert_eq!(
        everyone.connect().await.call("find_books", books).await["total"],
        40
    );
    let client = abs
        .launch(abs.account("restricted"))
        .sharing_state(&everyone)
        .connect()
        .await;
    let visible = "adventures oz1 oz2 oz3 leagues many_chapters alice ginga maerchen emoji";
    let visible = sorted(abs.ids.books(&Vec::from_iter(visible.split(' '))));
    assert_eq!(
        sorted(client.call("find_books", json!({})).await["books"].each("id")),
        visible
    );

    let titles = json!({"titles": ["Emma", "Midnight Ledger", "Ozma of Oz"]});
    assert_eq!(
        client.call("check_owned", titles).await["results"].each("status"),
        ["missing", "missing", "owned"]
    );
    let series = client
        .call("get_series_progress", json!({"series": "oz"}))
        .await;
    assert_has(&series["series"][0], json!({"total": 3, "missing": null}));
    let recommended = client.call("recommend_books", json!({})).await;
    assert_eq!(recommended["total"], 6);
    assert!(
        recommended["books"]
            .each("id")
            .iter()
            .all(|id| visible.contains(id))
    );
    assert_eq!(client.call("find_duplicates", json!({})).await["total"], 0);
    assert_eq!(client.call("find_episodes", json!({})).await["total"], 0);
    assert_eq!(
        client.call("search_library", json!({"q": "austen"})).await["total"],
        0
    );
    let marked = client
        .call(
            "mark_finished",
            json!({"items": ["Emma", abs.ids.book("explicit")]}),
        )
        .await;
    assert_eq!(marked["results"].each("outcome"), ["failed", "failed"]);
    assert_eq!(
        abs.api(abs.account("restricted")).get("/api/me").await["mediaProgress"],
        json!([])
    );
    for (tool, arguments) in [
        ("find_books", json!({"authors": ["Jane Austen"]})),
        ("get_library_item", json!({"library_item_id": "Moby Dick"})),
        ("get_series", json!({"series_id": "The Lantern Cycle"})),
    ] {
        let failure = client.refused(tool, arguments).await;
        let shown = failure.candidates.to_string();
        assert!(
            !["Austen", "Moby", "Lantern"]
                .iter()
                .any(|hidden| shown.contains(hidden)),
            "{shown}"
        );
    }
}

#[tokio::test]
async fn additions_removals_and_permissions_show_at_once() {
    let abs = mock_or_skip!();
    let client = abs.client_of("user").await;
    assert_eq!(total(&client).await, 40.0);
    abs.mock().edit(|state| {
        state.add_books([NewBook::titled("Persuasion")]);
        state.items.retain(|item| item.id() != abs.ids.book("emma"));
    });
    let checked = client
        .call("check_owned", json!({"titles": ["Persuasion", "Emma"]}))
        .await;
    assert_eq!(checked["results"].each("status"), ["owned", "missing"]);
    abs.mock().edit(|state| {
        state.user_mut("user").record["permissions"]["accessExplicitContent"] = json!(false)
    });
    assert_eq!(total(&client).await, 39.0);
}

#[tokio::test]
async fn a_write_by_name_follows_a_rename_that_the_index_has_not_seen() {
    let abs = mock_or_skip!();
    let account = abs.new_user().await;
    let client = abs.client(&account).await;
    total(&client).await;
    abs.mock().edit(|state| {
        for (key, title) in [("emma", "Persuasion"), ("bare", "Emma")] {
            state.item_mut(abs.ids.book(key)).listed["media"]["metadata"]["title"] = json!(title);
        }
    });
    client
        .call(
            "set_media_progress",
            json!({"library_item_id": "Emma", "is_finished": true}),
        )
        .await;
    let stored = abs.api(&account).get("/api/me").await;
    assert_eq!(
        stored["mediaProgress"].each("libraryItemId"),
        [abs.ids.book("bare")]
    );
}

#[tokio::test]
async fn a_large_library_is_read_once_and_never_passes_for_whole_until_it_is() {
    let abs = mock_or_skip!();
    let ids = abs
        .mock()
        .edit(|state| state.add_books((0..1600).map(NewBook::generated)));
    let launch = abs.launch(abs.account("user"));
    let client = launch.connect().await;
    // The head comes first, and then the four pages.
    abs.mock()
        .inject(Fault::status(500).on("/items").after(4).times(1));
    assert_eq!(
        client.refused("find_books", json!({})).await.code,
        "upstream_error"
    );
    assert_eq!(total(&client).await, 1640.0);

    abs.mock().take_requests();
    let client = if Runtime::chosen() == Runtime::Workerd {
        client
    } else {
        launch.connect().await
    };
    let found = client
        .call("find_books", json!({"text": "mark1234end"}))
        .await;
    assert_eq!(found["books"].each("id"), [&ids[1234]]);
    let gaps = client
        .call("get_series_progress", json!({"only_with_gaps": true}))
        .await;
    // Every seventh of 160 generated series, and four recorded ones.
    assert_eq!(gaps["total"], 23 + 4);
    assert_eq!(
        gaps["series"].entry("name", "Sequence 14")["missing"],
        json!([3])
    );
    assert!(gaps.to_string().len() < 6000);
    let titles: Vec<_> = (1550..1650)
        .map(|n| NewBook::generated(n).title.to_uppercase())
        .collect();
    let checked = client.call("check_owned", json!({"titles": titles})).await;
    assert_has(&checked, json!({"numOwned": 50, "numMissing": 50}));
    assert_eq!(pages_read(&abs), 0);
}

#[tokio::test]
async fn without_state_it_works_from_memory() {
    let abs = mock_or_skip!();
    let client = abs
        .launch(abs.account("user"))
        .without_state()
        .connect()
        .await;
    for _ in 0..2 {
        let found = client
            .call("find_books", json!({"text": "gardening"}))
            .await;
        assert_eq!(found["books"].each("id"), [abs.ids.book("injection")]);
    }
    // An HTTP host may give each request a new instance.
    assert!(pages_read(&abs) == 1 || Runtime::chosen().is_http());
}

#[tokio::test]
async fn values_that_stale_filter_data_lacks_are_listed_and_usable() {
    let abs = mock_or_skip!();
    let book = NewBook {
        narrators: vec!["Sam Reed, Jr.".into()],
        metadata: json!({"genres": ["Western"]}),
        ..NewBook::titled("Shane")
    };
    abs.mock().edit(|state| state.add_books([book]));
    let stale =
        Fault::Edit(|data| *data = data.take().with(json!({"genres": [], "narrators": []})));
    abs.mock().inject(stale.on("/filterdata"));
    let client = abs.client_of("user").await;
    assert!(
        client.call("list_genres", json!({})).await["genres"]
            .texts()
            .contains(&"Western")
    );
    let filter =
        json!({"library_id": "Audiobooks", "filter_group": "genres", "filter_value": "western"});
    assert_eq!(
        client.call("list_library_items", filter).await["results"].each("title"),
        ["Shane"]
    );
    let found = client
        .call("find_books", json!({"genres": ["western"]}))
        .await;
    assert_eq!(found["books"][0]["narrators"], json!(["Sam Reed, Jr."]));
}
