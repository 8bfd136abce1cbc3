//! Collections.

use host_tests::harness::{Abs, Client};
use host_tests::ids::UNKNOWN;
use host_tests::json::Json;
use serde_json::{Value, json};

use crate::assert_has;

/// A new collection, and a client of a new user.
struct Shelf {
    abs: Abs,
    client: Client,
    id: String,
}

impl Shelf {
    async fn of(books: &[&str]) -> Self {
        Self::with_permissions(books, json!({})).await
    }

    async fn with_permissions(books: &[&str], permissions: Value) -> Self {
        let abs = Abs::start().await;
        let client = abs.client(&abs.new_user_with(permissions).await).await;
        Self {
            id: abs.new_collection("Shelf", books).await,
            client,
            abs,
        }
    }

    fn with(&self, arguments: Value) -> Value {
        json!({"collection_id": self.id}).with(arguments)
    }

    fn naming(&self, books: &[&str]) -> Value {
        self.with(json!({"library_item_ids": self.abs.ids.books(books)}))
    }

    async fn stored(&self) -> Value {
        self.abs
            .api(self.abs.account("root"))
            .get(&format!("/api/collections/{}", self.id))
            .await
    }

    async fn assert_holds(&self, books: &[&str]) {
        assert_eq!(
            self.stored().await["books"].each("id"),
            self.abs.ids.books(books)
        );
    }
}

#[tokio::test]
async fn a_list_embeds_25_books_and_one_collection_has_all() {
    let abs = Abs::start().await;
    let client = abs.client_of("user").await;
    let id = &abs.ids.collections["big"];
    let whole = client
        .call("get_collection", json!({"collection_id": id}))
        .await;
    let stored = abs
        .api(abs.account("user"))
        .get(&format!("/api/collections/{id}"))
        .await;
    assert_eq!(whole["books"].each("id"), stored["books"].each("id"));
    for arguments in [json!({}), json!({"library_id": abs.ids.library("books")})] {
        let listed = client.call("list_collections", arguments).await;
        let big = listed["collections"].entry("id", id);
        assert_has(big, json!({"name": "Almost everything", "numBooks": 33}));
        assert_eq!(big["books"].each("id"), whole["books"].each("id")[..25]);
        assert!(
            big.to_string().contains("get_collection"),
            "the cut is not named: {big}"
        );
    }
    let none = client
        .call(
            "list_collections",
            json!({"library_id": abs.ids.library("podcasts")}),
        )
        .await;
    assert_eq!(none["numCollections"], 0);
}

#[tokio::test]
async fn hidden_books_and_libraries_stay_hidden() {
    let abs = Abs::start().await;
    let collection = |key: &str| json!({"collection_id": abs.ids.collections[key]});
    let restricted = abs.client_of("restricted").await;
    assert_eq!(
        restricted
            .call("get_collection", collection("detective"))
            .await["books"]
            .each("id"),
        abs.ids.books(&["adventures"])
    );
    assert_eq!(
        restricted
            .refused("get_collection", collection("no_family_tag"))
            .await
            .code,
        "not_found"
    );
    // Audiobookshelf's own answer has this collection's untagged books.
    let big = restricted.call("get_collection", collection("big")).await;
    assert!(
        big["books"]
            .list()
            .iter()
            .all(|book| book["tags"].texts().contains(&"family")),
        "{big}"
    );

    let podcasts_only =
        json!({"accessAllLibraries": false, "librariesAccessible": [abs.ids.library("podcasts")]});
    let outsider = abs.client(&abs.new_user_with(podcasts_only).await).await;
    assert_eq!(
        outsider.call("list_collections", json!({})).await["numCollections"],
        0
    );
    outsider
        .refused("get_collection", collection("detective"))
        .await;
}

#[tokio::test]
async fn a_collection_is_created_in_order_and_deleted() {
    let mut shelf = Shelf::of(&["emma"]).await;
    let (ids, books) = (&shelf.abs.ids, ["oz3", "oz1", "oz2"]);
    let new = json!({"library_id": ids.library("books"), "name": "Oz & <b>friends</b>", "description": "For the car."});
    for unusable in [
        vec![],
        vec![ids.book("oz1"), UNKNOWN],
        vec![&ids.podcasts["science"].id],
    ] {
        let failure = shelf
            .client
            .refused(
                "create_collection",
                new.clone().with(json!({"library_item_ids": unusable})),
            )
            .await;
        assert_eq!(
            failure.mentions(unusable.last().copied().as_slice()).code,
            "invalid_argument"
        );
    }
    let created = shelf
        .client
        .call(
            "create_collection",
            new.with(json!({"library_item_ids": ids.books(&books)})),
        )
        .await;
    shelf.id = created["id"].text().into();
    shelf.assert_holds(&books).await;
    // Newer versions drop the tags, and the result must have what was stored.
    assert_has(
        &shelf.stored().await,
        json!({"name": created["name"], "description": "For the car."}),
    );

    shelf
        .client
        .confirmed("delete_collection", shelf.with(json!({})))
        .await;
    assert!(
        !shelf
            .abs
            .api(shelf.abs.account("root"))
            .exists(&format!("/api/collections/{}", shelf.id))
            .await
    );
}

