//! Finding episodes, and searching by name across libraries.

use host_tests::harness::Abs;
use host_tests::json::Json;
use host_tests::mock::state::new_id;
use serde_json::json;

use crate::{assert_has, mock_or_skip};

#[tokio::test]
async fn episodes_are_found_by_show_date_length_and_state() {
    let abs = Abs::start().await;
    let client = abs.client_of("user").await;
    for (arguments, titles) in [
        (json!({"status": "finished"}), &["Why Ice Floats"][..]),
        (json!({"status": "in_progress"}), &["Tides, Explained"]),
        (
            json!({"shows": "science hour", "status": "not_started", "max_minutes": 33}),
            &["Listener Q&A", "The Moss Episode"],
        ),
        (
            json!({"from": "March 16, 2025", "to": "2025-03-22", "sort": "oldest"}),
            &["第2回 漱石", "The Moss Episode"],
        ),
        (
            json!({"min_minutes": 32, "sort": "shortest"}),
            &["Listener Q&A", "Comets"],
        ),
        (
            json!({"shows": [abs.ids.podcasts["radio"].id], "text": "賢治"}),
            &["第3回 賢治"],
        ),
    ] {
        let found = client.call("find_episodes", arguments.clone()).await;
        assert_eq!(found["episodes"].each("title"), titles, "{arguments}");
    }
    let begun = client.call("find_episodes", json!({"text": "tides"})).await;
    assert_eq!(begun["episodes"][0]["progress"]["progressPercent"], 25);
    let failure = client
        .refused("find_episodes", json!({"shows": ["Small Sceince Hour"]}))
        .await;
    assert_eq!(failure.candidates.each("name"), ["Small Science Hour"]);
}

#[tokio::test]
async fn found_episodes_make_a_playlist_as_they_are() {
    let abs = Abs::start().await;
    let account = abs.new_user().await;
    let client = abs.client(&account).await;
    let found = client.call("find_episodes", json!({"limit": 3})).await;
    assert_has(
        &found,
        json!({"total": 8, "libraryId": abs.ids.library("podcasts")}),
    );
    let made = client
        .call(
            "create_playlist",
            json!({"name": "Drive", "items": found["items"]}),
        )
        .await;
    let stored = abs
        .api(&account)
        .get(&format!("/api/playlists/{}", made["id"].text()))
        .await;
    let newest = [("science", 5), ("science", 4), ("radio", 3)];
    assert_eq!(
        stored["items"].each("episodeId"),
        newest.map(|(show, number)| abs.ids.episode(show, number).1)
    );
}

#[tokio::test]
async fn a_new_episode_shows_at_once() {
    let abs = mock_or_skip!();
    let client = abs.client_of("user").await;
    assert_eq!(client.call("find_episodes", json!({})).await["total"], 8);
    abs.mock().edit(|state| {
        let show = state.item_mut(&abs.ids.podcasts["science"].id);
        let episode =
            json!({"id": new_id(), "title": "Auroras", "publishedAt": 1_750_000_000_000_i64});
        show.episodes.push(show.episodes[0].clone().with(episode));
        show.listed["media"]["numEpisodes"] = json!(6);
    });
    assert_eq!(
        client.call("find_episodes", json!({})).await["episodes"][0]["title"],
        "Auroras"
    );
}

#[tokio::test]
async fn a_search_covers_all_libraries_and_counts_every_hit() {
    let abs = Abs::start().await;
    let client = abs.client_of("user").await;
    let hits = client.call("search_library", json!({"q": "tide"})).await;
    assert_eq!(hits["book"].each("id"), [abs.ids.book("lantern2")]);
    assert_eq!(
        hits["episodes"][0]["episode"]["progress"]["progressPercent"],
        25
    );
    assert_has(
        &hits,
        json!({"totals": {"book": 1, "episodes": 1}, "approximate": null}),
    );

    let hits = client
        .call(
            "search_library",
            json!({"library_id": "Audiobooks", "q": "oz", "limit": 1}),
        )
        .await;
    assert_has(
        &hits,
        json!({
            "total": 4, "numReturned": 1, "totals": {"book": 4, "series": 1},
            "series": [{"id": abs.ids.series["Oz"], "name": "Oz", "numBooks": 4}],
        }),
    );
    let raw = client
        .call("search_library", json!({"q": "tide", "detail": "full"}))
        .await;
    assert_eq!(raw["book"][0]["media"]["metadata"]["title"], "Ash and Tide");
    assert_eq!(
        raw["episodes"][0]["recentEpisode"]["title"],
        "Tides, Explained"
    );
}

#[tokio::test]
async fn a_search_forgives_typos_and_accents_and_has_no_wildcards() {
    let abs = Abs::start().await;
    let client = abs.client_of("user").await;
    for (q, keys, approximate) in [
        ("frankenstien", &["frankenstein"][..], json!(true)),
        ("the hound of baskervills", &["hound"], json!(true)),
        ("MISERABLES", &["miserables"], json!(null)),
        ("ВОЙНА", &["voina"], json!(null)),
        ("wells machine", &["time_machine"], json!(null)),
        ("%", &["emoji"], json!(null)),
        ("🚀", &["emoji"], json!(null)),
        ("E_ma", &[], json!(null)),
        ("Wal%en", &[], json!(null)),
    ] {
        let hits = client.call("search_library", json!({"q": q})).await;
        assert_eq!(hits["book"].each("id"), abs.ids.books(keys), "{q}");
        assert_eq!(hits["approximate"], approximate, "{q}");
    }
}

#[tokio::test]
async fn show_notes_are_searched_and_titles_come_first() {
    let abs = mock_or_skip!();
    abs.mock().edit(|state| {
        let episodes = &mut state.item_mut(&abs.ids.podcasts["science"].id).episodes;
        let notes =
            "<p>With <a href='https://example.com'>Zoë&nbsp;Vantongeren</a></p><p>on tides</p>";
        let comets = episodes.iter_mut().find(|one| one["title"] == "Comets");
        comets.unwrap()["description"] = json!(notes);
    });
    let client = abs.client_of("user").await;
    // This call indexes the episodes, and does not search their notes.
    let hits = client
        .call("search_library", json!({"q": "vantongeren"}))
        .await;
    assert_eq!(hits["total"], 0);
    for (text, titles) in [
        ("zoe vantongeren", &["Comets"][..]),
        ("tides", &["Tides, Explained", "Comets"]),
        ("href", &[]),
    ] {
        abs.mock().take_requests();
        let found = client.call("find_episodes", json!({"text": text})).await;
        assert_eq!(found["episodes"].each("title"), titles, "{text}");
        let requests = abs.mock().take_requests();
        let read_shows = requests
            .iter()
            .any(|request| request.path.contains("/api/items/"));
        assert!(!read_shows, "{text}");
    }
}

#[tokio::test]
async fn an_episode_is_named_by_its_title() {
    let abs = Abs::start().await;
    let client = abs.client_of("user").await;
    let named = |title| json!({"library_item_id": "Small Science Hour", "episode_id": title});
    let id = abs.ids.episode("science", 2).1;
    assert_eq!(
        client.call("get_podcast_episode", named("tides")).await["id"],
        id
    );
    let progress = client
        .call("get_media_progress", named("Tides explained"))
        .await;
    assert_eq!(progress["episodeId"], id);
    let failure = client
        .refused("get_podcast_episode", named("Commets"))
        .await;
    assert_eq!(failure.candidates.each("name"), ["Comets"]);
    let book = json!({"library_item_id": "Emma", "episode_id": "Comets"});
    client
        .refused("get_media_progress", book)
        .await
        .mentions(&["is a book"]);
}
