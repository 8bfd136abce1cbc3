//! Progress changes that could lose something: finish dates, ebook places, and a playing app.

use host_tests::harness::Abs;
use host_tests::json::Json;
use host_tests::mock::Fault;
use jiff::Timestamp;
use serde_json::{Value, json};

use crate::progress::{Listener, SET};
use crate::{assert_has, mock_or_skip};

const LONG_AGO: i64 = 1_600_000_000_000;

fn finished_at_position(position: u32) -> Value {
    json!({"isFinished": true, "finishedAt": LONG_AGO, "currentTime": position, "duration": 18000})
}

#[tokio::test]
async fn a_move_in_a_finished_book_keeps_the_date_unless_told_to_reopen() {
    let listener = Listener::new().await;
    let (client, api, path) = (&listener.client, &listener.api, listener.path());
    api.patch(&path, finished_at_position(18000)).await;
    let before = api.get(&path).await;
    for change in [json!({"current_time": 60}), json!({"progress": 0.5})] {
        let failure = client.refused(SET, listener.emma(change)).await;
        failure.mentions(&["finish date", "is_finished=true", "is_finished=false"]);
    }
    assert_eq!(api.get(&path).await, before);
    for (finished, date) in [(true, json!(LONG_AGO)), (false, Value::Null)] {
        let change = json!({"current_time": 60, "is_finished": finished});
        client.call(SET, listener.emma(change)).await;
        let expected = json!({"currentTime": 60, "isFinished": finished, "finishedAt": date});
        assert_has(&api.get(&path).await, expected);
    }
}

#[tokio::test]
async fn the_librarys_own_rule_says_what_is_finished() {
    let by_percent =
        json!({"markAsFinishedPercentComplete": 95, "markAsFinishedTimeRemaining": null});
    for rule in [by_percent, json!({"markAsFinishedTimeRemaining": 900})] {
        let abs = mock_or_skip!();
        abs.mock().edit(|state| {
            for library in &mut state.libraries {
                library["settings"] = library["settings"].take().with(rule.clone());
            }
        });
        let client = abs.client(&abs.new_user().await).await;
        let set = async |progress: f64| {
            let change = json!({"library_item_id": abs.ids.book("emma"), "progress": progress});
            client.call(SET, change).await
        };
        assert_eq!(set(0.94).await["isFinished"], false);
        assert_eq!(set(0.968).await["isFinished"], true);
        let moved = set(0.975).await;
        let date = &moved["previous"]["finishedAt"];
        assert_has(
            &moved,
            json!({"isFinished": true, "finishedAt": date, "currentTimeSeconds": 17550}),
        );

        let (podcast, episode) = abs.ids.episode("radio", 1);
        let change = json!({"library_item_id": podcast, "episode_id": episode, "progress": 0.96});
        assert_eq!(client.call(SET, change).await["isFinished"], true);
    }
}

#[tokio::test]
async fn reopening_an_ebook_starts_it_over() {
    let Listener { abs, client, api } = &Listener::new().await;
    let id = abs.ids.book("ebook_only");
    let (path, place) = (format!("/api/me/progress/{id}"), "epubcfi(/6/40!/4/2)");
    let read = json!({"isFinished": true, "ebookProgress": 0.99, "ebookLocation": place});
    api.patch(&path, read).await;
    let reopen = json!({"library_item_id": id, "is_finished": false});
    let reopened = client.call(SET, reopen).await;
    assert_has(
        &reopened,
        json!({"isFinished": false, "progressPercent": 0}),
    );
    assert_eq!(reopened["previous"]["ebookLocation"], place);
    assert_has(
        &api.get(&path).await,
        json!({"ebookProgress": 0, "ebookLocation": null}),
    );
}

