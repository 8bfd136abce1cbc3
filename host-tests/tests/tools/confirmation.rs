//! The eight guarded tools: the dialog, and the token for a client without one.

use host_tests::harness::{Abs, Answer, Outcome, Profile, Scene};
use host_tests::ids::UNKNOWN;
use host_tests::json::Json;
use serde_json::json;

fn both_eras() -> [Profile; 2] {
    [Profile::default(), Profile::HANDSHAKE]
}

#[tokio::test]
async fn each_guarded_tool_acts_only_after_a_yes() {
    let abs = Abs::start().await;
    for profile in both_eras() {
        let scene = Scene::set(&abs).await;
        let client = abs.launch(&scene.account).connect_as(profile).await;
        for (tool, arguments) in scene.guarded_writes() {
            let before = scene.snapshot().await;
            client.will_answer(Answer::Decline);
            assert_eq!(
                client.refused(tool, arguments.clone()).await.code,
                "declined"
            );
            assert_eq!(scene.snapshot().await, before, "{tool} acted on a no");

            let (_, dialog) = client.confirmed(tool, arguments.clone()).await;
            assert_ne!(
                scene.snapshot().await,
                before,
                "{tool} did nothing on a yes"
            );
            let (_, id) = arguments.as_object().unwrap().iter().next().unwrap();
            assert!(
                dialog.contains(id.text()),
                "{tool} does not say what it acts on: {dialog}"
            );
            assert!(
                [Scene::NAME, "Emma", "Oz"]
                    .iter()
                    .all(|text| !dialog.contains(text)),
                "{tool} quotes: {dialog}"
            );
        }
    }
}

#[tokio::test]
async fn a_bare_accept_is_a_yes_and_nothing_else_is() {
    let abs = Abs::start().await;
    for profile in both_eras() {
        let scene = Scene::set(&abs).await;
        let client = abs.launch(&scene.account).connect_as(profile).await;
        for answer in [
            Answer::Decline,
            Answer::Cancel,
            Answer::ExplicitNo,
            Answer::Error,
        ] {
            client.will_answer(answer);
            let result = client
                .call_unchecked("delete_playlist", scene.deletion())
                .await;
            assert!(
                result.is_err() || result.is_ok_and(|result| result["isError"].flag()),
                "{answer:?}"
            );
            assert_eq!(client.take_dialogs().len(), 1);
            assert!(
                scene.has_playlist().await,
                "{answer:?} counted as a yes for {profile:?}"
            );
        }
        client.will_answer(Answer::BareAccept);
        client.call("delete_playlist", scene.deletion()).await;
        assert!(!scene.has_playlist().await);
    }
}

#[tokio::test]
async fn without_dialogs_each_guarded_tool_takes_two_calls() {
    let abs = Abs::start().await;
    for (profile, elicitation) in [
        (Profile::NO_DIALOGS, "true"),
        (
            Profile {
                dialogs: false,
                ..Profile::HANDSHAKE
            },
            "true",
        ),
        (Profile::default(), "false"),
    ] {
        let scene = Scene::set(&abs).await;
        let client = abs
            .launch(&scene.account)
            .set("ELICITATION", elicitation)
            .connect_as(profile)
            .await;
        for (tool, arguments) in scene.guarded_writes() {
            let before = scene.snapshot().await;
            let Outcome::Prompt(prompt) = client.outcome(tool, arguments.clone()).await else {
                panic!("{tool} gave no token");
            };
            let text = prompt.to_string();
            assert!(
                text.contains("approv") && !text.contains(Scene::NAME),
                "{text}"
            );
            assert_eq!(
                scene.snapshot().await,
                before,
                "{tool} acted on the first call"
            );
            client
                .call(
                    tool,
                    arguments.with(json!({"confirm_token": prompt["confirm_token"]})),
                )
                .await;
            assert_ne!(
                scene.snapshot().await,
                before,
                "{tool} did nothing on the second call"
            );
        }
    }
}

#[tokio::test]
async fn a_token_works_once() {
    let abs = Abs::start().await;
    let scene = Scene::set(&abs).await;
    let client = abs
        .launch(&scene.account)
        .connect_as(Profile::NO_DIALOGS)
        .await;
    let emma = abs.ids.book("emma");
    let confirmed = client
        .with_token(
            "delete_bookmark",
            json!({"library_item_id": emma, "time": 120.5}),
        )
        .await;
    client.call("delete_bookmark", confirmed.clone()).await;
    scene
        .api
        .post(
            &format!("/api/me/item/{emma}/bookmark"),
            json!({"time": 120.5, "title": Scene::NAME}),
        )
        .await;
    assert_eq!(
        client.refused("delete_bookmark", confirmed).await.code,
        "invalid_confirmation"
    );
    assert_eq!(
        scene.api.get("/api/me").await["bookmarks"].each("title"),
        [Scene::NAME]
    );
}

