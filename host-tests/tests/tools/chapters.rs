//! Chapters by the book's own numbers, in lists as shops and rippers write them.

use host_tests::harness::{Abs, Client};
use host_tests::json::Json;
use host_tests::mock::state::State;
use serde_json::{Value, json};

use crate::progress::SET;
use crate::{assert_has, mock_or_skip};

/// Adds the retail libraries, and gives the argument that names one of their books.
fn retail_book(abs: &Abs, key: &str) -> Value {
    json!({"library_item_id": abs.mock().edit(State::add_retail)[key]})
}

async fn move_to(client: &Client, book: &Value, place: Value) -> Value {
    client.call(SET, book.clone().with(place)).await
}

#[tokio::test]
async fn a_chapter_is_the_one_that_the_book_calls_so() {
    let abs = mock_or_skip!();
    let books = abs.mock().edit(State::add_retail);
    let client = abs.client_of("user").await;
    for (key, chapter, title, number, index) in [
        ("orbit", "9", "Chapter 9", 9, 12),
        ("salt4", "7", "Chapter 7: Tide G", 7, 12),
        ("salt4", "Chapter 7", "Chapter 7: Tide G", 7, 12),
        ("salt4", "tide g", "Chapter 7: Tide G", 7, 12),
        ("wren2", "12", "Chapter Twelve", 12, 13),
        ("habits", "3", "3. Lesson C", 3, 4),
        ("suns", "Part Two, Chapter 3", "Book II, Chapter 3", 3, 7),
        ("helm2", "5", "Track 05", 5, 5),
    ] {
        let book = json!({"library_item_id": books[key]});
        let moved = move_to(&client, &book, json!({"chapter": chapter})).await;
        let expected = json!({"title": title, "number": number, "index": index});
        assert_has(&moved["chapter"], expected);
        let listed = client.call("get_item_chapters", book).await;
        let entry = listed["chapters"].entry("title", title);
        assert_eq!(moved["currentTimeSeconds"], entry["startSeconds"]);
    }
}

#[tokio::test]
async fn a_number_that_each_part_has_is_ambiguous() {
    let abs = mock_or_skip!();
    let (client, book) = (abs.client_of("user").await, retail_book(&abs, "suns"));
    let failure = client
        .refused(SET, book.clone().with(json!({"chapter": 2})))
        .await;
    assert_eq!(failure.code, "ambiguous");
    assert_eq!(
        failure.candidates.each("name"),
        ["Book I, Chapter 2", "Book II, Chapter 2"]
    );
    assert_eq!(
        move_to(&client, &book, json!({"chapter_index": 6})).await["chapter"],
        json!({"number": 2, "part": 2, "index": 6, "title": "Book II, Chapter 2"})
    );
}

#[tokio::test]
async fn every_progress_result_names_its_chapter() {
    let abs = mock_or_skip!();
    let (client, book) = (abs.client_of("user").await, retail_book(&abs, "orbit"));
    let listed = client.call("get_item_chapters", book.clone()).await;
    assert_has(&listed["chapters"][2], json!({"number": null, "index": 3}));
    assert_has(&listed["chapters"][3], json!({"number": 1, "index": 4}));

    let first = json!({"number": 1, "index": 4, "title": "Chapter 1"});
    move_to(&client, &book, json!({"chapter": "prologue"})).await;
    let moved = move_to(&client, &book, json!({"current_time": "3:00:00"})).await;
    assert_eq!(moved["previous"]["chapter"]["title"], "Prologue");
    assert_eq!(moved["chapter"], first);
    let progress = client.call("get_media_progress", book.clone()).await;
    assert_eq!(progress["chapter"], first);
    let item = client.call("get_library_item", book.clone()).await;
    assert_eq!(item["progress"]["chapter"], first);
}

#[tokio::test]
async fn a_title_means_the_copy_with_audio() {
    let abs = mock_or_skip!();
    let with_audio = retail_book(&abs, "dust");
    let book = json!({"library_item_id": "Dust Harbour"});
    let moved = move_to(&abs.client_of("user").await, &book, json!({"chapter": 2})).await;
    assert_eq!(moved["libraryItemId"], with_audio["library_item_id"]);
}
