//! A show of thousands of episodes. The mock fails a test whose request would stall a real server.

use host_tests::harness::Abs;
use host_tests::json::Json;
use host_tests::mock::state::new_id;
use serde_json::{Value, json};

use crate::mock_or_skip;

const EPISODES: usize = 3000;

/// Lengthens the show `radio`, and gives an entry for each new episode, newest first.
fn lengthen(abs: &Abs) -> Vec<Value> {
    let (show, _) = abs.ids.episode("radio", 1);
    abs.mock().edit(|state| {
        let item = state.item_mut(show);
        let copies = (item.episodes.len()..EPISODES).map(|number| {
            let published = 1_790_000_000_123_i64 - number as i64 * 1000;
            let own = json!({"id": new_id(), "title": format!("Bulletin {number}"), "publishedAt": published});
            item.episodes[0].clone().with(own)
        });
        let copies = Vec::from_iter(copies);
        let entry = |episode: &Value| json!({"library_item_id": show, "episode_id": episode["id"]});
        let entries = copies.iter().map(entry).collect();
        item.episodes.extend(copies);
        item.listed["media"]["numEpisodes"] = json!(EPISODES);
        entries
    })
}

#[tokio::test]
async fn a_search_reads_the_episodes_only_if_one_may_fit() {
    let abs = mock_or_skip!();
    let entries = lengthen(&abs);
    let client = abs.client_of("user").await;
    let found = client.call("search_library", json!({"q": "Emma"})).await;
    assert_eq!(found["book"].each("title"), ["Emma"]);
    let show = entries[0]["library_item_id"].text();
    let requests = abs.mock().take_requests();
    assert!(!requests.iter().any(|request| request.path.contains(show)));

    abs.mock().edit(|state| {
        state.item_mut(show).episodes[900]["title"] = json!("All about Emma");
    });
    for (q, detail) in [
        ("Emma", "compact"),
        ("abuot emma", "compact"),
        ("Emma", "full"),
    ] {
        let found = client.call("search_library", json!({"q": q, "detail": detail}));
        assert_eq!(found.await["totals"]["episodes"], 1, "{q}");
    }
}

#[tokio::test]
async fn begun_episodes_are_listed_and_finished() {
    let abs = mock_or_skip!();
    let entries = lengthen(&abs);
    let client = abs.client(&abs.new_user().await).await;
    for (count, entry) in (1..).zip(&entries[..5]) {
        let begin = entry.clone().with(json!({"current_time": 3}));
        client.call("set_media_progress", begin).await;
        let listed = client.call("list_items_in_progress", json!({})).await;
        assert_eq!(listed["total"], count);
        assert_eq!(
            listed["libraryItems"][0]["episode"]["id"],
            entry["episode_id"]
        );
    }
    let marked = client.call("mark_finished", json!({"items": entries[..10]}));
    assert_eq!(marked.await["numFinished"], 10);
}

#[tokio::test]
async fn deep_pages_of_episodes_do_not_stall_the_server() {
    let abs = mock_or_skip!();
    let entries = lengthen(&abs);
    let client = abs.client(&abs.new_user().await).await;
    let recent = async |arguments| client.call("list_recent_episodes", arguments).await;
    let first = recent(json!({})).await;
    let long = recent(json!({"limit": 100})).await;
    assert_eq!(first["episodes"].list(), &long["episodes"].list()[..25]);
    for detail in ["compact", "full"] {
        let deep = recent(json!({"page": 200, "limit": 5, "detail": detail})).await;
        let expected = entries[1000..1005]
            .iter()
            .map(|entry| entry["episode_id"].text());
        assert_eq!(deep["episodes"].each("id"), Vec::from_iter(expected));
    }
    let shelves = json!({"library_id": abs.ids.library("podcasts"), "limit": 25});
    client
        .call("get_personalized_shelves", shelves.clone())
        .await;
    let deeper = client.refused("get_personalized_shelves", shelves.with(json!({"page": 9})));
    deeper.await.mentions(&["first 25", "find_episodes"]);
}

#[tokio::test]
async fn a_playlist_takes_a_hundred_episodes_of_a_long_show_25_at_a_time() {
    let abs = mock_or_skip!();
    let entries = lengthen(&abs);
    let client = abs.client_of("user").await;
    let named = |items: &[Value]| json!({"name": "News", "items": items});
    let too_many = client.refused("create_playlist", named(&entries[..101]));
    assert_eq!(too_many.await.code, "too_large");
    let playlist = client.call("create_playlist", named(&entries[..70])).await;
    let add = |items: &[Value]| json!({"playlist_id": playlist["id"], "items": items});
    for (added, total) in [(25, 95), (5, 100)] {
        let result = client
            .call("add_items_to_playlist", add(&entries[70..100]))
            .await;
        assert_eq!(
            json!([result["numAdded"], result["numItems"]]),
            json!([added, total])
        );
    }
    let one_more = client.refused("add_items_to_playlist", add(&entries[100..101]));
    assert_eq!(one_more.await.code, "too_large");
}

#[tokio::test]
async fn many_ids_are_read_in_batches_that_hold_no_podcast() {
    let abs = mock_or_skip!();
    let show = lengthen(&abs)[0]["library_item_id"].take();
    let mut ids = abs
        .mock()
        .edit(|state| state.add_copies(abs.ids.book("emma"), 100));
    ids.push(show.text().into());
    let client = abs.client_of("user").await;
    let add = json!({"collection_id": abs.ids.collections["detective"], "library_item_ids": ids});
    let added = client.call("add_books_to_collection", add).await;
    assert_eq!(added["numAdded"], 100);
    assert_eq!(added["skipped"].each("reason"), ["in another library"]);
    assert!(abs.mock().take_requests().len() < 30);
}
