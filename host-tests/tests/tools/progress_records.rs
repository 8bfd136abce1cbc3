//! Reading, listing and deleting progress.

use host_tests::harness::{Abs, Scene};
use host_tests::json::Json;
use serde_json::json;

use crate::assert_has;
use crate::progress::{Listener, SET};

#[tokio::test]
async fn a_read_works_the_percentage_out() {
    let listener = Listener::new().await;
    let read = async || {
        listener
            .client
            .call("get_media_progress", listener.emma(json!({})))
            .await
    };
    assert_has(
        &read().await,
        json!({"id": null, "isFinished": false, "progressPercent": 0}),
    );
    for (write, percent) in [
        (json!({"currentTime": 9000}), 50),
        (json!({"duration": 18000, "progress": 0.9}), 50),
        (json!({"isFinished": true}), 100),
        (json!({"currentTime": 1800}), 10),
    ] {
        listener.api.patch(&listener.path(), write).await;
        assert_has(
            &read().await,
            json!({"progressPercent": percent, "durationSeconds": 18000}),
        );
    }
}

#[tokio::test]
async fn items_in_progress_are_the_unfinished_ones_latest_first() {
    let abs = Abs::start().await;
    let listed = abs
        .client_of("user")
        .await
        .call("list_items_in_progress", json!({}))
        .await;
    let books = abs
        .ids
        .books(&["ebook_only", "many_chapters", "sign", "neko", "multi_file"]);
    let (podcast, episode) = abs.ids.episode("science", 2);
    assert_eq!(
        listed["libraryItems"].each("id"),
        [books, vec![podcast]].concat()
    );
    assert_eq!(listed["libraryItems"][5]["episode"]["id"], episode);
}

#[tokio::test]
async fn lists_are_fresh_after_a_write() {
    let Listener { abs, client, .. } = &Listener::new().await;
    let (library, oz1) = (
        json!({"library_id": abs.ids.library("books")}),
        abs.ids.book("oz1"),
    );
    for finished in [false, true, false] {
        client
            .call(
                SET,
                json!({"library_item_id": oz1, "current_time": 60, "is_finished": finished}),
            )
            .await;
        let filter = library
            .clone()
            .with(json!({"filter_group": "progress", "filter_value": "finished"}));
        assert_eq!(
            client.call("list_library_items", filter).await["total"],
            u8::from(finished)
        );
        let series = client
            .call("get_series", json!({"series_id": abs.ids.series["Oz"]}))
            .await;
        assert_eq!(series["books"][0]["progress"]["isFinished"], finished);
        let shelves = client
            .call("get_personalized_shelves", library.clone())
            .await;
        assert_eq!(
            shelves["items"].each("id").contains(&"listen-again"),
            finished
        );
    }
}

#[tokio::test]
async fn a_deletion_takes_the_records_id_and_only_ones_own() {
    let abs = Abs::start().await;
    let (scene, neighbour) = (Scene::set(&abs).await, Scene::set(&abs).await);
    let (client, path) = (
        abs.client(&scene.account).await,
        format!("/api/me/progress/{}", abs.ids.book("emma")),
    );
    let record = |id: &str| json!({"media_progress_id": id});
    client
        .refused("delete_media_progress", record(abs.ids.book("emma")))
        .await
        .mentions(&[&scene.progress]);
    client
        .refused("delete_media_progress", record(&neighbour.progress))
        .await;
    let (deleted, _) = client
        .confirmed("delete_media_progress", record(&scene.progress))
        .await;
    assert_eq!(deleted["previous"]["currentTimeSeconds"], 4500);
    assert!(!scene.api.exists(&path).await && neighbour.api.exists(&path).await);
}
