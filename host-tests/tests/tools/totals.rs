//! Totals and groups of books, and the conditions on format, finish date and missing details.

use host_tests::harness::Abs;
use host_tests::json::Json;
use host_tests::mock::state::{NewBook, State};
use serde_json::json;

use crate::{assert_has, mock_or_skip, sorted};

const HOUR: u64 = 3600;

#[tokio::test]
async fn the_total_length_covers_every_match_and_not_only_the_page() {
    let abs = mock_or_skip!();
    abs.mock().edit(State::add_retail);
    let client = abs.client_of("user").await;
    let backlog = json!({"series": ["The Salt Archive"], "status": "not_finished", "limit": 1});
    let found = client.call("find_books", backlog).await;
    assert_has(
        &found,
        json!({"total": 2, "numReturned": 1, "totalDurationSeconds": 74 * HOUR}),
    );
    let none = client.call("find_books", json!({"text": "zzzz"})).await;
    assert_has(&none, json!({"totalDurationSeconds": 0, "books": []}));
}

#[tokio::test]
async fn a_group_has_the_books_that_its_name_finds() {
    let abs = mock_or_skip!();
    abs.mock().edit(State::add_retail);
    let client = abs.client_of("user").await;
    for group_by in ["author", "narrator", "genre", "series", "year", "status"] {
        let grouped = client
            .call("find_books", json!({"group_by": group_by}))
            .await;
        assert!(grouped.to_string().len() < 2000, "{grouped}");
        let groups = grouped["groups"].list();
        assert!(groups.len() > 2 && grouped["books"].is_null(), "{grouped}");
        assert!(groups.is_sorted_by_key(|group| -group["numBooks"].as_i64().unwrap()));
        for group in groups {
            let name = &group["name"];
            let condition = match group_by {
                "year" => json!({"min_year": name, "max_year": name}),
                "status" | "series" => json!({group_by: name}),
                _ => json!({format!("{group_by}s"): [name]}),
            };
            let found = client
                .call("find_books", condition.with(json!({"limit": 1})))
                .await;
            assert_eq!(
                [&found["total"], &found["totalDurationSeconds"]],
                [&group["numBooks"], &group["durationSeconds"]],
                "{name}"
            );
        }
    }
}

#[tokio::test]
async fn groups_join_spellings_and_can_be_sorted_and_paged() {
    let abs = mock_or_skip!();
    abs.mock().edit(State::add_retail);
    let client = abs.client_of("user").await;
    let authors = json!({"library_id": "Store", "group_by": "author"});
    let found = client.call("find_books", authors.clone()).await;
    assert_has(
        &found,
        json!({"total": 4, "numBooks": 21, "numUngrouped": 1}),
    );
    assert_eq!(found["groups"].entry("name", "Bo Marsh")["numBooks"], 7);
    let second = json!({"sort": "duration", "descending": true, "limit": 1, "page": 1});
    assert_eq!(
        client.call("find_books", authors.with(second)).await["groups"],
        json!([{"name": "Cy Reed", "numBooks": 7, "durationSeconds": 379_800}])
    );
}

#[tokio::test]
async fn books_are_found_by_format_and_by_what_they_lack() {
    let abs = mock_or_skip!();
    abs.mock().edit(|state| {
        state.add_retail();
        for (title, description, cover) in [
            ("Zed Whole", "Words", json!("/cover.jpg")),
            ("Zed Blank", "<p> </p>", json!("/cover.jpg")),
            ("Zed Bare", "Words", json!(null)),
        ] {
            let book = NewBook {
                metadata: json!({"description": description}),
                ..NewBook::titled(title)
            };
            let id = state.add_books([book]).remove(0);
            let media = &mut state.item_mut(&id).listed["media"];
            media["ebookFormat"] = json!(cover.is_null().then_some("epub"));
            media["coverPath"] = cover;
        }
    });
    let client = abs.client_of("user").await;
    for (arguments, titles) in [
        (
            json!({"text": "zed", "missing": "cover"}),
            &["Zed Bare"][..],
        ),
        (
            json!({"text": "zed", "missing": ["Cover", "description"]}),
            &["Zed Bare", "Zed Blank"],
        ),
        (
            json!({"library_id": "Store", "missing": "author"}),
            &["cy_reed-night_ferry_64kbps"],
        ),
        (json!({"text": "flatland", "missing": "narrator"}), &[]),
        (
            json!({"format": "ebook"}),
            &["Dust Harbour", "Flatland", "Zed Bare"],
        ),
        (
            json!({"format": "ebook_only"}),
            &["Dust Harbour", "Flatland"],
        ),
        (
            json!({"format": "audiobook", "text": "dust harbour"}),
            &["Dust Harbour"],
        ),
        (
            json!({"format": "dramatized", "text": "burrow"}),
            &["The Burrow (Dramatized)"],
        ),
        (
            json!({"format": "unabridged", "text": "burrow"}),
            &["The Burrow"],
        ),
    ] {
        let found = client.call("find_books", arguments.clone()).await;
        assert_eq!(sorted(found["books"].each("title")), titles, "{arguments}");
    }
}

#[tokio::test]
async fn books_are_found_by_the_day_on_which_they_were_finished() {
    let abs = Abs::start().await;
    let client = abs.client(&abs.new_user().await).await;
    for (book, day) in [("emma", "2024-12-31"), ("walden", "2025-01-01")] {
        let finish = json!({"library_item_id": abs.ids.book(book), "finished_at": day});
        client.call("set_media_progress", finish).await;
    }
    for (arguments, book) in [
        (
            json!({"finished_from": "2024", "finished_to": "2024"}),
            "emma",
        ),
        (json!({"finished_from": "January 2025"}), "walden"),
    ] {
        let found = client.call("find_books", arguments).await;
        assert_eq!(found["books"].each("id"), [abs.ids.book(book)]);
    }
    let backwards = json!({"finished_from": "2025", "finished_to": "2024"});
    client
        .refused("find_books", backwards)
        .await
        .mentions(&["finished_from"]);
}
