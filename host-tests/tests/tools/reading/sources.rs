//! Where the words come from, and who may have them.

use super::*;
use crate::mock_or_skip;

fn downloads(shelf: &Shelf) -> usize {
    let requests = shelf.abs.mock().take_requests();
    let is_ebook = |path: &&str| path.ends_with("/ebook");
    requests.iter().map(|it| &*it.path).filter(is_ebook).count()
}

#[tokio::test]
async fn an_ebook_is_downloaded_once_until_it_changes_and_access_is_checked_each_time() {
    let shelf = Shelf::new(mock_or_skip!());
    let client = shelf.client().await;
    let arguments = shelf.about(json!({"q": "Queequeg", "allow_spoilers": true}));
    for _ in 0..2 {
        client.call("search_book", arguments.clone()).await;
    }
    assert_eq!(downloads(&shelf), 1);

    shelf.put_ebook(&shelf.book, epub::epub("<p>Queequeg, revised.</p>"), true);
    let found = client.call("search_book", arguments.clone()).await;
    assert_eq!(found["firstMention"]["text"], "Queequeg, revised.");

    shelf.abs.mock().edit(|state| {
        state.item_mut(&shelf.book).listed["media"]["metadata"]["explicit"] = json!(true);
        state.user_mut("user").record["permissions"]["accessExplicitContent"] = json!(false);
    });
    assert_eq!(
        client.refused("search_book", arguments).await.code,
        "forbidden"
    );
}

#[tokio::test]
async fn another_item_lends_its_ebook_only_while_the_user_can_see_it() {
    let shelf = Shelf::without_ebook(mock_or_skip!());
    let ebook = shelf.add_ebook_item();
    shelf.listen_to(620).await;
    let client = shelf.client().await;
    for id in [&shelf.book, &ebook] {
        let read = client
            .call("read_book", json!({"library_item_id": id}))
            .await;
        assert_eq!(span_of(&read["text"]).1, 619);
    }
    shelf.abs.mock().edit(|state| {
        state.item_mut(&ebook).listed["media"]["metadata"]["explicit"] = json!(true);
        state.user_mut("user").record["permissions"]["accessExplicitContent"] = json!(false);
    });
    let refusal = client.refused("read_book", shelf.about(json!({}))).await;
    refusal.mentions(&["no EPUB", "TRANSCRIPTION_URL"]);
}

#[tokio::test]
async fn a_server_without_a_store_reads_books_too() {
    let shelf = Shelf::new(mock_or_skip!());
    shelf.listen_to(620).await;
    let launch = shelf.abs.launch(shelf.abs.account("user"));
    let client = launch.without_state().connect().await;
    let read = client.call("read_book", shelf.about(json!({}))).await;
    assert_eq!(span_of(&read["text"]).1, 619);
}

#[tokio::test]
async fn an_ebook_that_is_damaged_or_does_not_fit_says_so() {
    let shelf = Shelf::new(mock_or_skip!());
    shelf.listen_to(600).await;
    let client = shelf.client().await;
    // The recording is now half of the book, and an even spread would reach twice too far.
    shelf.set_length(&shelf.book, 1200);
    shelf.set_chapters(&shelf.book, []);
    let refusal = client.refused("read_book", shelf.about(json!({}))).await;
    refusal.mentions(&["do not fit", "TRANSCRIPTION_URL"]);

    shelf.put_ebook(&shelf.book, b"PK and no more".into(), true);
    downloads(&shelf);
    for _ in 0..2 {
        let refusal = client.refused("read_book", shelf.about(json!({}))).await;
        refusal.mentions(&["not a readable EPUB"]);
    }
    assert_eq!(downloads(&shelf), 1);
}

#[tokio::test]
async fn finishing_one_part_of_a_recording_does_not_open_the_rest() {
    let shelf = Shelf::new(mock_or_skip!());
    shelf.set_length(&shelf.book, 1520);
    shelf.save(&shelf.book, json!({"isFinished": true})).await;
    let client = shelf.client().await;
    let read = client.call("read_book", shelf.about(json!({}))).await;
    assert_eq!(span_of(&read["text"]).1, 1519);
    let later = shelf.about(json!({"chapter": "3"}));
    assert_eq!(client.refused("read_book", later).await.code, "not_found");
}

#[tokio::test]
async fn a_pdf_is_read_up_to_its_page_unless_it_is_only_a_companion() {
    let shelf = Shelf::without_ebook(mock_or_skip!());
    let line = |page: u8| {
        let words = (0..10).map(|at| format!("w{} ", 1000 + u32::from(page) * 10 + at));
        // Lines that differ only in their digits would be taken for a running head.
        let letter = char::from(b'A' + page).to_string();
        format!("{} {}end.", letter.repeat(9), String::from_iter(words))
    };
    let lines = Vec::from_iter((0..12).map(line));
    let mut pages = Vec::from_iter(lines.iter().map(String::as_str));
    pages.insert(3, "Chapter Two");
    shelf.put_ebook(&shelf.book, host_tests::pdf::pdf(&pages), true);
    shelf.save(&shelf.book, json!({"ebookLocation": "4"})).await;
    let client = shelf.client().await;
    let refusal = client.refused("read_book", shelf.about(json!({}))).await;
    refusal.mentions(&["no EPUB or PDF"]);

    shelf.set_length(&shelf.book, 120);
    let read = client.call("read_book", shelf.about(json!({}))).await;
    assert_eq!(span_of(&read["text"]), (1000, 1029));
}
