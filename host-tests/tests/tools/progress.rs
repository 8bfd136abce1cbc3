//! Setting progress. `emma` is 18,000 seconds long.

mod safety;

use host_tests::harness::{Abs, Api, Client};
use host_tests::ids::UNKNOWN;
use host_tests::json::Json;
use serde_json::{Value, json};

use crate::assert_has;

pub(crate) const SET: &str = "set_media_progress";

/// A new user, who has started nothing.
pub(crate) struct Listener {
    pub abs: Abs,
    pub client: Client,
    pub api: Api,
}

impl Listener {
    pub(crate) async fn new() -> Self {
        let abs = Abs::start().await;
        let account = abs.new_user().await;
        Self {
            client: abs.client(&account).await,
            api: abs.api(&account),
            abs,
        }
    }

    pub(crate) fn emma(&self, arguments: Value) -> Value {
        json!({"library_item_id": self.abs.ids.book("emma")}).with(arguments)
    }

    pub(crate) fn path(&self) -> String {
        format!("/api/me/progress/{}", self.abs.ids.book("emma"))
    }

    /// Makes a change, and checks that both Audiobookshelf and the result have this state.
    async fn set(&self, change: Value, position: u32, finished: bool) -> Value {
        let result = self.client.call(SET, self.emma(change.clone())).await;
        let stored = self.api.get(&self.path()).await;
        let fraction = if finished {
            1.0
        } else {
            f64::from(position) / 18000.0
        };
        assert_eq!(
            json!([stored["currentTime"], stored["isFinished"]]),
            json!([position, finished]),
            "{change}"
        );
        assert!(
            (stored["progress"].number() - fraction).abs() < 1e-9,
            "{change}: {stored}"
        );
        assert_has(
            &result,
            json!({"id": stored["id"], "currentTimeSeconds": position, "isFinished": finished, "durationSeconds": 18000}),
        );
        assert!(
            (result["progressPercent"].number() - fraction * 100.0).abs() <= 0.1,
            "{change}: {result}"
        );
        result
    }
}

#[tokio::test]
async fn a_position_sets_the_percentage_and_the_reverse() {
    let listener = Listener::new().await;
    assert_eq!(
        listener
            .set(json!({"current_time": 9000}), 9000, false)
            .await
            .get("previous"),
        None
    );
    let moved = listener.set(json!({"progress": 0.25}), 4500, false).await;
    assert_has(
        &moved["previous"],
        json!({"currentTimeSeconds": 9000, "progressPercent": 50}),
    );
    listener
        .set(
            json!({"current_time": 1800, "is_finished": false}),
            1800,
            false,
        )
        .await;
    listener.set(json!({"current_time": 0}), 0, false).await;
}

#[tokio::test]
async fn every_change_gives_the_same_state_from_every_start() {
    let listener = Listener::new().await;
    let starts = [
        Value::Null,
        json!({"duration": 18000, "currentTime": 4500, "progress": 0.25}),
        // As another client may leave it: the percentage is stale, or the length unknown.
        json!({"duration": 18000, "currentTime": 4500, "progress": 0.9}),
        json!({"currentTime": 9000}),
        json!({"isFinished": true}),
        json!({"duration": 18000, "currentTime": 4500, "isFinished": true}),
        json!({"duration": 18000, "currentTime": 18000, "isFinished": true}),
    ];
    for start in starts {
        for (change, position, finished) in [
            (json!({"current_time": 4500}), 4500, false),
            (
                json!({"current_time": 4500, "is_finished": true}),
                4500,
                true,
            ),
            (
                json!({"current_time": 4500, "is_finished": false}),
                4500,
                false,
            ),
            (json!({"current_time": 100, "is_finished": true}), 100, true),
            (json!({"current_time": 17995}), 17995, true),
            (
                json!({"current_time": 17995, "is_finished": false}),
                17995,
                false,
            ),
            (json!({"progress": 1}), 18000, true),
            (
                json!({"progress": 0.5, "hide_from_continue_listening": true}),
                9000,
                false,
            ),
        ] {
            if !start.is_null() {
                listener.api.patch(&listener.path(), start.clone()).await;
            }
            println!("from {start}");
            let mut change = change;
            if start["isFinished"] == true && !finished && change["is_finished"].is_null() {
                listener
                    .client
                    .refused(SET, listener.emma(change.clone()))
                    .await;
                change["is_finished"] = json!(false);
            }
            let result = listener.set(change, position, finished).await;
            listener
                .api
                .succeed(
                    "DELETE",
                    &format!("/api/me/progress/{}", result["id"].text()),
                    Value::Null,
                )
                .await;
        }
    }
}

