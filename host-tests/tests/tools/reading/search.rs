//! `search_book`.

use super::*;
use crate::{assert_has, mock_or_skip};

#[tokio::test]
async fn a_name_gives_its_first_mention_and_then_the_latest_up_to_the_place() {
    let shelf = Shelf::new(mock_or_skip!());
    shelf.listen_to(1900).await;
    let client = shelf.client().await;
    for q in ["Queequeg", " QUEEQUEG? ", "kweekweg"] {
        let found = client.call("search_book", json!({"q": q})).await;
        let first = &found["firstMention"];
        assert!(first["text"].text().contains("the ship’s cook"), "{found}");
        assert_eq!(first["chapter"]["number"], 1);
        assert!((first["timeSeconds"].number() - 105.0).abs() < first["marginSeconds"].number());
        let later = found["passages"].each("text");
        assert!(later[0].contains("said Queequeg") && later[1].contains("knife"));
        assert_has(
            &found,
            json!({"untrusted": true, "total": 2, "numReturned": 2}),
        );
    }
    let arguments = json!({"q": "zoe", "page": 3});
    let found = client.call("search_book", arguments).await;
    assert!(found["firstMention"]["text"].text().contains("Zoë"));
    let arguments = json!({"q": "Queequeg", "limit": 1, "page": 1});
    let found = client.call("search_book", arguments).await;
    assert!(found["passages"][0]["text"].text().contains("knife") && found["nextPage"].is_null());
}

#[tokio::test]
async fn a_later_name_is_answered_like_one_that_the_book_lacks() {
    let shelf = Shelf::new(mock_or_skip!());
    shelf.listen_to(1900).await;
    let client = shelf.client().await;
    let search = async |q: &str| client.call("search_book", json!({"q": q})).await;
    let absent = search("Starbuck").await;
    assert_has(&absent, json!({"numMentions": 0, "firstMention": null}));
    for q in [
        "Tashtego",
        "tashtaygo",
        "murderer",
        "hangs",
        "Death of the Captain",
    ] {
        assert_eq!(search(q).await, absent, "{q}");
    }
    // A passage's context ends at the place too.
    shelf.listen_to(2400).await;
    assert_eq!(span_of(&search("w2399").await["firstMention"]).1, 2399);

    let ahead = json!({"q": "tashtaygo", "allow_spoilers": true});
    let found = client.call("search_book", ahead).await;
    assert_eq!(found["matchedAs"], json!(["Tashtego"]));
    assert_eq!(found["firstMention"]["chapter"]["number"], 4);
}

#[tokio::test]
async fn the_finished_books_of_the_series_are_searched_on_request() {
    let shelf = Shelf::new(mock_or_skip!());
    let sentence = |words: &str| epub::epub(&format!("<p>{words}</p>"));
    for (title, sequence, ebook, is_finished) in [
        ("Salt Origins", "0.5", None, true),
        ("Salt Water", "1", Some("Queequeg was born to Zoey."), true),
        ("Salt Ghosts", "3", Some("Queequeg haunts them."), false),
    ] {
        let id = shelf.add_recording(title, sequence);
        if let Some(words) = ebook {
            shelf.put_ebook(&id, sentence(words), true);
        }
        let progress = json!({"currentTime": 9, "isFinished": is_finished});
        shelf.save(&id, progress).await;
    }
    let client = shelf.client().await;
    let arguments = shelf.about(json!({"q": "Queequeg", "include_series": true}));
    let unstarted = client.call("search_book", arguments.clone()).await;
    assert_has(&unstarted, json!({"numMentions": 1, "total": null}));

    shelf.listen_to(1900).await;
    let found = client.call("search_book", arguments).await;
    assert_eq!(found["firstMention"], unstarted["firstMention"]);
    let first = json!({"bookTitle": "Salt Water", "text": "Queequeg was born to Zoey."});
    assert_has(&found["firstMention"], first);
    assert_has(&found, json!({"total": 3, "alsoSearched": ["Salt Water"]}));
    assert!(found["searchNote"].text().contains("Salt Origins"));
    assert!(!found.to_string().contains("haunts"));
    // The exact name in this book wins over a like one in an earlier book.
    let exact = shelf.about(json!({"q": "Zoe", "include_series": true}));
    let found = client.call("search_book", exact).await;
    assert_has(&found, json!({"numMentions": 1, "matchedAs": null}));
}
