//! Reading a book that was narrated here, from its own parts.

use super::*;

#[tokio::test]
async fn a_narrated_book_is_read_by_the_times_of_its_parts_and_only_by_its_owner() {
    let studio = Studio::on(Runtime::Program).await;
    let client = studio.launch.connect().await;
    // The mock voice takes equally long over each of these words, and a part has 220 of them.
    let words = Vec::from_iter((1000..2100).map(|n| format!("item{n}")));
    let request = request_for(&client, &words.join(" ")).await;
    let created = client.call("create_audiobook", request).await;
    let added = wait_for(&client, &created, "libraryItemId").await;
    let (id, length) = (
        added["libraryItemId"].text(),
        added["durationSeconds"].number(),
    );
    let scan = |state: &mut State| state.item_mut(id).listed["media"]["duration"] = json!(length);
    studio.abs.mock().edit(scan);

    let book = json!({"library_item_id": id});
    let halfway = book.clone().with(json!({"progress": 0.5}));
    client.call("set_media_progress", halfway).await;
    let read = client.call("read_book", book.clone()).await;
    let last = read["text"].text().rsplit(' ').next().unwrap();
    assert!(("item1515".."item1550").contains(&last), "{read}");
    assert!(read["marginSeconds"].number() < 10.0, "{read}");

    let ahead = book.with(json!({"allow_spoilers": true}));
    let other = studio.launch.clone();
    let other = other.secret(
        "AUDIOBOOKSHELF_API_KEY",
        &studio.abs.account("user").api_key,
    );
    let refusal = other.connect().await.refused("read_book", ahead).await;
    refusal.mentions(&["no EPUB"]);
}
