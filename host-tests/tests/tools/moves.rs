//! Requests that start from where the user is: relative moves, "bookmark this", finish dates, and
//! moving one member of a list.

use host_tests::harness::{Abs, Client, Scene};
use host_tests::json::Json;
use host_tests::mock::state::{NewBook, new_id, now};
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::{assert_has, mock_or_skip};

const SET: &str = "set_media_progress";
const HOUR_MS: i64 = 3_600_000;

async fn small_result(client: &Client, tool: &str, arguments: Value) -> Value {
    let result = client.call(tool, arguments).await;
    assert!(result.to_string().len() < 2000, "{result}");
    assert!(client.take_dialogs().is_empty());
    result
}

/// Gives `user` a session of 30 minutes that ended `hours_ago` and moved the position by `advance`.
fn add_session(abs: &Abs, item: &str, episode: Option<&str>, hours_ago: i64, advance: u32) {
    let end = now() - hours_ago * HOUR_MS;
    let session = json!({
        "id": new_id(), "libraryItemId": item, "episodeId": episode, "timeListening": 1800,
        "startTime": 0, "currentTime": advance, "startedAt": end - HOUR_MS / 2, "updatedAt": end,
    });
    abs.mock().edit(|state| {
        let user = state.user_mut("user");
        user.sessions.insert(0, session);
        let mut records = user.progress.iter_mut();
        let record = records
            .find(|one| one["libraryItemId"] == item && one["episodeId"].as_str() == episode);
        record.unwrap()["lastUpdate"] = json!(end);
    });
}

/// `many_chapters` has 300 chapters of 120 seconds.
#[tokio::test]
async fn a_move_starts_from_the_position_in_the_book_heard_last() {
    let abs = Abs::start().await;
    let account = abs.new_user().await;
    let (client, api) = (abs.client(&account).await, abs.api(&account));
    let nothing = client.refused(SET, json!({"move_by": "-20m"})).await;
    nothing.mentions(&["library_item_id"]);
    let path = format!("/api/me/progress/{}", abs.ids.book("many_chapters"));
    api.patch(&path, json!({"currentTime": 5000, "duration": 36000}))
        .await;
    for (change, position) in [
        (json!({"move_by": "-20m"}), 3800),
        (json!({"move_by": 90}), 3890),
        (json!({"move_by": "-1:30"}), 3800),
        (json!({"move_by": "Back 20 minutes"}), 2600),
        (json!({"chapter": "next"}), 2640),
        (json!({"chapter": "Next chapter", "move_by": 0}), 2760),
        (json!({"chapter": "previous"}), 2640),
        (json!({"move_by": "-2h"}), 0),
        (json!({"chapter": "previous"}), 0),
        (json!({"chapter": "next"}), 120),
        (json!({"chapter": 300}), 35880),
    ] {
        let result = small_result(&client, SET, change.clone()).await;
        assert_eq!(api.get(&path).await["currentTime"], position, "{change}");
        assert_eq!(result["title"], "Three Hundred Fables");
        // This book numbers every entry, so a chapter that is chosen by number has a note too.
        let has_note = position == 0 || change["chapter"].is_number();
        assert_eq!(result["note"].is_string(), has_note, "{result}");
    }
    for (change, words) in [
        (json!({"chapter": "next"}), "last chapter"),
        (json!({"move_by": "+1h"}), "Three Hundred Fables"),
        (json!({"move_by": "a bit"}), "-20m"),
        (json!({"move_by": "-1m", "chapter": "3"}), "only one"),
    ] {
        client.refused(SET, change).await.mentions(&[words]);
    }
    assert_eq!(api.get(&path).await["currentTime"], 35880);
}

#[tokio::test]
async fn going_back_reopens_only_what_was_just_finished() {
    let abs = Abs::start().await;
    let client = abs.client(&abs.new_user().await).await;
    let book = json!({"library_item_id": abs.ids.book("many_chapters")});
    let back = book.clone().with(json!({"move_by": "-20m"}));
    client
        .call(SET, book.clone().with(json!({"progress": 1})))
        .await;
    assert_has(
        &client.call(SET, back.clone()).await,
        json!({"isFinished": false, "currentTimeSeconds": 34800}),
    );
    client
        .call(SET, book.with(json!({"finished_at": "2024-03-05"})))
        .await;
    client.refused(SET, back).await.mentions(&["finish date"]);
}

