//! The mock notices the requests that end a real server's process, and keeps stale lists as one does.

use host_tests::harness::Abs;
use host_tests::ids::UNKNOWN;
use host_tests::mock::{Options, Version};
use serde_json::{Value, json};

#[tokio::test]
async fn each_fatal_request_is_noticed() {
    let abs = Abs::mocked(Options::default()).await;
    let items = |query: &str| {
        (
            "GET",
            format!("/api/libraries/{}/items?{query}", abs.ids.library("books")),
            Value::Null,
        )
    };
    let add = |entry: Value| {
        (
            "POST",
            format!(
                "/api/playlists/{}/batch/add",
                abs.ids.playlists["user"]["episodes"]
            ),
            json!({"items": [entry]}),
        )
    };
    let podcast = &abs.ids.podcasts["science"].id;
    for (method, path, body) in [
        (
            "GET",
            format!("/api/libraries/{}/search?q=a%00b", abs.ids.library("books")),
            Value::Null,
        ),
        items("filter=genres.100%25"),
        items("filter=publishedDecades.YWJj"),
        items("filter=series.bm8tc2VyaWVz&sort=sequence"),
        items("limit=100&page=999999999999999999"),
        add(json!({"libraryItemId": podcast, "episodeId": UNKNOWN})),
        add(json!({"libraryItemId": podcast})),
    ] {
        let sent = abs
            .api(abs.account("user"))
            .request(method, &path, &body)
            .send()
            .await;
        assert!(
            sent.is_err() && abs.mock().take_exit().is_some(),
            "{path} {body}"
        );
    }
}

#[tokio::test]
#[should_panic(expected = "a real Audiobookshelf would have exited")]
async fn a_fatal_request_fails_the_test_that_sent_it() {
    let abs = Abs::mocked(Options::default()).await;
    let path = format!(
        "/api/libraries/{}/items?filter=genres.%25",
        abs.ids.library("books")
    );
    abs.api(abs.account("user"))
        .request("GET", &path, &Value::Null)
        .send()
        .await
        .ok();
}

#[tokio::test]
async fn a_progress_write_leaves_cached_lists_stale_on_new_versions() {
    for (version, cached_total) in [(Version::V2_36, 5), (Version::V2_26, 6)] {
        let abs = Abs::mocked(Options {
            version,
            ..Options::default()
        })
        .await;
        let api = abs.api(abs.account("user"));
        let finished = format!(
            "/api/libraries/{}/items?filter=progress.ZmluaXNoZWQ%3D",
            abs.ids.library("books")
        );
        assert_eq!(api.get(&finished).await["total"], 5);
        api.patch(
            &format!("/api/me/progress/{}", abs.ids.book("emma")),
            json!({"isFinished": true}),
        )
        .await;
        assert_eq!(api.get(&finished).await["total"], cached_total);
        assert_eq!(api.get(&format!("{finished}&fresh=1")).await["total"], 6);
    }
}
