//! A real client of each protocol revision reads, writes and deletes.

use host_tests::harness::{Abs, Profile, REVISIONS, Scene};
use host_tests::json::Json;
use serde_json::json;

#[tokio::test]
async fn each_revision_completes_a_read_a_write_and_a_confirmed_delete() {
    let abs = Abs::start().await;
    for revision in REVISIONS {
        let scene = Scene::set(&abs).await;
        let client = abs
            .launch(&scene.account)
            .connect_as(Profile {
                revision,
                dialogs: true,
            })
            .await;
        assert_eq!(
            json!(client.sdk.peer_info().as_deref())["protocolVersion"],
            revision
        );

        let libraries = client.call("list_libraries", json!({})).await;
        assert!(
            libraries["libraries"].each("name").contains(&"Audiobooks"),
            "{revision}"
        );

        client
            .call(
                "update_playlist",
                scene.deletion().with(json!({"name": revision})),
            )
            .await;
        assert_eq!(
            scene.api.get("/api/playlists").await["playlists"].each("name"),
            [revision]
        );

        // The older revisions have no dialogs, whatever a client declares.
        if revision >= "2025-06-18" {
            client.confirmed("delete_playlist", scene.deletion()).await;
        } else {
            client
                .call(
                    "delete_playlist",
                    client.with_token("delete_playlist", scene.deletion()).await,
                )
                .await;
        }
        assert!(!scene.has_playlist().await, "{revision}");
    }
}