#[tokio::test]
async fn what_was_heard_last_follows_sessions_and_not_other_changes() {
    let abs = mock_or_skip!();
    let client = abs.client_of("user").await;
    let (podcast, episode) = abs.ids.episode("science", 2);
    add_session(&abs, abs.ids.book("sign"), None, 3, 1800);
    add_session(&abs, podcast, Some(episode), 2, 1800);
    for (book, change) in [
        ("neko", json!({"hide_from_continue_listening": true})),
        ("many_chapters", json!({"is_finished": true})),
    ] {
        client
            .call(
                SET,
                change.with(json!({"library_item_id": abs.ids.book(book)})),
            )
            .await;
    }
    abs.mock().take_requests();
    let moved = small_result(&client, SET, json!({"move_by": "-10s"})).await;
    assert_eq!(moved["episodeId"], episode);
    assert!(moved["title"].is_string(), "{moved}");
    let bookmark = small_result(&client, "create_bookmark", json!({})).await;
    assert_eq!(bookmark["libraryItemId"], abs.ids.book("sign"));
    assert!(bookmark["note"].text().contains("episode"));
    assert_history_was_not_read(&abs);
}

#[tokio::test]
async fn what_was_heard_last_outlasts_a_change_to_many_books() {
    let abs = mock_or_skip!();
    let client = abs.client_of("user").await;
    add_session(&abs, abs.ids.book("sign"), None, 1, 1800);
    let titles = ["Ash", "Birch", "Cedar", "Dogwood", "Elm", "Fir", "Gum"];
    let ids = abs
        .mock()
        .edit(|state| state.add_books(titles.into_iter().map(NewBook::titled)));
    for id in ids {
        let position = json!({"currentTime": 5, "duration": 100});
        let path = format!("/api/me/progress/{id}");
        abs.api(abs.account("user")).patch(&path, position).await;
    }
    let moved = small_result(&client, SET, json!({"move_by": "-10s"})).await;
    assert_eq!(moved["libraryItemId"], abs.ids.book("sign"));
}

#[tokio::test]
async fn a_series_is_named_in_place_of_a_collections_books() {
    let abs = mock_or_skip!();
    let client = abs.client_of("root").await;
    let new = json!({"name": "All of Oz", "series": "oz"});
    let made = small_result(&client, "create_collection", new).await;
    let in_series = json!({"series": ["Oz"], "sort": "series"});
    let found = client.call("find_books", in_series).await;
    let expected = found["books"].each("id");
    let path = format!("/api/collections/{}", made["id"].text());
    let stored = abs.api(abs.account("root")).get(&path).await;
    assert!(expected.len() > 1);
    assert_eq!(stored["books"].each("id"), expected);
    let both = json!({"name": "Both", "series": "Oz", "library_item_ids": expected});
    let refusal = client.refused("create_collection", both).await;
    refusal.mentions(&["series", "library_item_ids"]);
}

#[tokio::test]
async fn a_book_that_is_finished_in_the_past_did_not_start_later() {
    let abs = Abs::start().await;
    let client = abs.client(&abs.new_user().await).await;
    let book = json!({"library_item_id": abs.ids.book("many_chapters")});
    let unheard = client.call("get_media_progress", book.clone()).await;
    assert_eq!(unheard["remainingSeconds"], 36000);
    let finished = book.with(json!({"finished_at": "2024-03-05"}));
    let finished = client.call(SET, finished).await;
    assert!(finished["startedAt"].text().starts_with("2024-03-05"));
}

fn assert_history_was_not_read(abs: &Abs) {
    for request in abs.mock().take_requests() {
        assert!(!request.target().contains("/me/listening-"));
    }
}

#[tokio::test]
async fn a_bookmark_defaults_to_the_current_position() {
    let abs = Abs::start().await;
    let account = abs.new_user().await;
    let (client, api) = (abs.client(&account).await, abs.api(&account));
    let id = abs.ids.book("many_chapters");
    let unstarted = client.refused("create_bookmark", json!({"library_item_id": id}));
    unstarted.await.mentions(&["not been started"]);
    let position = json!({"currentTime": 3723.5, "duration": 36000});
    api.patch(&format!("/api/me/progress/{id}"), position).await;
    let made = small_result(&client, "create_bookmark", json!({})).await;
    let title = format!("{} (1:02:03)", made["chapter"]["title"].text());
    assert_has(
        &api.get("/api/me").await["bookmarks"][0],
        json!({"libraryItemId": id, "time": 3723.5, "title": title}),
    );
}

/// `user` has 21,476 seconds left in `many_chapters`.
#[tokio::test]
async fn a_finish_date_follows_the_recent_pace_in_that_book() {
    let abs = mock_or_skip!();
    let id = abs.ids.book("many_chapters");
    // One session is too old, one is at double speed, and one has a jump.
    for (hours_ago, advance) in [(1000, 1800), (60, 3600), (30, 20_000), (1, 1800)] {
        add_session(&abs, id, None, hours_ago, advance);
    }
    let client = abs
        .launch(abs.account("user"))
        .set("TZ", "UTC")
        .connect()
        .await;
    abs.mock().take_requests();
    let expected = || {
        (Timestamp::now() + SignedDuration::from_secs(773_145))
            .strftime("%F")
            .to_string()
    };
    let before = expected();
    let listed = small_result(
        &client,
        "list_items_in_progress",
        json!({"estimate_finish": true}),
    )
    .await;
    let estimate = &listed["libraryItems"].entry("id", id)["estimate"];
    assert_has(estimate, json!({"secondsPerDay": 2400, "basedOnDays": 3}));
    assert!([before, expected()].contains(&estimate["finishDate"].text().into()));
    let idle = &listed["libraryItems"][1]["estimate"];
    assert!(
        idle["finishDate"].is_null() && idle["note"].is_string(),
        "{idle}"
    );
    assert_history_was_not_read(&abs);
}