#[tokio::test]
async fn a_name_or_description_changes_without_a_question() {
    let shelf = Shelf::of(&["oz2", "oz1"]).await;
    for (change, name, description) in [
        (
            json!({"name": "Renamed", "description": "", "library_item_ids": []}),
            "Renamed",
            "As first written.",
        ),
        (json!({"description": "New."}), "Renamed", "New."),
        (json!({"clear_description": true}), "Renamed", ""),
    ] {
        shelf
            .client
            .call("update_collection", shelf.with(change))
            .await;
        let stored = shelf.stored().await;
        assert_eq!(
            (stored["name"].text(), stored["description"].text()),
            (name, description)
        );
    }
    shelf
        .client
        .refused("update_collection", shelf.with(json!({"name": "<live>"})))
        .await;
    shelf
        .client
        .refused("update_collection", shelf.with(json!({})))
        .await;
    shelf.assert_holds(&["oz2", "oz1"]).await;
}

#[tokio::test]
async fn a_reorder_must_name_exactly_the_members() {
    let shelf = Shelf::of(&["oz1", "oz2", "oz3"]).await;
    for (order, culprit) in [
        (&["oz2", "oz1"][..], "oz3"),
        (&["oz3", "oz2", "oz1", "emma"], "emma"),
        (&["oz3", "oz2", "oz2"], "oz1"),
    ] {
        let arguments = shelf.naming(order).with(json!({"name": "Renamed anyway"}));
        shelf
            .client
            .refused("update_collection", arguments)
            .await
            .mentions(&[shelf.abs.ids.book(culprit)]);
    }
    assert_eq!(shelf.stored().await["name"], "Shelf");
    shelf
        .client
        .confirmed("update_collection", shelf.naming(&["oz3", "oz1", "oz2"]))
        .await;
    shelf.assert_holds(&["oz3", "oz1", "oz2"]).await;
}

#[tokio::test]
async fn a_write_neither_shows_nor_moves_hidden_books() {
    let shelf = Shelf::with_permissions(
        &["oz1", "explicit", "oz2"],
        json!({"accessExplicitContent": false}),
    )
    .await;
    let (reordered, _) = shelf
        .client
        .confirmed("update_collection", shelf.naming(&["oz2", "oz1"]))
        .await;
    let added = shelf
        .client
        .call("add_books_to_collection", shelf.naming(&["oz3"]))
        .await;
    assert!(
        !json!([reordered, added])
            .to_string()
            .contains("Midnight Ledger")
    );
    shelf.assert_holds(&["oz2", "explicit", "oz1", "oz3"]).await;
}

#[tokio::test]
async fn added_books_keep_their_order_and_skipped_ids_are_reported() {
    let shelf = Shelf::of(&["oz1"]).await;
    let (ids, new) = (
        &shelf.abs.ids,
        ["emma", "worlds", "alice", "time_machine", "ginga"],
    );
    let skipped = [ids.book("oz1"), UNKNOWN, &ids.podcasts["science"].id];
    let named =
        shelf.with(json!({"library_item_ids": ([&ids.books(&new), &skipped[..]].concat())}));
    let added = shelf.client.call("add_books_to_collection", named).await;
    assert_eq!(
        (added["skipped"].each("libraryItemId"), &added["numAdded"]),
        (skipped.into(), &json!(5))
    );
    shelf.assert_holds(&[&["oz1"], &new[..]].concat()).await;
    shelf
        .client
        .refused(
            "add_books_to_collection",
            shelf.with(json!({"library_item_ids": [UNKNOWN]})),
        )
        .await
        .mentions(&[UNKNOWN]);
}

#[tokio::test]
async fn removing_reports_strangers_and_leaves_an_empty_collection() {
    let shelf = Shelf::of(&["oz1", "oz2"]).await;
    let tool = "remove_books_from_collection";
    for nothing in [&[][..], &["emma"]] {
        assert_eq!(
            shelf.client.refused(tool, shelf.naming(nothing)).await.code,
            "invalid_argument"
        );
    }
    let (removed, _) = shelf
        .client
        .confirmed(tool, shelf.naming(&["oz1", "emma"]))
        .await;
    assert_eq!(
        removed["skipped"].each("libraryItemId"),
        shelf.abs.ids.books(&["emma"])
    );
    shelf.assert_holds(&["oz2"]).await;
    shelf.client.confirmed(tool, shelf.naming(&["oz2"])).await;
    shelf.assert_holds(&[]).await;
    assert_eq!(
        shelf
            .client
            .call("get_collection", shelf.with(json!({})))
            .await["numBooks"],
        0
    );
}

#[tokio::test]
async fn a_missing_permission_is_named() {
    let shelf = Shelf::with_permissions(&["oz1"], json!({"update": false})).await;
    let failure = shelf
        .client
        .refused("add_books_to_collection", shelf.naming(&["oz2"]))
        .await;
    assert_eq!(
        failure.mentions(&["update", "permission"]).code,
        "forbidden"
    );
    shelf.assert_holds(&["oz1"]).await;
}
