//! Libraries with the metadata that Audible, Libation and Calibre write.

use std::collections::BTreeMap;

use host_tests::harness::{Abs, Client};
use host_tests::json::Json;
use host_tests::mock::state::{NewBook, State};
use serde_json::{Value, json};

use crate::{assert_has, mock_or_skip, sorted};

struct Retail {
    client: Client,
    books: BTreeMap<&'static str, String>,
}

impl Retail {
    async fn of(abs: &Abs) -> Self {
        Self {
            books: abs.mock().edit(State::add_retail),
            client: abs.client_of("user").await,
        }
    }

    /// The keys of the listed books, in order. Those of the recorded library are left out.
    fn keys(&self, list: &Value) -> Vec<&'static str> {
        let key = |id| Some(*self.books.iter().find(|(_, own)| *own == id)?.0);
        list.each("id").into_iter().filter_map(key).collect()
    }

    async fn call(&self, tool: &str, arguments: Value) -> Value {
        self.client.call(tool, arguments).await
    }
}

fn words(text: &str) -> Vec<&str> {
    text.split(' ').collect()
}

#[tokio::test]
async fn a_genre_is_any_step_of_a_path_in_every_tool() {
    let abs = mock_or_skip!();
    let retail = Retail::of(&abs).await;
    for (genre, taken, expected) in [
        (
            "Science Fiction",
            "Space Opera",
            "burrow_drama dust helm1a helm1b helm2 orbit suns wren2",
        ),
        ("Mystery", "Cozy", "gone tide1 tide2 tide_special"),
    ] {
        let found = retail
            .call(
                "find_books",
                json!({"library_id": "Store", "genres": [genre]}),
            )
            .await;
        assert_eq!(sorted(retail.keys(&found["books"])), words(expected));
        assert!(found["understood"][genre].text().contains(taken), "{found}");

        let filter =
            json!({"library_id": "Store", "filter_group": "genres", "filter_value": genre});
        let listed = retail.call("list_library_items", filter.clone()).await;
        assert_eq!(sorted(retail.keys(&listed["results"])), words(expected));
        assert!(listed["understood"].text().contains(taken), "{listed}");
        let second = retail
            .call(
                "list_library_items",
                filter.with(json!({"limit": 3, "page": 1})),
            )
            .await;
        assert_eq!(second["total"], words(expected).len());
        assert_eq!(second["results"][0], listed["results"][3]);
    }
}

#[tokio::test]
async fn an_exclusion_takes_out_only_what_it_names() {
    let abs = mock_or_skip!();
    let retail = Retail::of(&abs).await;
    let long = json!({"library_id": "Store", "min_hours": 20, "exclude_genres": ["Fantasy"]});
    let found = retail.call("find_books", long).await;
    assert_eq!(retail.keys(&found["books"]), words("dust count1 count2"));

    let found = retail
        .call(
            "find_books",
            json!({"exclude_genres": ["Westerns", "Fantsy"]}),
        )
        .await;
    assert_eq!(found["total"], 64);
    assert!(
        found["understood"]["Westerns"]
            .text()
            .contains("excludes nothing")
    );
    assert!(found["understood"]["Fantsy"].text().contains("\"Fantasy\""));
}

#[tokio::test]
async fn a_person_is_one_in_every_spelling_and_library() {
    let abs = mock_or_skip!();
    let retail = Retail::of(&abs).await;
    let expected = words("burrow burrow_drama habits tide1 tide2 tide_special wren1 wren2");
    for name in ["Bo Marsh", "marsh, bo", "Marsh"] {
        let found = retail.call("find_books", json!({"authors": [name]})).await;
        assert_eq!(sorted(retail.keys(&found["books"])), expected);
        let author = retail
            .call(
                "get_author",
                json!({"author_id": name, "include_items": true}),
            )
            .await;
        assert_has(&author, json!({"name": "Bo Marsh", "numBooks": 8}));
        assert_eq!(sorted(retail.keys(&author["libraryItems"])), expected);
        let filter =
            json!({"library_id": "Store", "filter_group": "authors", "filter_value": name});
        assert_eq!(retail.call("list_library_items", filter).await["total"], 7);
    }
}

