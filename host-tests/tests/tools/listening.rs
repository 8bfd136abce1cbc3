//! Listening history and statistics.

mod long_history;
mod time_zones;

use host_tests::harness::Abs;
use host_tests::json::Json;
use serde_json::json;

use crate::{assert_has, mock_or_skip};

#[tokio::test]
async fn statistics_add_up_the_sessions() {
    let abs = Abs::start().await;
    let stats = abs
        .client_of("user")
        .await
        .call("get_listening_stats", json!({}))
        .await;
    assert_has(
        &stats,
        json!({"totalTimeSeconds": 152_805, "todaySeconds": 0, "numDaysWithListening": 30, "numItemsListened": 8}),
    );
    assert_has(
        &stats["topItems"][0],
        json!({"id": abs.ids.book("lantern2"), "title": "Ash and Tide", "timeListeningSeconds": 45000}),
    );
    assert_eq!(
        json!([
            stats["dayOfWeekSeconds"]["Friday"],
            stats["recentDaysSeconds"]["2025-11-08"]
        ]),
        json!([28575, 1912.5])
    );
}

#[tokio::test]
async fn a_year_is_reviewed() {
    let abs = Abs::start().await;
    let year = abs
        .client_of("user")
        .await
        .call("get_year_stats", json!({"year": 2025}))
        .await;
    assert_has(
        &year,
        json!({"totalListeningSessions": 19, "totalListeningTime": 93405, "numBooksFinished": 2}),
    );
    assert_eq!(year["topAuthors"][0]["name"], "Marisol Quill");
    // Audiobookshelf counts months from 0.
    assert_eq!(year["mostListenedMonth"]["name"], "April");
}

#[tokio::test]
async fn sessions_are_paged_newest_first() {
    let abs = Abs::start().await;
    let client = abs.client_of("user").await;
    let page = client
        .call("list_listening_sessions", json!({"page": 1, "limit": 4}))
        .await;
    assert_has(&page, json!({"total": 30, "numPages": 8, "page": 1}));
    assert_eq!(
        page["sessions"].each("libraryItemId"),
        [abs.ids.book("neko"); 4]
    );
    assert_has(
        &page["sessions"][0],
        json!({
            "startedAt": "2025-09-20T19:00:00Z", "timeListeningSeconds": 1800, "currentTimeSeconds": 7200, "device": "Example Phone 8",
        }),
    );
}

#[tokio::test]
async fn no_history_is_an_answer() {
    let abs = Abs::start().await;
    let client = abs.client_of("restricted").await;
    assert_eq!(
        client.call("get_year_stats", json!({"year": 2025})).await["totalListeningTime"],
        0
    );
    for (tool, count) in [
        ("get_listening_stats", "totalTimeSeconds"),
        ("list_listening_sessions", "total"),
        ("list_items_in_progress", "numReturned"),
        ("list_bookmarks", "numBookmarks"),
        ("list_playlists", "numPlaylists"),
    ] {
        assert_eq!(client.call(tool, json!({})).await[count], 0, "{tool}");
    }
}

#[tokio::test]
async fn a_book_that_is_now_hidden_keeps_its_time_but_not_its_names() {
    let abs = mock_or_skip!();
    let client = abs.client_of("user").await;
    let calls = [
        ("list_listening_sessions", json!({"limit": 30})),
        (
            "list_listening_sessions",
            json!({"limit": 30, "detail": "full"}),
        ),
        ("get_listening_stats", json!({})),
        ("get_listening_stats", json!({"from": "2025"})),
        ("get_listening_stats", json!({"detail": "full"})),
        ("get_year_stats", json!({"year": 2025})),
    ];
    for is_hidden in [false, true] {
        abs.mock().edit(|state| {
            state.user_mut("user").record["permissions"]["accessExplicitContent"] = json!(false);
            for item in &mut state.items {
                let metadata = &mut item.listed["media"]["metadata"];
                let is_hers = metadata["authorName"].text().contains("Marisol Quill");
                metadata["explicit"] = json!(is_hidden && is_hers);
            }
        });
        for (tool, arguments) in &calls {
            let result = client.call(tool, arguments.clone()).await.to_string();
            for name in ["Ash and Tide", "Marisol Quill"] {
                assert_eq!(
                    result.contains(name),
                    !is_hidden,
                    "{name} in {tool} {arguments}"
                );
            }
            assert!(result.contains("Arthur Conan Doyle"), "{tool} {arguments}");
        }
        let stats = client.call("get_listening_stats", json!({})).await;
        assert_eq!(stats["totalTimeSeconds"], 152_805);
    }
}
