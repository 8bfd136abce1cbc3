//! `read_book`, and a bookmark's words.

use super::*;
use crate::{assert_has, mock_or_skip};

#[tokio::test]
async fn the_default_is_five_minutes_that_stop_short_of_the_place_in_the_book_heard_last() {
    let shelf = Shelf::new(mock_or_skip!());
    shelf.listen_to(1400).await;
    let read = shelf.client().await.call("read_book", json!({})).await;
    let chapter = json!({"number": 2, "title": "Chapter 2: The Crossing"});
    assert_has(
        &read,
        json!({"untrusted": true, "title": TITLE, "wordsFrom": "ebook", "chapter": chapter}),
    );
    let (first, last) = span_of(&read["text"]);
    assert!(
        (1330..1400).contains(&last) && (270..330).contains(&(last - first)),
        "{read}"
    );
    let error = (read["endSeconds"].number() - f64::from(last)).abs();
    assert!(error < read["marginSeconds"].number(), "{read}");
    assert!(read["note"].text().contains("may be off by"));
}

#[tokio::test]
async fn no_word_after_the_place_is_returned_with_or_without_matching_chapters() {
    let shelf = Shelf::new(mock_or_skip!());
    let client = shelf.client().await;
    for most_left_out in [110, 600] {
        for place in (630..LENGTH - 10).step_by(149) {
            shelf.listen_to(place).await;
            let around = json!({"at": (place + 200).min(LENGTH), "minutes": 15});
            for stretch in [json!({}), around] {
                let read = client.call("read_book", shelf.about(stretch)).await;
                let last = seconds_in(&read).pop().unwrap_or(0);
                assert!(!read["text"].text().contains("hangs"));
                assert!(
                    last < place && place - last < most_left_out,
                    "{last} at {place}"
                );
            }
        }
        let tracks = (0..5).map(|n| (format!("Track 0{}", n + 1), n * 602));
        shelf.set_chapters(&shelf.book, tracks);
    }
}

#[tokio::test]
async fn an_unstarted_book_is_closed_and_a_finished_one_is_open() {
    let shelf = Shelf::new(mock_or_skip!());
    let client = shelf.client().await;
    for (tool, more) in [
        ("read_book", json!({})),
        ("search_book", json!({"q": "cook"})),
    ] {
        let refusal = client.refused(tool, shelf.about(more)).await;
        refusal.mentions(&["not started", "allow_spoilers"]);
    }
    let opening = shelf.about(json!({"allow_spoilers": true}));
    assert_eq!(
        span_of(&client.call("read_book", opening).await["text"]).0,
        20
    );

    shelf.listen_to(100).await;
    shelf.save(&shelf.book, json!({"isFinished": true})).await;
    let last = shelf.about(json!({"chapter": "four"}));
    let read = client.call("read_book", last).await;
    assert_eq!(span_of(&read["text"]), (2400, 2999));
    assert_has(&read, json!({"startSeconds": 2400, "endSeconds": 3000}));
}

#[tokio::test]
async fn an_error_says_nothing_of_later_chapters() {
    let shelf = Shelf::new(mock_or_skip!());
    shelf.listen_to(1000).await;
    let client = shelf.client().await;
    let refusal = async |chapter: &str| {
        let arguments = shelf.about(json!({"chapter": chapter}));
        let failure = client.refused("read_book", arguments).await;
        let all = format!(
            "{} {} {}",
            failure.code, failure.message, failure.candidates
        );
        all.replace(&format!("{chapter:?}"), "")
    };
    assert_eq!(refusal("4").await, refusal("40").await);
    assert_eq!(refusal("death").await, refusal("birth").await);
    for chapter in ["3", "next", "Death of the Capten"] {
        let all = refusal(chapter).await;
        assert!(!all.contains("Wreck") && !all.contains("Captain"), "{all}");
    }
    let ahead = shelf.about(json!({"at": "40:00"}));
    let refusal = client.refused("read_book", ahead).await;
    refusal.mentions(&["not reached"]);
}

#[tokio::test]
async fn a_chapter_is_read_whole_or_up_to_the_place() {
    let shelf = Shelf::new(mock_or_skip!());
    let client = shelf.client().await;
    let span = async |chapter: &str| {
        let arguments = shelf.about(json!({"chapter": chapter}));
        span_of(&client.call("read_book", arguments).await["text"])
    };
    shelf.listen_to(1900).await;
    for typed in ["2", "Chapter II", "crossing", "the previous chapter"] {
        assert_eq!(span(typed).await, (620, 1519), "{typed}");
    }
    let (first, last) = span("current").await;
    assert!(first == 1520 && (1800..1900).contains(&last), "{last}");

    // A sleep timer stops at the end of a chapter.
    shelf.listen_to(2400).await;
    let read = client.call("read_book", shelf.about(json!({}))).await;
    assert_eq!(span_of(&read["text"]).1, 2399);
    assert!(!read.to_string().contains("Captain"));
}

#[tokio::test]
async fn the_pages_of_a_long_stretch_have_each_word_once() {
    let shelf = Shelf::new(mock_or_skip!());
    shelf.listen_to(2400).await;
    let launch = shelf.abs.launch(shelf.abs.account("user"));
    let client = launch.set("MCP_MAX_RESULT_BYTES", "10000").connect().await;
    let (mut page, mut seconds, mut num_pages) = (json!(0), Vec::new(), 0);
    while !page.is_null() {
        let arguments = shelf.about(json!({"minutes": 600, "page": page}));
        let mut read = client.call("read_book", arguments).await;
        seconds.extend(seconds_in(&read["text"]));
        (page, num_pages) = (read["nextPage"].take(), num_pages + 1);
    }
    assert_eq!((seconds, num_pages), (Vec::from_iter(20..2400), 4));
    let past = shelf.about(json!({"minutes": 600, "page": 4}));
    client
        .refused("read_book", past)
        .await
        .mentions(&["page=3"]);
}

