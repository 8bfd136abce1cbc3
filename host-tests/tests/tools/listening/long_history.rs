//! Statistics for a period when the history is long enough to be cached.

use std::time::Duration;

use host_tests::harness::{Abs, Client};
use host_tests::json::Json;
use host_tests::mock::Fault;
use host_tests::mock::state::{User, new_id, now};
use jiff::Timestamp;
use serde_json::{Value, json};

use crate::mock_or_skip;

const STATS: &str = "get_listening_stats";
const READING: &str = "/api/me/listening-sessions";
const HOUR_MS: i64 = 3_600_000;

type Change<'a> = &'a dyn Fn(&mut User);

fn moment(text: &str) -> i64 {
    text.parse::<Timestamp>().unwrap().as_millisecond()
}

fn june() -> Value {
    json!({"from": "2022-06", "to": "2022-06"})
}

/// Adds a session of ten minutes in the item of the user's `model`th session.
fn add_session(user: &mut User, model: usize, start: i64, end: i64) {
    let date = Timestamp::from_millisecond(end)
        .unwrap()
        .strftime("%F")
        .to_string();
    let session = user.sessions[model].clone().with(json!({
        "id": new_id(), "date": date, "startedAt": start, "updatedAt": end, "timeListening": 600,
    }));
    let place = user
        .sessions
        .partition_point(|other| other["updatedAt"].as_i64() > Some(end));
    user.sessions.insert(place, session);
}

/// Gives `user` a session at each midnight from 2021 to June 2023, in all but the item heard last.
fn add_history(abs: &Abs) {
    abs.mock().edit(|state| {
        for day in 0..900 {
            let start = moment("2023-06-19T23:55Z") - day * 24 * HOUR_MS;
            add_session(
                state.user_mut("user"),
                4 + day as usize % 26,
                start,
                start + 600_000,
            );
        }
    });
}

/// Updates the progress record of the newest session, as listening does.
fn touch_progress(user: &mut User, time: i64) {
    let item = &user.sessions[0]["libraryItemId"];
    let record = user
        .progress
        .iter_mut()
        .find(|record| record["libraryItemId"] == *item);
    record.unwrap()["lastUpdate"] = json!(time);
}

fn readings(abs: &Abs) -> usize {
    let requests = abs.mock().take_requests();
    requests.iter().filter(|sent| sent.path == READING).count()
}

/// Returns the result and its number of readings, having compared it with that of a new server.
async fn checked(abs: &Abs, client: &Client, period: &Value) -> (Value, usize) {
    let uncached = abs
        .client_of("user")
        .await
        .call(STATS, period.clone())
        .await;
    assert!(readings(abs) > 0);
    assert_eq!(client.call(STATS, period.clone()).await, uncached);
    (uncached, readings(abs))
}

#[tokio::test]
async fn the_sessions_are_read_once_for_any_period_in_any_process() {
    let abs = mock_or_skip!();
    add_history(&abs);
    for zone in ["UTC", "Europe/Lisbon"] {
        let launch = abs
            .launch(abs.account("user"))
            .set("MCP_HOST_TIME_ZONE", zone);
        let client = launch.connect().await;
        let first = client.call(STATS, june()).await;
        let (count, bytes) = (readings(&abs), abs.mock().take_bytes_sent());
        assert_eq!((count, &first["totalTimeSeconds"]), (1, &json!(30 * 600)));

        drop(client);
        let client = launch.connect().await;
        assert_eq!(client.call(STATS, june()).await, first);
        let all = client.call(STATS, json!({"from": "1999"})).await;
        assert_eq!(all["totalTimeSeconds"], 152_805 + 900 * 600);
        assert_eq!(readings(&abs), 0);
        assert!(abs.mock().take_bytes_sent() < bytes / 20);
    }
}

#[tokio::test]
async fn listening_shows_at_once_without_another_reading() {
    let abs = mock_or_skip!();
    add_history(&abs);
    let (client, period) = (abs.client_of("user").await, json!({"from": "2025-12"}));
    client.call(STATS, june()).await;
    let start = now() - 1000;
    abs.mock()
        .edit(|state| add_session(state.user_mut("user"), 0, start, start));
    for seconds in [600, 615] {
        abs.mock().edit(|state| {
            let user = state.user_mut("user");
            user.sessions[0]["timeListening"] = json!(seconds);
            touch_progress(user, start + seconds);
        });
        let (stats, readings) = checked(&abs, &client, &period).await;
        assert_eq!((&stats["totalTimeSeconds"], readings), (&json!(seconds), 0));
    }
}

