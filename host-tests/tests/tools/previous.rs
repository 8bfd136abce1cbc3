//! What a change to a collection or playlist replaced comes back, and is enough to undo it.

use host_tests::harness::{Abs, Scene};
use host_tests::json::Json;
use serde_json::{Value, json};

#[tokio::test]
async fn each_change_to_a_playlist_is_undone_with_its_previous() {
    let abs = Abs::start().await;
    let scene = Scene::set(&abs).await;
    let client = abs.client(&scene.account).await;
    let of = |arguments: Value| json!({"playlist_id": scene.playlist}).with(arguments);
    let state = async |id: &Value| {
        let read = client
            .call("get_playlist", json!({"playlist_id": id}))
            .await;
        json!([
            read["name"],
            read["description"],
            read["items"].each("libraryItemId")
        ])
    };
    let described = of(json!({"description": "For the <long> drive"}));
    client.call("update_playlist", described).await;
    let id = json!(scene.playlist);
    let before = state(&id).await;

    for change in [
        json!({"name": "Other"}),
        json!({"description": "Other"}),
        json!({"clear_description": true}),
    ] {
        let mut changed = client.call("update_playlist", of(change)).await;
        assert_ne!(state(&id).await, before);
        client
            .call("update_playlist", of(changed["previous"].take()))
            .await;
        assert_eq!(state(&id).await, before);
    }
    let order = of(json!({"items": scene.entries(&["oz3", "oz1", "oz2"])}));
    let (mut reordered, _) = client.confirmed("update_playlist", order).await;
    client
        .confirmed("update_playlist", of(reordered["previous"].take()))
        .await;
    assert_eq!(state(&id).await, before);

    let last = of(json!({"items": scene.entries(&["oz3"])}));
    let (mut removed, question) = client.confirmed("remove_items_from_playlist", last).await;
    assert_eq!(removed["previousPositions"], json!([3]));
    assert!(
        question.contains(&format!("/item/{}>", abs.ids.book("oz3"))),
        "{question}"
    );
    client
        .call("add_items_to_playlist", of(removed["previous"].take()))
        .await;

    let (mut deleted, question) = client.confirmed("delete_playlist", of(json!({}))).await;
    for fact in [
        &format!("/playlist/{}>", scene.playlist),
        "3 entries (",
        "created on 20",
    ] {
        assert!(question.contains(fact), "{question}");
    }
    let again = client
        .call("create_playlist", deleted["previous"].take())
        .await;
    assert_eq!(state(&again["id"]).await, before);

    // Removing the last entries deletes the playlist too.
    let all = json!({"playlist_id": again["id"], "items": scene.entries(&["oz1", "oz2", "oz3"])});
    let (mut emptied, _) = client.confirmed("remove_items_from_playlist", all).await;
    let again = client
        .call("create_playlist", emptied["previous"].take())
        .await;
    assert_eq!(state(&again["id"]).await, before);
}

#[tokio::test]
async fn a_deleted_collection_is_made_again_from_its_previous() {
    let abs = Abs::start().await;
    let id = abs.new_collection("Evenings", &["emma", "oz1"]).await;
    let client = abs.client_of("root").await;
    let (mut deleted, question) = client
        .confirmed("delete_collection", json!({"collection_id": id}))
        .await;
    assert!(question.contains(&format!("/collection/{id}>")) && !question.contains("Evenings"));
    let name = deleted["previous"]["name"].clone();
    assert!(name.text().starts_with("Evenings"));
    let again = client
        .call("create_collection", deleted["previous"].take())
        .await;
    abs.delete_afterwards(format!("/api/collections/{}", again["id"].text()));
    assert_eq!(again["name"], name);
    assert_eq!(again["books"].each("id"), abs.ids.books(&["emma", "oz1"]));
}