#[tokio::test]
async fn the_limit_is_the_further_of_the_audio_and_the_ebook() {
    let shelf = Shelf::new(mock_or_skip!());
    shelf.listen_to(620).await;
    let client = shelf.client().await;
    for (location, expected) in [
        ("epubcfi(/6/4!/4/6/1:0)", 619),
        // A note at the back of the book, which the reader has only looked up.
        ("epubcfi(/6/20!/4/2/1:0)", 619),
        // Two words into the second paragraph of chapter 3.
        ("epubcfi(/6/8[three]!/4/6/1:12)", 1541),
    ] {
        let progress = json!({"ebookLocation": location, "ebookProgress": 0.99});
        shelf.save(&shelf.book, progress).await;
        let all = shelf.about(json!({"chapter": "1-4"}));
        let read = client.call("read_book", all).await;
        assert_eq!(span_of(&read["text"]), (20, expected), "{location}");
    }
    let read = client.call("read_book", json!({})).await;
    assert_eq!(span_of(&read["text"]).1, 619);
    assert!(read["note"].text().contains("read further"), "{read}");
}

#[tokio::test]
async fn of_two_items_the_default_follows_the_one_that_moved_last() {
    let shelf = Shelf::without_ebook(mock_or_skip!());
    let ebook = shelf.add_ebook_item();
    let client = shelf.client().await;
    for (read_at, expected) in [(1, 619), (4_000_000_000_000_u64, 1519)] {
        shelf.listen_to(620).await;
        let progress = json!({"ebookLocation": "epubcfi(/6/8!/4/2)"});
        shelf.save(&ebook, progress).await;
        shelf.abs.mock().edit(|state| {
            let mut records = state.user_mut("user").progress.iter_mut();
            let record = records.find(|record| record["libraryItemId"] == *ebook);
            record.unwrap()["lastUpdate"] = json!(read_at);
        });
        let read = client.call("read_book", shelf.about(json!({}))).await;
        assert_eq!(span_of(&read["text"]).1, expected);
    }
}

#[tokio::test]
async fn parts_ranges_and_the_last_chapter_are_read() {
    let shelf = Shelf::new(mock_or_skip!());
    let titles = [
        "Part One",
        "Chapter 1",
        "Chapter 2",
        "Part Two",
        "Chapter 1",
        "Chapter 2",
        "Credits",
    ];
    let starts = [15, 20, 620, 1519, 1520, 2400, 3000];
    shelf.set_chapters(
        &shelf.book,
        titles.map(String::from).into_iter().zip(starts),
    );
    shelf.save(&shelf.book, json!({"isFinished": true})).await;
    let client = shelf.client().await;
    for (typed, expected) in [
        ("Part One", (20, 1519)),
        ("Part Two, Chapter 1", (1520, 2399)),
        ("chapters 2 to 3", (620, 2399)),
        ("the final chapter", (2400, 2999)),
        ("last", (2400, 2999)),
        ("cross ing", (620, 1519)),
    ] {
        let read = client
            .call("read_book", shelf.about(json!({"chapter": typed})))
            .await;
        assert_eq!(span_of(&read["text"]), expected, "{typed}");
    }
}

#[tokio::test]
async fn a_stretch_inside_a_wide_margin_is_refused_with_the_remedy() {
    let shelf = Shelf::new(mock_or_skip!());
    let tracks = (0..5).map(|n| (format!("Track 0{}", n + 1), n * 602));
    shelf.set_chapters(&shelf.book, tracks);
    shelf.listen_to(1900).await;
    let client = shelf.client().await;
    for stretch in [
        json!({"at": 1890, "minutes": 1}),
        json!({"chapter": "Track 04"}),
    ] {
        let refusal = client.refused("read_book", shelf.about(stretch)).await;
        refusal.mentions(&["too near", "minutes", "TRANSCRIPTION_URL"]);
    }
    let found = client.call("search_book", json!({"q": "w1850"})).await;
    assert!(found["searchNote"].text().contains("was not searched"));
}

#[tokio::test]
async fn bookmarks_show_their_words_five_to_a_page_and_none_after_the_place() {
    let shelf = Shelf::new(mock_or_skip!());
    shelf.listen_to(1900).await;
    let client = shelf.client().await;
    for time in [200, 700, 1000, 1500, 2600, 2700] {
        let bookmark = shelf.about(json!({"time": time, "title": "Here"}));
        client.call("create_bookmark", bookmark).await;
    }
    let arguments = shelf.about(json!({"include_words": true}));
    let listed = client.call("list_bookmarks", arguments).await;
    assert_has(&listed, json!({"numReturned": 5, "nextPage": 1}));
    let (later, heard) = listed["bookmarks"].list().split_last().unwrap();
    for bookmark in heard {
        let (first, last) = span_of(&bookmark["words"]);
        let time = bookmark["timeSeconds"].number() as u32;
        assert!(
            (first..last + 45).contains(&time) && last - first < 90,
            "{bookmark}"
        );
    }
    assert!(later["words"].is_null() && later["noWordsBecause"].text().contains("not reached"));
}