#[tokio::test]
async fn a_session_that_is_synced_late_or_deleted_shows_at_once() {
    let abs = mock_or_skip!();
    add_history(&abs);
    let client = abs.client_of("user").await;
    client.call(STATS, june()).await;
    let (long_ago, in_june) = (moment("2021-03-01T12:00Z"), moment("2022-06-10T12:00Z"));
    let changes: [(Change, i32); 4] = [
        (&|user| add_session(user, 0, in_june, in_june), 31),
        (
            &|user| user.sessions.retain(|one| one["startedAt"] != in_june),
            30,
        ),
        // An app left this one open for more than a year.
        (
            &|user| {
                add_session(user, 0, long_ago, in_june);
                touch_progress(user, in_june);
            },
            31,
        ),
        (
            &|user| user.sessions.retain(|one| one["startedAt"] != long_ago),
            30,
        ),
    ];
    for (change, sessions) in changes {
        abs.mock().edit(|state| change(state.user_mut("user")));
        let (stats, _) = checked(&abs, &client, &june()).await;
        assert_eq!(stats["totalTimeSeconds"], sessions * 600);
    }
}

#[tokio::test]
async fn a_cached_session_of_a_book_that_is_now_hidden_has_no_names() {
    let abs = mock_or_skip!();
    add_history(&abs);
    let client = abs.client_of("user").await;
    let has_title = |stats: &Value| stats.to_string().contains("Ash and Tide");
    assert!(has_title(&client.call(STATS, june()).await));
    abs.mock().edit(|state| {
        state.user_mut("user").record["permissions"]["accessExplicitContent"] = json!(false);
        let book = state.item_mut(abs.ids.book("lantern2"));
        book.listed["media"]["metadata"]["explicit"] = json!(true);
    });
    let (stats, readings) = checked(&abs, &client, &june()).await;
    assert_eq!((has_title(&stats), readings), (false, 0));
}

#[tokio::test]
async fn another_user_with_the_same_totals_gets_their_own_sessions() {
    let abs = mock_or_skip!();
    add_history(&abs);
    abs.mock().edit(|state| {
        let User {
            mut sessions,
            progress,
            ..
        } = state.user_mut("user").clone();
        for session in &mut sessions {
            session["mediaMetadata"]["title"] = json!("Root's");
        }
        let root = state.user_mut("root");
        (root.sessions, root.progress) = (sessions, progress);
    });
    let of_user = abs.launch(abs.account("user"));
    of_user.connect().await.call(STATS, june()).await;
    let of_root = abs.launch(abs.account("root")).sharing_state(&of_user);
    let stats = of_root.connect().await.call(STATS, june()).await;
    assert_eq!(stats["topItems"][0]["title"], "Root's");
}

#[tokio::test]
async fn calls_at_once_share_one_reading() {
    let abs = mock_or_skip!();
    add_history(&abs);
    let client = abs.client_of("user").await;
    abs.mock()
        .inject(Fault::Delay(Duration::from_millis(300)).on(READING));
    let call = || client.call(STATS, june());
    let (first, second, third) = tokio::join!(call(), call(), call());
    assert_eq!([&second, &third], [&first; 2]);
    assert_eq!(readings(&abs), 1);
}

#[tokio::test]
async fn a_reading_that_is_cut_short_is_refused_and_not_cached() {
    let abs = mock_or_skip!();
    add_history(&abs);
    let client = abs.client_of("user").await;
    for fault in [Fault::Halved, Fault::CutShort] {
        abs.mock().inject(fault.on(READING).times(1));
        client.refused(STATS, june()).await;
    }
    assert_eq!(checked(&abs, &client, &june()).await.1, 1);
}

#[tokio::test]
async fn a_session_that_would_end_a_years_review_is_counted_without_one() {
    let abs = mock_or_skip!();
    add_history(&abs);
    let (client, period) = (abs.client_of("user").await, json!({"from": "2025-12"}));
    client.call(STATS, june()).await;
    abs.mock().edit(|state| {
        let user = state.user_mut("user");
        add_session(user, 0, now(), now());
        user.sessions[0]["mediaMetadata"]["narrators"] = json!("One Voice");
        touch_progress(user, now());
    });
    for _ in 0..2 {
        let (stats, _) = checked(&abs, &client, &period).await;
        assert_eq!(stats["topNarrators"][0]["name"], "One Voice");
    }
}
