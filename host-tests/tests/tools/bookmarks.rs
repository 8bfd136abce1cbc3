//! Bookmarks.

use host_tests::harness::{Abs, Scene};
use host_tests::json::Json;
use serde_json::{Value, json};

use crate::{assert_has, sorted};

fn in_emma(abs: &Abs, time: f64) -> Value {
    json!({"library_item_id": abs.ids.book("emma"), "time": time})
}

fn titled(abs: &Abs, time: f64, title: &str) -> Value {
    in_emma(abs, time).with(json!({"title": title}))
}

async fn stored(scene: &Scene) -> Value {
    scene.api.get("/api/me").await["bookmarks"]
        .list()
        .iter()
        .map(|mark| json!([mark["time"], mark["title"]]))
        .collect()
}

#[tokio::test]
async fn bookmarks_are_listed_for_all_books_or_one() {
    let abs = Abs::start().await;
    let client = abs.client_of("user").await;
    let all = client.call("list_bookmarks", json!({})).await;
    assert_eq!(
        sorted(all["bookmarks"].each("title")),
        ["A fractional position", "The pearls", "名前はまだ無い"]
    );
    let sign = client
        .call(
            "list_bookmarks",
            json!({"library_item_id": abs.ids.book("sign")}),
        )
        .await;
    assert_eq!(sign["numBookmarks"], 2);
    assert_has(
        &sign["bookmarks"][1],
        json!({"libraryItemId": abs.ids.book("sign"), "timeSeconds": 1234.567}),
    );
}

#[tokio::test]
async fn a_bookmark_is_created_renamed_and_deleted_at_its_listed_time() {
    let abs = Abs::start().await;
    let scene = Scene::set(&abs).await;
    let client = abs.client(&scene.account).await;
    for time in [0.0, 0.000_000_1, 1_234.567_890_123_456_7] {
        let created = client
            .call("create_bookmark", titled(&abs, time, "初めて & <b>"))
            .await;
        let listed = created["timeSeconds"].number();
        assert_eq!(
            stored(&scene).await[1],
            json!([created["timeSeconds"], "初めて & <b>"])
        );
        client
            .call("update_bookmark", titled(&abs, listed, "Renamed"))
            .await;
        assert_eq!(stored(&scene).await[1][1], "Renamed");
        client
            .confirmed("delete_bookmark", in_emma(&abs, listed))
            .await;
        assert_eq!(stored(&scene).await, json!([[120.5, Scene::NAME]]));
    }
}

#[tokio::test]
async fn a_bookmark_is_never_overwritten_or_misplaced() {
    let abs = Abs::start().await;
    let scene = Scene::set(&abs).await;
    let client = abs.client(&scene.account).await;
    client
        .refused("create_bookmark", titled(&abs, 120.5, "Overwritten"))
        .await
        .mentions(&["update_bookmark"]);
    client
        .refused("create_bookmark", titled(&abs, 18060.0, "Past the end"))
        .await
        .mentions(&["18000"]);
    client
        .refused("update_bookmark", titled(&abs, 120.5, " "))
        .await
        .mentions(&["title"]);
    client
        .refused("update_bookmark", titled(&abs, 300.0, "Not there"))
        .await
        .mentions(&["120.5"]);
    client
        .refused("delete_bookmark", in_emma(&abs, 300.0))
        .await
        .mentions(&["120.5"]);
    assert_eq!(stored(&scene).await, json!([[120.5, Scene::NAME]]));
}

#[tokio::test]
async fn a_hidden_book_takes_no_bookmark() {
    let abs = Abs::start().await;
    let account = abs
        .new_user_with(json!({"accessExplicitContent": false}))
        .await;
    let bookmark =
        json!({"library_item_id": abs.ids.book("explicit"), "time": 1, "title": "Hidden"});
    assert_eq!(
        abs.client(&account)
            .await
            .refused("create_bookmark", bookmark)
            .await
            .code,
        "forbidden"
    );
    assert_eq!(
        abs.api(&account).get("/api/me").await["bookmarks"],
        json!([])
    );
}
