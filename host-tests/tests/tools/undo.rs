//! Undoing a progress change by its token.

use host_tests::harness::{Abs, Api, Client, Runtime, Scene};
use host_tests::json::Json;
use host_tests::mock::Fault;
use serde_json::{Value, json};

use crate::{assert_has, mock_or_skip};

/// The user's records, without the two fields that an undo renews.
pub(crate) async fn stored(api: &Api) -> Vec<Value> {
    let me = api.get("/api/me").await;
    let records = me["mediaProgress"].list().iter().cloned();
    let mut records =
        Vec::from_iter(records.map(|record| record.with(json!({"id": 0, "lastUpdate": 0}))));
    records.sort_by_key(|record| record["mediaItemId"].text().to_owned());
    records
}

pub(crate) fn token_of(result: &Value) -> Value {
    assert!(result["undoToken"].is_string(), "{result}");
    json!({"undo_token": result["undoToken"]})
}

async fn undo(client: &Client, result: &Value) -> Value {
    client.call("undo_progress", token_of(result)).await
}

fn one_of(random: &mut fastrand::Rng, choices: Value) -> Value {
    random.choice(choices.list()).unwrap().clone()
}

/// Leaves the record as some sequence of apps might, or absent. Returns its id.
async fn scramble(api: &Api, path: &str, length: f64, random: &mut fastrand::Rng) -> Value {
    let record_id = async || api.send("GET", path, Value::Null).await.1["id"].clone();
    if let Some(id) = record_id().await.as_str() {
        let path = format!("/api/me/progress/{id}");
        api.succeed("DELETE", &path, Value::Null).await;
    }
    for _ in 0..random.usize(0..4) {
        let choices = json!({
            "duration": [0, length],
            "currentTime": [0, length / 2.0, length * random.f64(), length - 1.0, length + 5.0],
            "progress": [0, 0.5, 1, random.f64()],
            "isFinished": [true, false],
            "finishedAt": [1_600_000_000_123_i64],
            "createdAt": [1_500_000_000_456_i64],
            "hideFromContinueListening": [true, false],
            "ebookProgress": [0, 0.3],
            "ebookLocation": ["epubcfi(/6/4!/4/2)"],
            "markAsFinishedTimeRemaining": [-100, 100_000],
        });
        let mut body = json!({});
        for (name, values) in choices.as_object().unwrap() {
            if random.bool() {
                body[name] = one_of(random, values.clone());
            }
        }
        api.patch(path, body).await;
    }
    record_id().await
}

#[tokio::test]
async fn any_change_followed_by_its_undo_restores_what_was_stored() {
    let abs = Abs::start().await;
    let account = abs.new_user().await;
    let (api, client) = (abs.api(&account), abs.client(&account).await);
    let (emma, (podcast, episode)) = (abs.ids.book("emma"), abs.ids.episode("science", 2));
    let media = [
        (emma.to_owned(), json!({"library_item_id": emma})),
        (
            format!("{podcast}/{episode}"),
            json!({"library_item_id": podcast, "episode_id": episode}),
        ),
    ];
    let (mut random, mut num_undone) = (fastrand::Rng::with_seed(17), 0);
    for case in 0..150 {
        let (path, ids) = media[case % 2].clone();
        let path = format!("/api/me/progress/{path}");
        let record = scramble(&api, &path, 18_000.0, &mut random).await;
        let before = stored(&api).await;
        let changes = json!([
            {"progress": random.f64(), "is_finished": random.bool()},
            {"progress": 0.5, "is_finished": false},
            {"progress": 1},
            {"is_finished": random.bool()},
            {"finished_at": "2024-03-05"},
            {"hide_from_continue_listening": random.bool()},
            {"ebook_progress": 0.9, "ebook_location": "12"},
        ]);
        let result = match random.u8(0..5) {
            0 if record.is_string() => {
                let record = json!({"media_progress_id": record});
                client.confirmed("delete_media_progress", record).await.0
            }
            1 => client.call("mark_finished", json!({"items": [ids]})).await,
            _ => {
                let change = ids.with(one_of(&mut random, changes));
                client.call("set_media_progress", change).await
            }
        };
        if stored(&api).await == before {
            assert_has(&result, json!({"undoToken": null}));
            continue;
        }
        let undone = undo(&client, &result).await;
        assert_eq!(stored(&api).await, before, "case {case}: {result}");
        assert_has(&undone, json!({"numRestored": 1, "numFailed": 0}));
        num_undone += 1;
    }
    assert!(num_undone > 100, "{num_undone}");
}

