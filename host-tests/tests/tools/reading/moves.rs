//! `set_media_progress` with `passage` and `sync`.

use super::*;
use crate::{assert_has, mock_or_skip};

const SET: &str = "set_media_progress";

async fn undo(client: &Client, change: &Value) {
    let token = json!({"undo_token": change["undoToken"]});
    assert_eq!(client.call("undo_progress", token).await["numRestored"], 1);
}

#[tokio::test]
async fn a_passage_is_gone_to_and_the_move_can_be_undone() {
    let shelf = Shelf::new(mock_or_skip!());
    shelf.listen_to(300).await;
    let client = shelf.client().await;
    let moved = client
        .call(SET, json!({"passage": "“W2000, w2001 w2002”"}))
        .await;
    assert!(
        (moved["currentTimeSeconds"].number() - 2000.0).abs() < 10.0,
        "{moved}"
    );
    assert!(moved["marginSeconds"].number() > 10.0);
    assert_eq!(moved["matchedWords"], "w2000 w2001 w2002");
    undo(&client, &moved).await;
    let progress = client
        .call("get_media_progress", shelf.about(json!({})))
        .await;
    assert_eq!(progress["currentTimeSeconds"], 300);
}

#[tokio::test]
async fn a_vague_passage_changes_nothing_and_shows_nothing_after_the_place() {
    let shelf = Shelf::new(mock_or_skip!());
    shelf.listen_to(1000).await;
    let client = shelf.client().await;
    let refusal = client.refused(SET, json!({"passage": "Queequeg"})).await;
    assert_eq!(
        (&*refusal.code, refusal.candidates.list().len()),
        ("ambiguous", 2)
    );
    assert!(seconds_in(&refusal.candidates).iter().all(|at| *at < 1000));
    let refusal = client.refused(SET, json!({"passage": "murderer"})).await;
    assert_eq!(refusal.code, "not_found");
    let both = json!({"passage": "w30 w31 w32", "chapter": "2"});
    client.refused(SET, both).await.mentions(&["passage"]);
    let progress = client
        .call("get_media_progress", shelf.about(json!({})))
        .await;
    assert_eq!(progress["currentTimeSeconds"], 1000);
}

#[tokio::test]
async fn the_place_moves_between_the_audio_and_an_ebook_that_is_another_item() {
    let shelf = Shelf::without_ebook(mock_or_skip!());
    let ebook = shelf.add_ebook_item();
    shelf.listen_to(1900).await;
    let client = shelf.client().await;
    let from_ebook = json!({"sync": "from_ebook"});
    let refusal = client.refused(SET, shelf.about(from_ebook.clone())).await;
    refusal.mentions(&["no position"]);

    let moved = client.call(SET, json!({"sync": "to_ebook"})).await;
    // The paragraph that starts at second 1820, which is the margin short of the place.
    let location = "epubcfi(/6/8!/4/34)";
    assert_has(
        &moved,
        json!({"libraryItemId": ebook, "ebookLocation": location}),
    );
    assert_eq!(span_of(&moved["searchPhrase"]).1, 1819);
    let unmoved = client.call(SET, from_ebook.clone()).await;
    assert_eq!(unmoved["currentTimeSeconds"], 1900);
    undo(&client, &moved).await;

    let read = json!({"ebookLocation": "epubcfi(/6/10!/4/8/1:60)", "ebookProgress": 0.8});
    shelf.save(&ebook, read).await;
    let moved = client.call(SET, from_ebook).await;
    assert_has(&moved, json!({"libraryItemId": shelf.book, "title": TITLE}));
    assert!(
        (moved["currentTimeSeconds"].number() - 2450.0).abs() < 5.0,
        "{moved}"
    );
    undo(&client, &moved).await;
}

#[tokio::test]
async fn a_supplementary_ebook_gives_a_phrase_and_no_position() {
    let shelf = Shelf::without_ebook(mock_or_skip!());
    shelf.put_ebook(&shelf.book, novel(), false);
    shelf.listen_to(1520).await;
    let moved = (shelf.client().await)
        .call(SET, json!({"sync": "to_ebook"}))
        .await;
    assert_eq!(span_of(&moved["searchPhrase"]), (1515, 1519));
    assert_has(&moved, json!({"ebookLocation": null, "undoToken": null}));
}
