//! Playlists.

use host_tests::harness::{Abs, Client, Scene};
use host_tests::ids::UNKNOWN;
use host_tests::json::Json;
use serde_json::{Value, json};

use crate::assert_has;

const ADD: &str = "add_items_to_playlist";
const REMOVE: &str = "remove_items_from_playlist";

/// The scene's playlist of `oz1`, `oz2` and `oz3`, and a client of its owner.
struct Queue {
    abs: Abs,
    scene: Scene,
    client: Client,
}

impl Queue {
    async fn new() -> Self {
        let abs = Abs::start().await;
        let scene = Scene::set(&abs).await;
        Self {
            client: abs.client(&scene.account).await,
            scene,
            abs,
        }
    }

    fn with(&self, arguments: Value) -> Value {
        json!({"playlist_id": self.scene.playlist}).with(arguments)
    }

    fn naming(&self, books: &[&str]) -> Value {
        self.with(json!({"items": self.scene.entries(books)}))
    }

    async fn stored(&self) -> Value {
        self.scene
            .api
            .get(&format!("/api/playlists/{}", self.scene.playlist))
            .await
    }

    async fn assert_holds(&self, books: &[&str]) {
        assert_eq!(
            self.stored().await["items"].each("libraryItemId"),
            self.abs.ids.books(books)
        );
    }
}

fn episode((podcast, episode): (&str, &str)) -> Value {
    json!({"library_item_id": podcast, "episode_id": episode})
}

#[tokio::test]
async fn playlists_are_read_by_their_owner_only() {
    let abs = Abs::start().await;
    let (client, own) = (abs.client_of("user").await, &abs.ids.playlists["user"]);
    assert_eq!(
        client.call("list_playlists", json!({})).await["numPlaylists"],
        2
    );
    let in_books = client
        .call(
            "list_playlists",
            json!({"library_id": abs.ids.library("books")}),
        )
        .await;
    assert_eq!(in_books["playlists"].each("name"), ["Up next"]);
    assert_eq!(
        in_books["playlists"][0]["items"].each("libraryItemId"),
        abs.ids.books(&["hound", "ginga", "emma"])
    );

    let commute = client
        .call("get_playlist", json!({"playlist_id": own["episodes"]}))
        .await;
    let (podcast, episode) = abs.ids.episode("radio", 1);
    assert_has(&commute, json!({"name": "Commute", "numItems": 3}));
    assert_has(
        &commute["items"][1],
        json!({"libraryItemId": podcast, "episodeId": episode}),
    );
    assert_eq!(
        abs.client_of("root")
            .await
            .refused("get_playlist", json!({"playlist_id": own["books"]}))
            .await
            .code,
        "forbidden"
    );
}

#[tokio::test]
async fn a_playlist_is_created_empty_or_in_order() {
    let mut queue = Queue::new().await;
    let new = json!({"library_id": queue.abs.ids.library("books"), "name": "Wells", "description": "Short ones."});
    for books in [&[][..], &["worlds", "time_machine"]] {
        let created = queue
            .client
            .call(
                "create_playlist",
                new.clone()
                    .with(json!({"items": queue.scene.entries(books)})),
            )
            .await;
        queue.scene.playlist = created["id"].text().into();
        queue.assert_holds(books).await;
        assert_has(
            &queue.stored().await,
            json!({"name": "Wells", "description": "Short ones."}),
        );
    }
    assert_eq!(
        queue
            .client
            .refused("create_playlist", new.with(json!({"library_id": UNKNOWN})))
            .await
            .code,
        "not_found"
    );
}

#[tokio::test]
async fn episodes_are_added_reordered_and_removed() {
    let mut queue = Queue::new().await;
    let ids = queue.abs.ids.clone();
    let [a, b, c] = [
        ids.episode("science", 5),
        ids.episode("radio", 2),
        ids.episode("science", 4),
    ];
    let new = json!({"library_id": ids.library("podcasts"), "name": "Walk", "items": [episode(a), episode(b)]});
    queue.scene.playlist = queue.client.call("create_playlist", new).await["id"]
        .text()
        .into();
    queue
        .client
        .call(ADD, queue.with(json!({"items": [episode(c)]})))
        .await;
    assert_eq!(
        queue.stored().await["items"].each("episodeId"),
        [a.1, b.1, c.1]
    );
    queue
        .client
        .confirmed(
            "update_playlist",
            queue.with(json!({"items": ([c, b, a].map(episode))})),
        )
        .await;
    queue
        .client
        .confirmed(REMOVE, queue.with(json!({"items": [episode(a)]})))
        .await;
    assert_eq!(queue.stored().await["items"].each("episodeId"), [c.1, b.1]);
}

/// The first two make a real server exit, and it would accept the others.
#[tokio::test]
async fn an_entry_that_does_not_fit_never_reaches_audiobookshelf() {
    let mut queue = Queue::new().await;
    let ids = queue.abs.ids.clone();
    let (podcast, known) = ids.episode("science", 1);
    let new = json!({"library_id": ids.library("podcasts"), "name": "Walk"});
    queue.scene.playlist = queue.client.call("create_playlist", new.clone()).await["id"]
        .text()
        .into();
    for entry in [
        episode((podcast, UNKNOWN)),
        json!({"library_item_id": podcast}),
        episode((&ids.podcasts["radio"].id, known)),
        episode((ids.book("emma"), known)),
        json!({"library_item_id": ids.book("emma")}),
    ] {
        let items = json!({"items": [entry]});
        queue
            .client
            .refused(ADD, queue.with(items.clone()))
            .await
            .mentions(&[entry["library_item_id"].text()]);
        queue
            .client
            .refused("create_playlist", new.clone().with(items))
            .await;
    }
    queue.assert_holds(&[]).await;
}

