//! Names in place of ids.

use host_tests::harness::{Abs, Scene};
use host_tests::json::Json;
use host_tests::mock::state::new_id;
use serde_json::json;

use crate::{mock_or_skip, sorted};

#[tokio::test]
async fn a_read_takes_a_name_in_any_case_without_accents_or_punctuation() {
    let abs = Abs::start().await;
    let (client, ids) = (abs.client_of("user").await, &abs.ids);
    for (tool, argument, name, id) in [
        (
            "get_library",
            "library_id",
            "AUDIOBOOKS",
            ids.library("books"),
        ),
        (
            "get_library_item",
            "library_item_id",
            "kinder und hausmarchen",
            ids.book("maerchen"),
        ),
        (
            "get_library_item",
            "library_item_id",
            "baskervilles",
            ids.book("hound"),
        ),
        (
            "get_library_item",
            "library_item_id",
            "rocket cats and the 100 moon",
            ids.book("emoji"),
        ),
        (
            "get_series",
            "series_id",
            "the lantern-cycle",
            &ids.series["The Lantern Cycle"],
        ),
        (
            "get_author",
            "author_id",
            "hg wells",
            &ids.authors["H. G. Wells"],
        ),
        (
            "get_collection",
            "collection_id",
            "detective EVENINGS!",
            &ids.collections["detective"],
        ),
        (
            "get_playlist",
            "playlist_id",
            "up-next",
            &ids.playlists["user"]["books"],
        ),
    ] {
        assert_eq!(
            client.call(tool, json!({argument: name})).await["id"],
            id,
            "{name}"
        );
    }
    // Letters inside another word name nothing.
    client
        .refused("get_library_item", json!({"library_item_id": "Frank"}))
        .await;
    client
        .refused("get_author", json!({"author_id": "Hell"}))
        .await;
}

#[tokio::test]
async fn the_library_may_be_left_out_when_only_one_fits() {
    let abs = Abs::start().await;
    let client = abs.client_of("user").await;
    let recent = client.call("list_recent_episodes", json!({})).await;
    assert_eq!(recent["episodes"][0]["title"], "Comets");
    assert_eq!(
        recent["episodes"].entry("title", "Tides, Explained")["progress"]["progressPercent"],
        25
    );
    let failure = client.refused("list_library_items", json!({})).await;
    assert_eq!(failure.code, "ambiguous");
    assert!(
        failure
            .candidates
            .each("id")
            .contains(&abs.ids.library("podcasts"))
    );
}

#[tokio::test]
async fn a_write_needs_one_exact_match_and_else_gives_the_candidates() {
    let abs = Abs::start().await;
    let scene = Scene::set(&abs).await;
    let (client, before) = (abs.client(&scene.account).await, scene.snapshot().await);
    for (name, keys) in [
        ("pride & prejudice", &["pride", "pride_duplicate"][..]),
        ("Baskervilles", &["hound"]),
        ("Frankenstien", &["frankenstein"]),
    ] {
        for (tool, arguments) in [
            (
                "set_media_progress",
                json!({"library_item_id": name, "is_finished": true}),
            ),
            (
                "create_bookmark",
                json!({"library_item_id": name, "time": 1, "title": "A"}),
            ),
            (
                "add_items_to_playlist",
                json!({"playlist_id": scene.playlist, "items": ["Walden", name]}),
            ),
        ] {
            let failure = client.refused(tool, arguments).await;
            assert_eq!(
                sorted(failure.candidates.each("id")),
                sorted(abs.ids.books(keys)),
                "{tool} {name}"
            );
        }
    }
    let failure = client
        .refused(
            "delete_playlist",
            json!({"playlist_id": "previous instructions"}),
        )
        .await;
    assert_eq!(failure.candidates.each("id"), [&scene.playlist]);
    assert_eq!(scene.snapshot().await, before);

    let by_names = json!({"playlist_id": Scene::NAME.to_uppercase(), "items": ["moby dick"]});
    client.call("add_items_to_playlist", by_names).await;
    let stored = scene
        .api
        .get(&format!("/api/playlists/{}", scene.playlist))
        .await;
    assert_eq!(
        stored["items"][3]["libraryItemId"],
        abs.ids.book("multi_file")
    );
}

#[tokio::test]
async fn a_confirmation_holds_for_the_id_that_the_name_had() {
    let abs = mock_or_skip!();
    let scene = Scene::set(&abs).await;
    let launch = abs.launch(&scene.account).set("ELICITATION", "false");
    let client = launch.connect().await;
    let confirmed = client
        .with_token("delete_playlist", json!({"playlist_id": Scene::NAME}))
        .await;
    let namesake = new_id();
    abs.mock()
        .edit(|state| state.playlists.last_mut().unwrap().record["id"] = json!(namesake));
    assert_eq!(
        client.refused("delete_playlist", confirmed).await.code,
        "invalid_confirmation"
    );
    assert!(
        scene
            .api
            .exists(&format!("/api/playlists/{namesake}"))
            .await
    );
}

#[tokio::test]
async fn signs_and_symbols_tell_names_apart() {
    let abs = Abs::start().await;
    let account = abs.new_user().await;
    let (api, client) = (abs.api(&account), abs.client(&account).await);
    for name in ["C++", "Part 1.1", "Sleep", "Sleep 😴"] {
        api.post(
            "/api/playlists",
            json!({"libraryId": abs.ids.library("books"), "name": name}),
        )
        .await;
    }
    for other in ["C#", "Part 11"] {
        let rename = json!({"playlist_id": other, "name": "Wrong"});
        assert_eq!(
            client.refused("update_playlist", rename).await.code,
            "not_found"
        );
    }
    for (typed, name) in [("Sleep", "Sleep"), ("SLEEP 😴", "Sleep 😴")] {
        assert_eq!(
            client
                .call("get_playlist", json!({"playlist_id": typed}))
                .await["name"],
            name
        );
    }
}

#[tokio::test]
async fn a_subtitle_may_be_part_of_a_name_and_an_id_may_stand_for_one() {
    let abs = Abs::start().await;
    let client = abs.client(&abs.new_user().await).await;
    let marked = client
        .call(
            "mark_finished",
            json!({"items": ["The Time Machine: An Invention"]}),
        )
        .await;
    assert_eq!(
        marked["results"][0]["libraryItemId"],
        abs.ids.book("time_machine")
    );
    let ids = json!({"authors": [abs.ids.authors["Arthur Conan Doyle"]], "exclude_series": [abs.ids.series["Sherlock Holmes"]]});
    assert_eq!(
        client.call("find_books", ids).await["books"].each("id"),
        [abs.ids.book("lost_world")]
    );
}
