//! An ebook together with a transcription provider.

use host_tests::mock::Fault;
use host_tests::mock::transcription::{frames_sent, settings};
use host_tests::timed_audio::Layout;

use super::*;
use crate::mock_or_skip;

/// Gives the book audio and no chapters, so that the ebook alone would be minutes off.
async fn transcribing(shelf: &Shelf) -> Client {
    let mock = shelf.abs.mock();
    mock.edit(|state| state.set_book_audio(&shelf.book, &[Layout::M4bIndexLast], LENGTH));
    shelf.set_chapters(&shelf.book, []);
    let mut launch = shelf.abs.launch(shelf.abs.account("user"));
    for (name, value) in settings(mock) {
        launch = launch.set(name, &value);
    }
    launch.connect().await
}

#[tokio::test]
async fn a_few_seconds_of_transcript_make_the_place_exact() {
    let shelf = Shelf::new(mock_or_skip!());
    let client = transcribing(&shelf).await;
    for place in [400, 1111, 2222] {
        shelf.listen_to(place).await;
        let read = client.call("read_book", shelf.about(json!({}))).await;
        assert_eq!(read["wordsFrom"], "ebook");
        assert!(
            (place - 4..place).contains(&span_of(&read["text"]).1),
            "{read}"
        );
        let sent = frames_sent(&shelf.abs.mock().take_requests());
        let is_near = |time: &f64| (0.0..30.0).contains(&(f64::from(place) - time));
        assert!(!sent.is_empty() && sent.iter().all(is_near));
    }
    let moved = client
        .call("set_media_progress", json!({"sync": "to_ebook"}))
        .await;
    // The paragraph from second 2220, in which the last sure word begins.
    assert_eq!(moved["ebookLocation"], "epubcfi(/6/8!/4/74)");

    let passage = json!({"passage": "w900 w901 w902"});
    let moved = client.call("set_media_progress", passage).await;
    assert!(
        (moved["currentTimeSeconds"].number() - 900.0).abs() <= 3.0,
        "{moved}"
    );
}

#[tokio::test]
async fn a_provider_that_fails_leaves_the_estimate() {
    let shelf = Shelf::new(mock_or_skip!());
    let client = transcribing(&shelf).await;
    shelf.listen_to(2222).await;
    let fault = Fault::status(400).on("/v1/audio/transcriptions");
    shelf.abs.mock().inject(fault);
    let read = client.call("read_book", shelf.about(json!({}))).await;
    assert!(span_of(&read["text"]).1 < 2150);
    assert!(
        read["note"]
            .text()
            .contains("could not make the place exact")
    );
}

#[tokio::test]
async fn without_an_ebook_what_was_transcribed_can_be_searched_and_gone_to() {
    let shelf = Shelf::without_ebook(mock_or_skip!());
    let client = transcribing(&shelf).await;
    shelf.listen_to(1000).await;
    let search = async |q: &str| client.call("search_book", json!({"q": q})).await;
    assert_eq!(search("w900").await["coveredSeconds"], json!([]));

    client.call("read_book", json!({})).await;
    client
        .call("read_book", json!({"at": 1300, "allow_spoilers": true}))
        .await;
    let found = search("w900").await;
    assert!(
        (found["firstMention"]["timeSeconds"].number() - 900.0).abs() <= 2.0,
        "{found}"
    );
    assert!(found["coveredSeconds"][0][1].number() <= 1000.0, "{found}");
    assert!(search("w1100").await["firstMention"].is_null());

    let passage = json!({"passage": "w800 w801 w802"});
    let moved = client.call("set_media_progress", passage).await;
    assert!(
        (moved["currentTimeSeconds"].number() - 800.0).abs() <= 2.0,
        "{moved}"
    );
}