#[tokio::test]
async fn additions_go_last_once_each_and_skipped_ids_are_reported() {
    let queue = Queue::new().await;
    // After a removal, Audiobookshelf itself would put new entries in the middle.
    queue
        .client
        .confirmed(REMOVE, queue.naming(&["oz1", "oz2"]))
        .await;
    let added = queue
        .client
        .call(ADD, queue.naming(&["emma", "oz3", "alice", "emma"]))
        .await;
    queue.assert_holds(&["oz3", "emma", "alice"]).await;
    assert_eq!(
        added["items"].each("libraryItemId"),
        queue.abs.ids.books(&["oz3", "emma", "alice"])
    );
    assert_eq!(
        crate::sorted(added["skipped"].each("libraryItemId")),
        crate::sorted(queue.abs.ids.books(&["emma", "oz3"]))
    );
}

#[tokio::test]
async fn a_refused_reorder_saves_no_rename() {
    let queue = Queue::new().await;
    for order in [
        &["oz2", "oz1"][..],
        &["oz3", "oz2", "emma"],
        &["oz3", "oz2", "oz2"],
    ] {
        let arguments = queue.naming(order).with(json!({"name": "Renamed anyway"}));
        queue.client.refused("update_playlist", arguments).await;
    }
    assert_eq!(queue.stored().await["name"], Scene::NAME);
    queue
        .client
        .confirmed(
            "update_playlist",
            queue
                .naming(&["oz3", "oz1", "oz2"])
                .with(json!({"name": "Renamed"})),
        )
        .await;
    assert_eq!(queue.stored().await["name"], "Renamed");
    queue.assert_holds(&["oz3", "oz1", "oz2"]).await;
}

#[tokio::test]
async fn a_description_is_changed_and_cleared() {
    let queue = Queue::new().await;
    queue
        .client
        .call(
            "update_playlist",
            queue.with(json!({"description": "New."})),
        )
        .await;
    assert_eq!(queue.stored().await["description"], "New.");
    let cleared = queue
        .client
        .call(
            "update_playlist",
            queue.with(json!({"clear_description": true})),
        )
        .await;
    assert_eq!(
        (
            cleared.get("description"),
            queue.stored().await["description"].text().trim()
        ),
        (None, "")
    );
}

#[tokio::test]
async fn removing_the_last_entry_says_that_it_deletes_the_playlist() {
    let queue = Queue::new().await;
    let (removed, dialog) = queue
        .client
        .confirmed(REMOVE, queue.naming(&["oz2", "emma"]))
        .await;
    assert!(
        !dialog.contains("delete") && !removed["playlistDeleted"].flag(),
        "{dialog}"
    );
    assert_eq!(
        removed["skipped"].each("libraryItemId"),
        queue.abs.ids.books(&["emma"])
    );
    queue.assert_holds(&["oz1", "oz3"]).await;

    let (removed, dialog) = queue
        .client
        .confirmed(REMOVE, queue.naming(&["oz1", "oz3"]))
        .await;
    assert!(
        dialog.contains("delete") && removed["playlistDeleted"].flag(),
        "{dialog}"
    );
    assert!(!queue.scene.has_playlist().await);
}

#[tokio::test]
async fn a_yes_to_a_removal_is_no_yes_to_a_deletion() {
    let Queue { abs, scene, .. } = &Queue::new().await;
    let client = abs
        .launch(&scene.account)
        .connect_as(host_tests::harness::Profile::NO_DIALOGS)
        .await;
    let confirmed = client
        .with_token(
            REMOVE,
            json!({"playlist_id": scene.playlist, "items": scene.entries(&["oz1"])}),
        )
        .await;
    let others = json!({"items": [{"libraryItemId": abs.ids.book("oz2")}, {"libraryItemId": abs.ids.book("oz3")}]});
    scene
        .api
        .post(
            &format!("/api/playlists/{}/batch/remove", scene.playlist),
            others,
        )
        .await;
    client.outcome(REMOVE, confirmed).await;
    assert!(scene.has_playlist().await);
}

#[tokio::test]
async fn an_entry_that_its_owner_may_not_see_shows_only_its_id() {
    let abs = Abs::start().await;
    let account = abs
        .new_user_with(json!({"accessAllTags": false, "itemTagsSelected": ["family"]}))
        .await;
    let hidden = abs.ids.book("scarlet");
    let playlist = json!({"libraryId": abs.ids.library("books"), "name": "Mine", "items": [{"libraryItemId": hidden}]});
    let playlist = abs.api(&account).post("/api/playlists", playlist).await;
    let client = abs.client(&account).await;
    for detail in ["compact", "full"] {
        let result = client
            .call(
                "get_playlist",
                json!({"playlist_id": playlist["id"], "detail": detail}),
            )
            .await;
        assert_eq!(result["items"].each("libraryItemId"), [hidden]);
        assert!(!result.to_string().contains("Scarlet"), "{result}");
    }
}
