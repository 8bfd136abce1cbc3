//! What is cut short in results, and what is too large for one.

use host_tests::harness::{Outcome, modern};
use host_tests::json::Json;
use host_tests::mock::state::NewBook;
use host_tests::mock::{Fault, Reply};
use serde_json::json;

use super::*;

#[tokio::test]
async fn lists_of_gaps_and_candidates_are_cut_short() {
    let abs = mocked().await;
    let book = |(number, sequence): (usize, &str)| NewBook {
        series: vec![("Gappy".into(), Some(sequence.into()))],
        narrators: Vec::from_iter((0..5).map(|n| format!("Reader {number}{n}"))),
        ..NewBook::titled("Namesake")
    };
    let sequences = ["1"; 10].into_iter().chain(["53"]).enumerate();
    abs.mock()
        .edit(|state| state.add_books(sequences.map(book)));
    let client = capped(&abs).connect().await;

    let progress = client.call("get_series_progress", json!({"series": "Gappy"}));
    let series = &progress.await["series"][0];
    assert_eq!(series["missing"].list().len(), 50);
    assert_eq!(series["numMissing"], 51);
    let several = client.refused("get_library_item", json!({"library_item_id": "Namesake"}));
    assert_eq!(several.await.candidates.list().len(), 10);
    let marked = client.call("mark_finished", json!({"items": ["Namesake", "Emma"]}));
    assert_eq!(
        marked.await["results"][0]["error"]["candidates"]
            .list()
            .len(),
        3
    );
    let filter = json!({"library_id": abs.ids.library("books"), "filter_group": "narrators", "filter_value": "Reader"});
    let values = client.refused("list_library_items", filter).await;
    assert_eq!(values.candidates.list().len(), 40);
}

#[tokio::test]
async fn an_owned_title_shows_three_matches_and_100_characters() {
    let (abs, title) = (mocked().await, "Namesake ".repeat(11) + "At");
    let books = [(); 4].map(|()| NewBook::titled(&title));
    abs.mock().edit(|state| state.add_books(books));
    let client = capped(&abs).connect().await;
    let checked = client.call("check_owned", json!({"titles": [title]})).await;
    let (answer, cut) = (&checked["results"][0], "Namesake ".repeat(11));
    let shown = [
        vec![answer["title"].text()],
        answer["matches"].each("title"),
    ]
    .concat();
    assert_eq!(shown.len(), 1 + 3);
    for title in shown {
        assert_eq!(title.strip_suffix('…').map(str::trim), Some(cut.trim()));
    }
}

#[tokio::test]
async fn twenty_titles_are_suggested() {
    let abs = mocked().await;
    let books = (0..21).map(|number| NewBook::titled(&format!("Namesake {number}")));
    abs.mock().edit(|state| state.add_books(books));
    let params = json!({
        "ref": {"type": "ref/prompt", "name": "catch_me_up"},
        "argument": {"name": "book", "value": "Namesake"},
    });
    let mut stdio = capped(&abs).start().await.stdio();
    let response = stdio.ask(&modern(1, "completion/complete", params)).await;
    let completion = &response["result"]["completion"];
    assert_eq!(completion["values"].list().len(), 20);
    assert_eq!(completion["hasMore"], true);
}

#[tokio::test]
async fn a_cover_may_have_70_000_bytes() {
    let abs = mocked().await;
    let emma = abs.ids.book("emma");
    abs.mock()
        .edit(|state| state.item_mut(emma).listed["media"]["coverPath"] = json!("cover.jpg"));
    let client = capped(&abs).connect().await;
    for bytes in [70_000, 70_001] {
        let mut image = vec![0xff, 0xd8, 0xff];
        image.resize(bytes - 2, 0);
        image.extend([0xff, 0xd9]);
        let reply = Fault::Reply(Reply::new(200, "image/jpeg", image));
        abs.mock().inject(reply.on("/cover").times(1));
        let outcome = client.outcome("get_cover", json!({"library_item_id": emma}));
        match outcome.await {
            Outcome::Failed(failure) => assert_eq!((bytes, &*failure.code), (70_001, "too_large")),
            _ => assert_eq!(bytes, 70_000),
        }
    }
}