#[tokio::test]
async fn a_token_is_bound_to_the_tool_and_the_exact_arguments() {
    let abs = Abs::start().await;
    let scene = Scene::set(&abs).await;
    let (client, before) = (
        abs.launch(&scene.account)
            .connect_as(Profile::NO_DIALOGS)
            .await,
        scene.snapshot().await,
    );
    let entries = |books: &[&str]| {
        scene
            .deletion()
            .with(json!({"items": scene.entries(books)}))
    };
    let (remove, reorder, order) = (
        "remove_items_from_playlist",
        "update_playlist",
        ["oz3", "oz1", "oz2"],
    );
    for (asked_of, asked, used_on, change) in [
        (remove, entries(&["oz1"]), remove, entries(&["oz2"])),
        (remove, entries(&["oz1"]), remove, entries(&["oz1", "oz2"])),
        (
            reorder,
            entries(&order),
            reorder,
            entries(&["oz2", "oz1", "oz3"]),
        ),
        (
            reorder,
            entries(&order),
            reorder,
            json!({"name": "Slipped in"}),
        ),
        (reorder, entries(&order), remove, json!({})),
        (
            remove,
            entries(&["oz1"]),
            remove,
            json!({"confirm_token": "made-up"}),
        ),
        (
            remove,
            entries(&["oz1"]),
            remove,
            json!({"confirm_token": "../../state"}),
        ),
    ] {
        let arguments = client.with_token(asked_of, asked).await.with(change);
        assert_eq!(
            client.refused(used_on, arguments).await.code,
            "invalid_confirmation"
        );
    }
    assert_eq!(scene.snapshot().await, before);
}

#[tokio::test]
async fn a_token_is_bound_to_the_caller() {
    let abs = Abs::start().await;
    let scene = Scene::set(&abs).await;
    let launch = abs.launch(&scene.account);
    let owner = launch.connect_as(Profile::NO_DIALOGS).await;
    let confirmed = owner
        .with_token(
            "delete_collection",
            json!({"collection_id": scene.collection}),
        )
        .await;
    let other = abs
        .launch(&abs.new_user().await)
        .sharing_state(&launch)
        .connect_as(Profile::NO_DIALOGS)
        .await;
    assert_eq!(
        other.refused("delete_collection", confirmed).await.code,
        "invalid_confirmation"
    );
    assert!(
        scene
            .api
            .exists(&format!("/api/collections/{}", scene.collection))
            .await
    );
}

#[tokio::test]
async fn a_client_with_dialogs_cannot_skip_them_with_a_token() {
    let abs = Abs::start().await;
    let scene = Scene::set(&abs).await;
    let server = abs.launch(&scene.account).start().await;
    let without_dialogs = server.connect_as(Profile::NO_DIALOGS).await;
    for profile in both_eras() {
        let arguments = without_dialogs
            .with_token("delete_playlist", scene.deletion())
            .await;
        let client = server.connect_as(profile).await;
        client.will_answer(Answer::Decline);
        client.refused("delete_playlist", arguments).await;
        assert!(scene.has_playlist().await);
    }
}

/// The harness fails any of these calls that shows a dialog.
#[tokio::test]
async fn nobody_is_asked_about_what_cannot_be_done() {
    let abs = Abs::start().await;
    let scene = Scene::set(&abs).await;
    let client = abs.client(&scene.account).await;
    for (tool, mut arguments) in scene.guarded_writes() {
        *arguments
            .as_object_mut()
            .unwrap()
            .values_mut()
            .next()
            .unwrap() = json!(UNKNOWN);
        assert_eq!(
            client.refused(tool, arguments).await.code,
            "not_found",
            "{tool}"
        );
    }

    let collection = json!({"collection_id": scene.collection});
    let user = abs.client_of("user").await;
    assert_eq!(
        user.refused("delete_collection", collection.clone())
            .await
            .mentions(&["permission"])
            .code,
        "forbidden"
    );
    user.refused("delete_playlist", scene.deletion()).await;
    user.refused(
        "delete_media_progress",
        json!({"media_progress_id": scene.progress}),
    )
    .await;
    let books = json!({"library_item_ids": abs.ids.books(&["oz3", "oz2", "oz1"])});
    let restricted = abs.client_of("restricted").await;
    for tool in ["update_collection", "remove_books_from_collection"] {
        assert_eq!(
            restricted
                .refused(tool, collection.clone().with(books.clone()))
                .await
                .code,
            "forbidden"
        );
    }
}
