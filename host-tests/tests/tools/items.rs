//! One book, podcast or episode.

use host_tests::harness::Abs;
use host_tests::ids::UNKNOWN;
use host_tests::json::Json;
use serde_json::{Value, json};

use crate::{assert_has, mock_or_skip};

fn item(id: &str) -> Value {
    json!({"library_item_id": id})
}

#[tokio::test]
async fn a_book_has_its_details_and_progress() {
    let abs = Abs::start().await;
    let client = abs.client_of("user").await;
    let book = client
        .call("get_library_item", item(abs.ids.book("multi_file")))
        .await;
    assert_has(
        &book,
        json!({
            "title": "Moby-Dick", "subtitle": "or, The Whale", "libraryId": abs.ids.library("books"), "mediaType": "book",
            "authors": [{"id": abs.ids.authors["Herman Melville"], "name": "Herman Melville"}], "narrators": ["Ben Okafor"],
            "publishedYear": 1851, "durationSeconds": 24 * 3600, "numChapters": 8, "numTracks": 8,
        }),
    );
    assert_has(
        &book["progress"],
        json!({"currentTimeSeconds": 21600, "progressPercent": 25, "startedAt": "2025-06-01T19:00:00Z"}),
    );

    let emoji = client
        .call("get_library_item", item(abs.ids.book("emoji")))
        .await;
    let words: Vec<_> = emoji["description"].text().split_whitespace().collect();
    assert!(
        words.join(" ").contains("Rocket Cats & the 100% Moon"),
        "{words:?}"
    );
    assert!(
        ["2022.", "edition.", "text", "afterword"]
            .iter()
            .all(|word| words.contains(word)),
        "words run together: {words:?}"
    );
}

#[tokio::test]
async fn full_detail_is_the_raw_record() {
    let abs = Abs::start().await;
    let id = abs.ids.book("sign");
    let mut full = abs
        .client_of("user")
        .await
        .call("get_library_item", item(id).with(json!({"detail": "full"})))
        .await;
    full.remove(&["untrusted", "source"]);
    assert_eq!(
        full,
        abs.api(abs.account("user"))
            .get(&format!("/api/items/{id}?expanded=1&include=progress"))
            .await
    );
}

#[tokio::test]
async fn a_private_feeds_address_is_a_credential() {
    let abs = mock_or_skip!();
    let (podcast, episode) = abs.ids.episode("science", 1);
    abs.mock().edit(|state| {
        let show = state.item_mut(podcast);
        show.listed["media"]["metadata"]["feedUrl"] =
            json!("https://feeds.example/subscriber-secret/feed.xml");
        show.episodes[0]["enclosure"] =
            json!({"url": "https://feeds.example/1.mp3?key=subscriber-secret"});
    });
    let client = abs
        .launch(abs.account("user"))
        .never_shown("subscriber-secret")
        .connect()
        .await;
    let full = item(podcast).with(json!({"detail": "full"}));
    assert_eq!(
        client.call("get_library_item", full.clone()).await["id"],
        podcast
    );
    assert_eq!(
        client
            .call(
                "get_podcast_episode",
                full.with(json!({"episode_id": episode}))
            )
            .await["id"],
        episode
    );
}

#[tokio::test]
async fn a_missing_or_hidden_item_is_refused() {
    let abs = Abs::start().await;
    let client = abs.client_of("restricted").await;
    for (id, code) in [
        (UNKNOWN, "not_found"),
        (abs.ids.book("emma"), "forbidden"),
        (abs.ids.book("explicit"), "forbidden"),
    ] {
        for tool in [
            "get_library_item",
            "get_item_chapters",
            "get_media_progress",
        ] {
            assert_eq!(client.refused(tool, item(id)).await.code, code, "{tool}");
        }
    }
}

#[tokio::test]
async fn every_chapter_is_given() {
    let abs = Abs::start().await;
    let client = abs.client_of("user").await;
    let fables = client
        .call("get_item_chapters", item(abs.ids.book("many_chapters")))
        .await;
    assert_eq!(
        (&fables["numChapters"], fables["chapters"].list().len()),
        (&json!(300), 300)
    );
    assert_has(
        &fables["chapters"][299],
        json!({"title": "Chapter 300", "startSeconds": 35880, "endSeconds": 36000}),
    );
    assert_eq!(
        client
            .call("get_item_chapters", item(abs.ids.book("bare")))
            .await["numChapters"],
        0
    );
    client
        .refused("get_item_chapters", item(&abs.ids.podcasts["science"].id))
        .await
        .mentions(&["podcast"]);
}

#[tokio::test]
async fn a_podcast_leads_to_its_episodes() {
    let abs = Abs::start().await;
    let client = abs.client_of("user").await;
    let (podcast, tides) = abs.ids.episode("science", 2);
    let show = client.call("get_library_item", item(podcast)).await;
    // Audiobookshelf attaches some episode's progress to the podcast.
    assert_has(
        &show,
        json!({"mediaType": "podcast", "numEpisodes": 5, "progress": null}),
    );
    assert_eq!(
        show["episodes"].entry("title", "Tides, Explained")["id"],
        tides
    );

    let episode = client
        .call(
            "get_podcast_episode",
            item(podcast).with(json!({"episode_id": tides})),
        )
        .await;
    assert_has(
        &episode,
        json!({
            "title": "Tides, Explained", "libraryItemId": podcast, "durationSeconds": 1740,
            "publishedAt": "2025-03-15T19:00:00Z", "description": "Show notes for episode 2 of Small Science Hour.",
        }),
    );
    let unknown = client
        .refused(
            "get_podcast_episode",
            item(podcast).with(json!({"episode_id": UNKNOWN})),
        )
        .await;
    assert_eq!(unknown.code, "not_found");
    // Audiobookshelf answers this with a bare 500.
    let of_book = client
        .refused(
            "get_podcast_episode",
            item(abs.ids.book("emma")).with(json!({"episode_id": tides})),
        )
        .await;
    assert_eq!(of_book.mentions(&["book"]).code, "invalid_argument");
}

#[tokio::test]
async fn recent_episodes_need_no_limit_and_say_when_there_are_more() {
    let abs = Abs::start().await;
    let client = abs.client_of("user").await;
    let library = json!({"library_id": abs.ids.library("podcasts")});
    let all = client.call("list_recent_episodes", library.clone()).await;
    assert_eq!(
        all["episodes"].each("title")[..3],
        ["Comets", "Listener Q&A", "第3回 賢治"]
    );
    assert_has(&all, json!({"numReturned": 7, "nextPage": null}));
    let page = client
        .call(
            "list_recent_episodes",
            library.with(json!({"page": 1, "limit": 3})),
        )
        .await;
    assert_has(
        &page,
        json!({"episodes": all["episodes"].list()[3..6], "nextPage": 2}),
    );
    client
        .refused(
            "list_recent_episodes",
            json!({"library_id": abs.ids.library("books")}),
        )
        .await
        .mentions(&["podcast library"]);
}

#[tokio::test]
async fn a_full_podcast_is_paged_like_a_compact_one() {
    let abs = Abs::start().await;
    let client = abs.client_of("user").await;
    let page = json!({"library_item_id": abs.ids.episode("science", 1).0, "limit": 2, "page": 1});
    let compact = client.call("get_library_item", page.clone()).await;
    let full = client
        .call("get_library_item", page.with(json!({"detail": "full"})))
        .await;
    assert_eq!(
        full["media"]["episodes"].each("id"),
        compact["episodes"].each("id")
    );
    assert_eq!(full["nextPage"], 2);
}