#[tokio::test]
async fn finishing_keeps_the_position_and_reopening_starts_over() {
    let listener = Listener::new().await;
    listener
        .set(json!({"current_time": 3600}), 3600, false)
        .await;
    assert!(listener.set(json!({"is_finished": true}), 3600, true).await["finishedAt"].is_string());
    let reopened = listener.set(json!({"is_finished": false}), 0, false).await;
    assert_has(
        &reopened["previous"],
        json!({"currentTimeSeconds": 3600, "isFinished": true}),
    );
}

#[tokio::test]
async fn hiding_changes_nothing_else() {
    let listener = Listener::new().await;
    for position in [3600, 17995] {
        listener
            .set(
                json!({"current_time": position, "is_finished": false}),
                position,
                false,
            )
            .await;
        for hidden in [true, false] {
            listener
                .set(
                    json!({"hide_from_continue_listening": hidden}),
                    position,
                    false,
                )
                .await;
            assert_eq!(
                listener.api.get(&listener.path()).await["hideFromContinueListening"],
                hidden
            );
            let listed = listener
                .client
                .call("list_items_in_progress", json!({}))
                .await;
            assert_eq!(listed["libraryItems"].list().is_empty(), hidden);
        }
    }
}

#[tokio::test]
async fn an_impossible_change_is_refused() {
    let listener = Listener::new().await;
    let (podcast, episode) = listener.abs.ids.episode("science", 1);
    for (change, hint) in [
        (json!({"current_time": 18060}), "18000"),
        (json!({"current_time": -1}), "current_time"),
        (json!({"progress": 50}), "progress"),
        (
            json!({"current_time": 100, "progress": 0.9}),
            "current_time",
        ),
        (json!({}), "current_time"),
        (
            json!({"library_item_id": podcast, "current_time": 1}),
            "episode_id",
        ),
        (
            json!({"library_item_id": podcast, "episode_id": UNKNOWN, "current_time": 1}),
            UNKNOWN,
        ),
        (
            json!({"library_item_id": UNKNOWN, "current_time": 1}),
            UNKNOWN,
        ),
        // Audiobookshelf would store these two under the wrong item.
        (json!({"episode_id": episode, "current_time": 1}), "book"),
        (
            json!({"library_item_id": listener.abs.ids.podcasts["radio"].id, "episode_id": episode, "current_time": 1}),
            episode,
        ),
    ] {
        listener
            .client
            .refused(SET, listener.emma(change))
            .await
            .mentions(&[hint]);
    }
    assert_eq!(
        listener.api.get("/api/me").await["mediaProgress"],
        json!([])
    );
}

#[tokio::test]
async fn a_hidden_book_takes_no_progress() {
    let abs = Abs::start().await;
    let account = abs
        .new_user_with(json!({"accessExplicitContent": false}))
        .await;
    let change = json!({"library_item_id": abs.ids.book("explicit"), "is_finished": true});
    assert_eq!(
        abs.client(&account).await.refused(SET, change).await.code,
        "forbidden"
    );
    assert_eq!(
        abs.api(&account).get("/api/me").await["mediaProgress"],
        json!([])
    );
}

#[tokio::test]
async fn an_episode_has_progress_of_its_own() {
    let Listener { abs, client, api } = &Listener::new().await;
    let (podcast, episode) = abs.ids.episode("radio", 1);
    let which = json!({"library_item_id": podcast, "episode_id": episode});
    client
        .call(SET, which.clone().with(json!({"progress": 0.5})))
        .await;
    assert_has(
        &api.get(&format!("/api/me/progress/{podcast}/{episode}"))
            .await,
        json!({"currentTime": 810, "duration": 1620}),
    );
    assert_has(
        &client.call("get_media_progress", which).await,
        json!({"episodeId": episode, "progressPercent": 50}),
    );
    client
        .refused("get_media_progress", json!({"library_item_id": podcast}))
        .await
        .mentions(&["episode_id"]);
}
