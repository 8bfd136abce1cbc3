//! Chapters, clock times, time left, periods and links.

use host_tests::harness::{Abs, Scene};
use host_tests::json::Json;
use host_tests::mock::state::NewBook;
use serde_json::json;

use crate::{assert_has, mock_or_skip};

/// `many_chapters` has 300 chapters of 120 seconds, and `user` is at 14,523.75 of its 36,000.
#[tokio::test]
async fn what_is_in_progress_has_its_chapter_and_the_time_left_at_a_speed() {
    let abs = Abs::start().await;
    let client = abs.client_of("user").await;
    let listed = client
        .call("list_items_in_progress", json!({"speed": 1.5}))
        .await;
    let fables = listed["libraryItems"].entry("id", abs.ids.book("many_chapters"));
    assert_has(
        fables,
        json!({"progressPercent": 40.3, "currentTimeSeconds": 14523.75, "remainingSeconds": 14318}),
    );
    assert_eq!(fables["chapter"]["number"], 122);
    assert_eq!(listed["numHidden"], 1);
    assert!(
        !listed["libraryItems"]
            .each("id")
            .contains(&abs.ids.book("walden"))
    );
    let all = client
        .call("list_items_in_progress", json!({"include_hidden": true}))
        .await;
    assert_eq!(
        all["libraryItems"].entry("id", abs.ids.book("walden"))["remainingSeconds"],
        39204
    );

    let since_october =
        jiff::Timestamp::now().duration_since("2025-10-01T00:00:00Z".parse().unwrap());
    let stalled = client
        .call(
            "list_items_in_progress",
            json!({"idle_days": since_october.as_hours() / 24}),
        )
        .await;
    let expected = [
        abs.ids.book("neko"),
        abs.ids.book("multi_file"),
        &abs.ids.podcasts["science"].id,
    ];
    assert_eq!(stalled["libraryItems"].each("id"), expected);
}

#[tokio::test]
async fn the_list_in_progress_is_complete_however_long() {
    let abs = mock_or_skip!();
    let ids = abs
        .mock()
        .edit(|state| state.add_books((0..130).map(NewBook::generated)));
    let account = abs.new_user().await;
    let begun = ids
        .iter()
        .map(|id| json!({"libraryItemId": id, "currentTime": 60, "duration": 23400}));
    abs.api(&account)
        .patch("/api/me/progress/batch/update", begun.collect())
        .await;
    let last = abs
        .client(&account)
        .await
        .call("list_items_in_progress", json!({"page": 5}))
        .await;
    assert_has(
        &last,
        json!({"total": 130, "numReturned": 5, "nextPage": null}),
    );
}

#[tokio::test]
async fn a_position_may_be_a_chapter_or_a_clock_time_and_a_finish_may_have_a_date() {
    let abs = Abs::start().await;
    let scene = Scene::set(&abs).await;
    let client = abs
        .launch(&scene.account)
        .set("TZ", "Asia/Tokyo")
        .connect()
        .await;
    let id = abs.ids.book("many_chapters");
    let chapters = scene.api.get(&format!("/api/items/{id}")).await["media"]["chapters"].take();
    let book = json!({"library_item_id": "three hundred fables"});
    for (change, stored) in [
        (json!({"chapter": 1}), json!({"currentTime": 0})),
        (json!({"chapter": 300}), json!({"currentTime": 35880})),
        (
            json!({"chapter": chapters[41]["title"].text().to_uppercase()}),
            json!({"currentTime": 4920}),
        ),
        (
            json!({"current_time": "1:02:03"}),
            json!({"currentTime": 3723}),
        ),
        // Noon in Tokyo.
        (
            json!({"finished_at": "2024-03-05"}),
            json!({"isFinished": true, "finishedAt": 1_709_607_600_000_i64}),
        ),
        (
            json!({"finished_at": "2023-01-01T00:00:00Z"}),
            json!({"finishedAt": 1_672_531_200_000_i64}),
        ),
    ] {
        client
            .call("set_media_progress", book.clone().with(change))
            .await;
        assert_has(
            &scene.api.get(&format!("/api/me/progress/{id}")).await,
            stored,
        );
    }
    for chapter in [0, 301] {
        let change = book.clone().with(json!({"chapter": chapter}));
        client
            .refused("set_media_progress", change)
            .await
            .mentions(&["300 chapters"]);
    }

    client
        .call(
            "create_bookmark",
            book.with(json!({"time": "1:02:03", "title": "Fox"})),
        )
        .await;
    let listed = client.call("list_bookmarks", json!({})).await;
    assert_has(
        listed["bookmarks"].entry("title", "Fox"),
        json!({
            "timeSeconds": 3723, "bookTitle": "Three Hundred Fables",
            "chapter": {"number": 32, "index": 32, "title": chapters[31]["title"]},
        }),
    );
}