#[tokio::test]
async fn a_reopening_that_breaks_off_keeps_the_position_and_gives_the_previous_state() {
    let abs = mock_or_skip!();
    let account = abs.new_user().await;
    let (client, api, id) = (
        abs.client(&account).await,
        abs.api(&account),
        abs.ids.book("emma"),
    );
    let path = format!("/api/me/progress/{id}");
    api.patch(&path, finished_at_position(4500)).await;
    abs.mock()
        .inject(Fault::status(429).on("/progress").writes().after(1));
    let reopen = json!({"library_item_id": id, "current_time": 4500, "is_finished": false});
    let failure = client.refused(SET, reopen).await;
    assert_eq!(failure.code, "outcome_unknown");
    let previous = json!({"currentTimeSeconds": 4500, "finishedAt": "2020-09-13T12:26:40Z"});
    assert_has(&failure.previous, previous);
    assert_eq!(api.get(&path).await["currentTime"].number().round(), 4500.0);
}

#[tokio::test]
async fn a_deleted_record_is_described_first_and_can_be_made_again() {
    let listener = Listener::new().await;
    let (client, api, path) = (&listener.client, &listener.api, listener.path());
    let record = finished_at_position(4500).with(json!({
        "createdAt": 1_500_000_000_000_i64, "hideFromContinueListening": true,
        "ebookProgress": 0.5, "ebookLocation": "epubcfi(/6/8)",
    }));
    api.patch(&path, record).await;
    let mut before = api.get(&path).await;
    let (deleted, question) = client
        .confirmed(
            "delete_media_progress",
            json!({"media_progress_id": before["id"]}),
        )
        .await;
    let link = format!("/item/{}", listener.abs.ids.book("emma"));
    for fact in [
        &link,
        "1:15:00 of 5:00:00",
        "started 2017-07-14",
        "finished 2020-09-13",
    ] {
        assert!(question.contains(fact), "{question}");
    }
    assert!(!question.contains("Emma"), "{question}");

    let was = &deleted["previous"];
    let again = json!({
        "library_item_id": was["libraryItemId"], "current_time": was["currentTimeSeconds"],
        "started_at": was["startedAt"], "finished_at": was["finishedAt"],
        "hide_from_continue_listening": was["hideFromContinueListening"],
        "ebook_progress": was["ebookProgressPercent"].number() / 100.0,
        "ebook_location": was["ebookLocation"],
    });
    client.call(SET, again).await;
    before.remove(&["id", "lastUpdate"]);
    assert_has(&api.get(&path).await, before);
}

/// Makes the latest session of `user` one of `emma` that was saved so many seconds ago.
fn play_emma(abs: &Abs, seconds_ago: i64) {
    let saved = Timestamp::now().as_millisecond() - seconds_ago * 1000;
    let played = json!({"libraryItemId": abs.ids.book("emma"), "updatedAt": saved});
    abs.mock().edit(|state| {
        let session = &mut state.user_mut("user").sessions[0];
        *session = session.take().with(played);
    });
}

#[tokio::test]
async fn every_change_warns_of_an_active_player_and_not_of_our_own_write() {
    for (seconds_ago, is_playing) in [(5, true), (600, false)] {
        let abs = mock_or_skip!();
        let (client, id) = (abs.client_of("user").await, abs.ids.book("emma"));
        let change = json!({"library_item_id": id, "current_time": 60});
        let record = client.call(SET, change.clone()).await["id"].take();
        play_emma(&abs, seconds_ago);
        abs.mock().take_requests();
        let delete = json!({"media_progress_id": record});
        for result in [
            client.call(SET, change).await,
            client.call("mark_finished", json!({"items": [id]})).await,
            client.confirmed("delete_media_progress", delete).await.0,
        ] {
            let says_to_pause = result["warning"]
                .as_str()
                .map(|text| text.contains("pause"));
            assert_eq!(says_to_pause, is_playing.then_some(true), "{result}");
        }
        let requests = abs.mock().take_requests();
        assert!(
            !requests
                .iter()
                .any(|sent| sent.path == "/api/me/listening-sessions")
        );
    }
}