#[tokio::test]
async fn a_translator_is_not_the_author() {
    let abs = mock_or_skip!();
    let retail = Retail::of(&abs).await;
    let credits = json!({"authors": ["Eli Shore"], "contributors": ["Dee Lamb - translator"]});
    let found = retail
        .call("find_books", json!({"text": "three suns"}))
        .await;
    assert_has(&found["books"][0], credits.clone());
    let filter =
        json!({"library_id": "Store", "filter_group": "authors", "filter_value": "Eli Shore"});
    assert_has(
        &retail.call("list_library_items", filter).await["results"][0],
        credits,
    );
    let found = retail
        .call("find_books", json!({"authors": ["Dee Lamb"]}))
        .await;
    assert_eq!(found["understood"]["Dee Lamb"], "Dee Lamb - translator");
}

#[tokio::test]
async fn a_series_is_one_across_libraries() {
    let abs = mock_or_skip!();
    let retail = Retail::of(&abs).await;
    for (tool, arguments) in [
        ("find_books", json!({"series": ["The Salt Archive"]})),
        ("get_series", json!({"series_id": "salt archive"})),
    ] {
        let books = &retail.call(tool, arguments).await["books"];
        assert_eq!(retail.keys(books), words("salt1 salt2 salt3 salt4"));
        assert_eq!(books.each("library"), words("Store Store Household Store"));
    }
    let in_store = json!({"library_id": "Store", "series": "The Salt Archive"});
    let standing = retail.call("get_series_progress", in_store).await;
    assert_eq!(standing["series"][0]["missing"], json!([3]));
}

#[tokio::test]
async fn the_next_book_follows_libraries_parts_and_specials() {
    let abs = mock_or_skip!();
    let retail = Retail::of(&abs).await;
    for (series, next, finished, total) in [
        ("The Salt Archive", "salt3", 2, 4),
        ("Wren Hollow", "wren2", 1, 2),
        ("Helms", "helm1b", 0, 2),
        ("Tides", "tide1", 1, 3),
    ] {
        let found = retail
            .call("get_series_progress", json!({"series": series}))
            .await;
        assert_eq!(found["total"], 1);
        let standing = &found["series"][0];
        assert_has(
            standing,
            json!({"finished": finished, "total": total, "missing": null}),
        );
        assert_eq!(standing["next"]["id"], retail.books[next], "{series}");
    }
    retail
        .call("mark_finished", json!({"items": ["Deep Helm, Part Two"]}))
        .await;
    let helms = &retail
        .call("get_series_progress", json!({"series": "Helms"}))
        .await["series"][0];
    assert_eq!(
        json!([helms["finished"], helms["next"]["title"]]),
        json!([1, "High Helm"])
    );
}

#[tokio::test]
async fn roman_sequences_sort_as_numbers_in_every_tool() {
    let abs = mock_or_skip!();
    let book = |sequence: &str| NewBook {
        series: vec![("Legions".into(), Some(sequence.into()))],
        ..NewBook::titled(sequence)
    };
    abs.mock()
        .edit(|state| state.add_books(["X", "Special 1", "IX", "IV", "2b", "2a"].map(book)));
    let client = abs.client_of("user").await;
    for (tool, arguments, list) in [
        ("find_books", json!({"series": ["Legions"]}), "books"),
        ("get_series", json!({"series_id": "Legions"}), "books"),
        (
            "list_library_items",
            json!({"filter_group": "series", "filter_value": "Legions"}),
            "results",
        ),
    ] {
        let found = client.call(tool, arguments).await;
        assert_eq!(
            found[list].each("title"),
            ["2a", "2b", "IV", "IX", "X", "Special 1"],
            "{tool}"
        );
    }
}

#[tokio::test]
async fn recommendations_offer_one_fitting_edition_and_the_right_part() {
    let abs = mock_or_skip!();
    let retail = Retail::of(&abs).await;
    let recommended =
        async |arguments| retail.keys(&retail.call("recommend_books", arguments).await["books"]);
    for (min, max, key) in [(10.4, 10.6, "burrow"), (3.0, 4.0, "burrow_drama")] {
        let hours = json!({"library_id": "Store", "min_hours": min, "max_hours": max});
        assert_eq!(recommended(hours).await, [key]);
    }
    assert!(
        recommended(json!({"like": "Gone by Morning"}))
            .await
            .contains(&"quiet")
    );
    let like_dust = recommended(json!({"like": "Dust Harbour", "limit": 100})).await;
    assert!(like_dust.contains(&"orbit") && !like_dust.contains(&"dust_ebook"));
    assert_eq!(
        sorted(recommended(json!({"limit": 100})).await),
        words("burrow count1 dust gone habits helm1b orbit quiet rip salt3 suns tide1 wren2")
    );
    retail
        .call(
            "mark_finished",
            json!({"items": ["The Long Count, Part 1"]}),
        )
        .await;
    assert!(recommended(json!({})).await.contains(&"count2"));
}