#[tokio::test]
async fn what_has_changed_since_is_left_alone_and_reported() {
    let abs = Abs::start().await;
    let scene = Scene::set(&abs).await;
    let client = abs.client(&scene.account).await;
    let items = json!({"items": ["Emma", "Walden", abs.ids.book("oz1")]});
    let marked = client.call("mark_finished", items).await;
    let path = |key| format!("/api/me/progress/{}", abs.ids.book(key));
    let heard = json!({"currentTime": 77});
    scene.api.patch(&path("walden"), heard).await;
    // A second undo finds nothing left to do, and says the same.
    for _ in 0..2 {
        let expected = json!({
            "numRestored": 2, "numChangedSince": 1,
            "changedSince": [{"libraryItemId": abs.ids.book("walden")}],
        });
        assert_has(&undo(&client, &marked).await, expected);
        assert_eq!(scene.api.get(&path("walden")).await["currentTime"], 77);
        assert_eq!(scene.api.get(&path("emma")).await["isFinished"], false);
        assert!(!scene.api.exists(&path("oz1")).await);
    }
    assert!(client.take_dialogs().is_empty());
}

#[tokio::test]
async fn several_changes_are_undone_from_the_last_to_the_first() {
    let abs = Abs::start().await;
    let scene = Scene::set(&abs).await;
    let (client, before) = (abs.client(&scene.account).await, stored(&scene.api).await);
    let change = json!({"library_item_id": "Emma", "current_time": 60});
    let moved = client.call("set_media_progress", change).await;
    let record = json!({"media_progress_id": scene.progress});
    let (deleted, _) = client.confirmed("delete_media_progress", record).await;
    assert_eq!(undo(&client, &moved).await["numChangedSince"], 1);
    undo(&client, &deleted).await;
    undo(&client, &moved).await;
    assert_eq!(stored(&scene.api).await, before);
}

#[tokio::test]
async fn a_token_works_for_its_user_only_and_after_a_restart() {
    let abs = Abs::start().await;
    let (owner, other) = (abs.new_user().await, abs.new_user().await);
    let first = abs.launch(&owner);
    let [restarted, stranger] = [&owner, &other].map(|user| abs.launch(user).sharing_state(&first));
    let items = json!({"items": ["Emma"]});
    let marked = first.connect().await.call("mark_finished", items).await;
    let stranger = stranger.connect().await;
    for token in [token_of(&marked), json!({"undo_token": "../lock"})] {
        let refusal = stranger.refused("undo_progress", token).await;
        assert_eq!(refusal.mentions(&["seven days"]).code, "not_found");
    }
    drop(stranger);
    let shouted = json!({"undo_token": format!(" {} ", marked["undoToken"].text().to_uppercase())});
    let restarted = restarted.connect().await;
    restarted.call("undo_progress", shouted).await;
    assert!(stored(&abs.api(&owner)).await.is_empty());
}

#[tokio::test]
async fn without_state_a_change_works_and_has_no_token() {
    let abs = Abs::start().await;
    // The program falls back on a default state directory, and wasmtime has none.
    let launch = abs.launch_on(Runtime::WasmtimeRun, &abs.new_user().await);
    let client = launch.without_state().connect().await;
    let change = json!({"library_item_id": "Emma", "current_time": 60});
    assert_has(
        &client.call("set_media_progress", change).await,
        json!({"currentTimeSeconds": 60, "undoToken": null, "note": null}),
    );
}

#[tokio::test]
async fn a_change_whose_answer_was_lost_can_be_undone() {
    let abs = mock_or_skip!();
    let scene = Scene::set(&abs).await;
    let (client, before) = (abs.client(&scene.account).await, stored(&scene.api).await);
    let lost = Fault::status(504).on("/progress").writes();
    abs.mock().inject(lost.once_applied().times(1));
    let change = json!({"library_item_id": "Emma", "current_time": 60});
    let failure = client.refused("set_media_progress", change).await;
    assert_eq!(failure.code, "outcome_unknown");
    assert_ne!(stored(&scene.api).await, before);
    undo(&client, &json!({"undoToken": failure.undo_token})).await;
    assert_eq!(stored(&scene.api).await, before);
}