#[tokio::test]
async fn one_entry_of_a_playlist_moves_without_a_dialog() {
    let abs = Abs::start().await;
    let scene = Scene::set(&abs).await;
    let client = abs.client(&scene.account).await;
    let playlist = json!({"playlist_id": scene.playlist});
    let path = format!("/api/playlists/{}", scene.playlist);
    let last =
        scene.api.get(&path).await["items"][2]["libraryItem"]["media"]["metadata"]["title"].take();
    for (member, to, moved, order) in [
        (last.text().to_uppercase(), 1, (3, 1), ["oz3", "oz1", "oz2"]),
        (
            abs.ids.book("oz1").into(),
            99,
            (2, 3),
            ["oz3", "oz2", "oz1"],
        ),
    ] {
        let change = playlist
            .clone()
            .with(json!({"move": member, "to_position": to}));
        let result = small_result(&client, "update_playlist", change).await;
        assert_has(
            &result["moved"],
            json!({"fromPosition": moved.0, "toPosition": moved.1}),
        );
        assert_eq!(
            scene.api.get(&path).await["items"].each("libraryItemId"),
            abs.ids.books(&order)
        );
    }
    for (change, code) in [
        (json!({"move": "Oz", "to_position": 1}), "ambiguous"),
        (json!({"move": "Emma", "to_position": 1}), "not_found"),
        (json!({"move": last}), "invalid_argument"),
    ] {
        let failure = client.refused("update_playlist", playlist.clone().with(change));
        assert_eq!(failure.await.code, code);
    }
}

#[tokio::test]
async fn an_episode_is_named_by_its_title_in_a_playlist_and_in_a_move() {
    let abs = Abs::start().await;
    let account = abs.new_user().await;
    let (client, api) = (abs.client(&account).await, abs.api(&account));
    let [(podcast, first), (_, second)] = [1, 2].map(|n| abs.ids.episode("science", n));
    let title = api
        .get(&format!("/api/podcasts/{podcast}/episode/{second}"))
        .await["title"]
        .take();
    let entries = [first, title.text()]
        .map(|episode| json!({"library_item_id": podcast, "episode_id": episode}));
    client
        .call(
            "create_playlist",
            json!({"name": "Drive", "items": entries}),
        )
        .await;
    let change = json!({"playlist_id": "Drive", "move": title, "to_position": 1});
    let result = small_result(&client, "update_playlist", change).await;
    assert_has(
        &result["moved"],
        json!({"episodeId": second, "fromPosition": 2}),
    );
    let skipped = client
        .call(SET, entries[1].clone().with(json!({"move_by": "+30s"})))
        .await;
    assert_has(
        &skipped,
        json!({"episodeId": second, "title": title, "currentTimeSeconds": 30}),
    );
}

#[tokio::test]
async fn a_long_series_becomes_a_collection_and_one_of_its_books_moves() {
    let abs = mock_or_skip!();
    let titles = Vec::from_iter((0..30).map(|n| format!("Dunes of {}a", "K".repeat(n + 1))));
    let mut ids = abs.mock().edit(|state| {
        state.add_retail();
        let titles = titles
            .iter()
            .map(String::as_str)
            .chain(["Dunes (Unabridged)"]);
        state.add_books(titles.map(NewBook::titled))
    });
    let client = abs.client_of("root").await;
    for (name, members) in [("By title", &titles), ("By id", &ids)] {
        let new = json!({"name": name, "library_item_ids": members});
        assert_has(
            &small_result(&client, "create_collection", new).await,
            json!({"numBooks": members.len(), "libraryId": abs.ids.library("books")}),
        );
    }
    let change = json!({"collection_id": "By id", "move": "dunes", "to_position": 1});
    let result = small_result(&client, "update_collection", change).await;
    assert_eq!(result["moved"]["fromPosition"], 31);
    for (place, from) in [("#-1", 31), ("#2", 2), ("#2", 2)] {
        let change = json!({"collection_id": "By id", "move": place, "to_position": 1});
        let result = small_result(&client, "update_collection", change).await;
        assert_eq!(result["moved"]["fromPosition"], from);
    }
    ids.rotate_right(2);
    let path = format!("/api/collections/{}", result["id"].text());
    assert_eq!(
        abs.api(abs.account("root")).get(&path).await["books"].each("id"),
        ids
    );
}
