//! Chapters by the book's own numbers, in lists as shops and rippers write them.

use std::sync::Arc;

use host_tests::harness::{Abs, Client};
use host_tests::json::Json;
use host_tests::mock::state::NewBook;
use serde_json::{Value, json};

use crate::progress::SET;
use crate::{assert_has, mock_or_skip};

const NUMBER_WORDS: &str = "One Two Three Four Five Six Seven Eight Nine Ten Eleven Twelve";

/// The titles of one kind of chapter list, with a bar between them.
fn titles(kind: &str) -> String {
    let each = |first: u8, last: u8, title: &dyn Fn(u8, char) -> String| {
        Vec::from_iter((first..=last).map(|n| title(n, char::from(64 + n)))).join("|")
    };
    let tide = |n, letter| format!("Chapter {n}: Tide {letter}");
    match kind {
        "credits" => format!(
            "Opening Credits|Dedication|Prologue|{}|Epilogue|End Credits",
            each(1, 12, &|n, _| format!("Chapter {n}"))
        ),
        "titled" => format!(
            "Opening Credits|Prelude|Part One: Low Water|{}|Interlude I-1|Part Two: High Water|{}",
            each(1, 6, &tide),
            each(7, 12, &tide)
        ),
        "words" => format!(
            "Opening Credits|Chapter {}|End Credits",
            NUMBER_WORDS.replace(' ', "|Chapter ")
        ),
        "dotted" => format!(
            "Introduction|{}",
            each(1, 12, &|n, letter| format!("{n}. Lesson {letter}"))
        ),
        "restarting" => ["I", "II"]
            .map(|book| each(1, 4, &|n, _| format!("Book {book}, Chapter {n}")))
            .join("|"),
        _ => each(1, 12, &|n, _| format!("Track {n:02}")),
    }
}

/// Adds a book whose entries last 100 seconds each, and gives the argument that names it.
fn add_book(abs: &Abs, kind: &str) -> Value {
    let titles = titles(kind);
    let entry =
        |(title, n)| json!({"id": n, "start": n * 100, "end": n * 100 + 100, "title": title});
    let chapters: Value = titles.split('|').zip(0..).map(entry).collect();
    abs.mock().edit(|state| {
        let id = state.add_books([NewBook::titled(kind)]).remove(0);
        Arc::make_mut(&mut state.item_mut(&id).contents)["chapters"] = chapters;
        json!({"library_item_id": id})
    })
}

async fn move_to(client: &Client, book: &Value, place: Value) -> Value {
    client.call(SET, book.clone().with(place)).await
}

#[tokio::test]
async fn a_chapter_is_the_one_that_the_book_calls_so() {
    let abs = mock_or_skip!();
    let client = abs.client_of("user").await;
    for (kind, chapter, title, number, index) in [
        ("credits", "9", "Chapter 9", 9, 12),
        ("titled", "7", "Chapter 7: Tide G", 7, 12),
        ("titled", "Chapter 7", "Chapter 7: Tide G", 7, 12),
        ("titled", "tide g", "Chapter 7: Tide G", 7, 12),
        ("words", "12", "Chapter Twelve", 12, 13),
        ("dotted", "3", "3. Lesson C", 3, 4),
        (
            "restarting",
            "Part Two, Chapter 3",
            "Book II, Chapter 3",
            3,
            7,
        ),
        ("tracks", "5", "Track 05", 5, 5),
    ] {
        let book = add_book(&abs, kind);
        let moved = move_to(&client, &book, json!({"chapter": chapter})).await;
        let expected = json!({"title": title, "number": number, "index": index});
        assert_has(&moved["chapter"], expected);
        assert_eq!(moved["currentTimeSeconds"], (index - 1) * 100);
    }
}

#[tokio::test]
async fn a_number_that_each_part_has_is_ambiguous() {
    let abs = mock_or_skip!();
    let (client, book) = (abs.client_of("user").await, add_book(&abs, "restarting"));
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
    let (client, book) = (abs.client_of("user").await, add_book(&abs, "credits"));
    let listed = client.call("get_item_chapters", book.clone()).await;
    assert_has(&listed["chapters"][2], json!({"number": null, "index": 3}));
    assert_has(&listed["chapters"][3], json!({"number": 1, "index": 4}));

    let first = json!({"number": 1, "index": 4, "title": "Chapter 1"});
    move_to(&client, &book, json!({"chapter": "prologue"})).await;
    let moved = move_to(&client, &book, json!({"current_time": 350})).await;
    assert_eq!(moved["previous"]["chapter"]["title"], "Prologue");
    assert_eq!(moved["chapter"], first);
    let progress = client.call("get_media_progress", book.clone()).await;
    assert_eq!(progress["chapter"], first);
    let item = client.call("get_library_item", book.clone()).await;
    assert_eq!(item["progress"]["chapter"], first);
}