#[tokio::test]
async fn a_write_ignores_edition_marks_and_prefers_the_copy_with_audio() {
    let abs = mock_or_skip!();
    let retail = Retail::of(&abs).await;
    let api = abs.api(abs.account("user"));
    for (title, key) in [
        ("Last Orbit", "orbit"),
        ("Dust Harbour", "dust"),
        ("Wren Hollow and the Glass Stair", "wren2"),
        ("The Burrow", "burrow"),
    ] {
        retail
            .call(
                "set_media_progress",
                json!({"library_item_id": title, "current_time": 600}),
            )
            .await;
        let stored = api
            .get(&format!("/api/me/progress/{}", retail.books[key]))
            .await;
        assert_eq!(stored["currentTime"].number(), 600.0, "{title}");
    }
    let in_parts = json!({"library_item_id": "The Long Count", "is_finished": true});
    let failure = retail.client.refused("set_media_progress", in_parts).await;
    assert_eq!(failure.code, "ambiguous");
    assert_eq!(retail.keys(&failure.candidates), words("count1 count2"));
}

#[tokio::test]
async fn editions_are_told_apart_and_are_not_duplicates() {
    let abs = mock_or_skip!();
    let retail = Retail::of(&abs).await;
    let groups = &retail.call("find_duplicates", json!({})).await["groups"];
    assert_eq!(groups.list().len(), 1);
    assert_eq!(groups[0]["books"][0]["title"], "Pride and Prejudice");

    let found = retail
        .call("find_books", json!({"authors": ["Cy Reed", "Bo Marsh"]}))
        .await;
    for (key, edition, library) in [
        ("dust", None, "Store"),
        ("dust_ebook", Some("ebook"), "Household"),
        ("burrow_drama", Some("dramatized"), "Store"),
    ] {
        let row = found["books"].entry("id", &retail.books[key]);
        assert_has(row, json!({"edition": edition, "library": library}));
    }
    let failure = retail
        .client
        .refused(
            "get_library_item",
            json!({"library_item_id": "Dust Harbour"}),
        )
        .await;
    assert_eq!(
        sorted(failure.candidates.each("detail")),
        [
            "A Novel, by Cy Reed, ebook, in Household",
            "by Cy Reed, audiobook, in Store"
        ]
    );
}

#[tokio::test]
async fn a_new_group_goes_into_the_library_of_its_members() {
    let abs = mock_or_skip!();
    let retail = Retail::of(&abs).await;
    let items =
        json!([{"library_item_id": "Last Orbit"}, {"library_item_id": retail.books["gone"]}]);
    let playlist = retail
        .call("create_playlist", json!({"name": "Trip", "items": items}))
        .await;
    assert_eq!(playlist["numItems"], 2, "{playlist}");
    let books = json!({"name": "Trip", "library_item_ids": ["Last Orbit", "Gone by Morning"]});
    let collection = abs
        .client_of("root")
        .await
        .call("create_collection", books)
        .await;
    assert_eq!(collection["numBooks"], 2, "{collection}");
}

#[tokio::test]
async fn an_ebooks_record_is_restored_with_its_position_of_zero() {
    let abs = mock_or_skip!();
    let retail = Retail::of(&abs).await;
    let record = json!({"library_item_id": retail.books["dust_ebook"], "current_time": 0, "ebook_progress": 0.5});
    let stored = retail.call("set_media_progress", record).await;
    assert_eq!(stored["ebookProgressPercent"].number(), 50.0);
}

#[tokio::test]
async fn a_write_by_name_says_which_title_it_changed() {
    let abs = mock_or_skip!();
    let retail = Retail::of(&abs).await;
    let change = json!({"library_item_id": "last orbit", "is_finished": true});
    let written = retail.call("set_media_progress", change).await;
    assert_eq!(written["title"], "Last Orbit (Unabridged)");
}