/// The sessions begin at 19:00 UTC, two days apart: see `mock/state/sessions.rs`.
#[tokio::test]
async fn statistics_cover_a_period_in_the_operators_time_zone() {
    let abs = Abs::start().await;
    let launch = abs.launch(abs.account("user"));
    let client = launch.connect().await;
    let year = client
        .call("get_listening_stats", json!({"from": "2024", "to": "2024"}))
        .await;
    // All of scarlet and oz1, and three quarters of lantern1.
    assert_has(
        &year,
        json!({"totalTimeSeconds": 16200 + 13500 + 29700, "numDaysWithListening": 11, "currentStreakDays": null}),
    );
    assert_eq!(
        year["topItems"].each("id"),
        abs.ids.books(&["lantern1", "scarlet", "oz1"])
    );
    assert_eq!(
        year["topAuthors"][0],
        json!({"name": "Marisol Quill", "timeListeningSeconds": 29700})
    );
    assert_eq!(
        year["topNarrators"].each("name"),
        ["Clara Nyström", "Ben Okafor", "Ada Whitlock"]
    );
    assert_eq!(year["longestStreak"]["days"], 1);

    // In Tokyo, the last evening of 2024 is the first morning of 2025.
    let new_year = json!({"from": "2025-01-01", "to": "Jan 1 2025"});
    assert_eq!(
        client.call("get_listening_stats", new_year.clone()).await["totalTimeSeconds"],
        0
    );
    let tokyo = launch.set("TZ", "Asia/Tokyo").connect().await;
    assert_has(
        &tokyo.call("get_listening_stats", new_year).await,
        json!({"totalTimeSeconds": 9900, "timeZone": "Asia/Tokyo"}),
    );
}

#[tokio::test]
async fn a_streak_counts_days_in_a_row_up_to_yesterday() {
    let abs = mock_or_skip!();
    let now = jiff::Timestamp::now().as_millisecond();
    abs.mock().edit(|state| {
        let sessions = &mut state.user_mut("user").sessions;
        for (session, days_ago) in sessions.iter_mut().zip([1, 2, 4, 5, 6]) {
            let moment = now - days_ago * 86_400_000;
            let day = jiff::Timestamp::from_millisecond(moment)
                .unwrap()
                .strftime("%F")
                .to_string();
            *session = session
                .take()
                .with(json!({"startedAt": moment, "updatedAt": moment, "date": day}));
        }
    });
    let stats = abs
        .client_of("user")
        .await
        .call("get_listening_stats", json!({"from": "2025"}))
        .await;
    assert_eq!(
        json!([stats["currentStreakDays"], stats["longestStreak"]["days"]]),
        json!([2, 3])
    );
}

#[tokio::test]
async fn an_item_links_to_its_page_at_the_public_address() {
    let abs = Abs::start().await;
    let launch = abs.launch(abs.account("user"));
    let public = launch
        .clone()
        .set("AUDIOBOOKSHELF_PUBLIC_URL", "https://books.example/abs/");
    let (podcast, episode) = abs.ids.episode("science", 2);
    for (launch, base) in [
        (launch, abs.ids.url.as_str()),
        (public, "https://books.example/abs"),
    ] {
        let client = launch.connect().await;
        let book = client
            .call("get_library_item", json!({"library_item_id": "Emma"}))
            .await;
        assert_eq!(
            book["webUrl"],
            format!("{base}/item/{}", abs.ids.book("emma"))
        );
        let arguments = json!({"library_item_id": "Small Science Hour", "episode_id": episode});
        let episode = client.call("get_podcast_episode", arguments).await;
        assert_eq!(episode["webUrl"], format!("{base}/item/{podcast}"));
        assert_eq!(episode["progress"]["progressPercent"], 25);
    }
}
