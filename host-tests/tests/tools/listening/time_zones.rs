//! Days in statistics and episode searches, with and without a known time zone.

use host_tests::json::Json;
use jiff::tz::Offset;
use jiff::{Timestamp, ToSpan};
use serde_json::json;

use crate::{assert_has, mock_or_skip};

const STATS: &str = "get_listening_stats";

/// At any hour, one of the two calendars is on another date than UTC.
#[tokio::test]
async fn without_a_zone_today_and_streaks_follow_the_recorded_days() {
    for hours in [-12, 14] {
        let abs = mock_or_skip!();
        let now = Timestamp::now();
        let day_of = |moment| {
            Offset::constant(hours)
                .to_datetime(moment)
                .date()
                .to_string()
        };
        abs.mock().edit(|state| {
            let sessions = &mut state.user_mut("user").sessions;
            for (session, n) in sessions.iter_mut().zip(0..10) {
                let moment = now - (5 * n).hours();
                let at = moment.as_millisecond();
                let timing = json!({"startedAt": at, "updatedAt": at, "timeListening": 60});
                *session = session.take().with(timing);
                session["date"] = json!(day_of(moment));
            }
        });
        let client = abs.client_of("user").await;
        for period in [json!({}), json!({"from": day_of(now - 96.hours())})] {
            let stats = client.call(STATS, period).await;
            let days = (0..10).map(|n| day_of(now - (5 * n).hours()));
            let days = std::collections::HashSet::<_>::from_iter(days).len();
            assert_has(&stats, json!({"currentStreakDays": days, "timeZone": null}));
            assert_eq!(
                stats["todaySeconds"],
                stats["recentDaysSeconds"][day_of(now)]
            );
        }
        let today = json!({"library_item_id": abs.ids.book("emma"), "finished_at": day_of(now)});
        assert_eq!(
            client.call("set_media_progress", today).await["isFinished"],
            true
        );
    }
}

/// A session of 9,900 seconds begins at 19:00 UTC on the last day of 2024, which is 23:00 in Dubai.
#[tokio::test]
async fn a_session_across_midnight_in_the_hosts_zone_counts_for_both_days() {
    let abs = mock_or_skip!();
    let launch = abs.launch(abs.account("user"));
    let client = launch
        .set("MCP_HOST_TIME_ZONE", "Asia/Dubai")
        .connect()
        .await;
    let stats = client
        .call(STATS, json!({"from": "2024-12-31", "to": "2025-01-01"}))
        .await;
    assert_has(
        &stats,
        json!({"timeZone": "Asia/Dubai", "recentDaysSeconds": {"2024-12-31": 3600, "2025-01-01": 6300}}),
    );
    let first_day = client
        .call(STATS, json!({"from": "2024-12-31", "to": "2024-12-31"}))
        .await;
    assert_eq!(first_day["topItems"][0]["timeListeningSeconds"], 3600);
}

#[tokio::test]
async fn an_episode_dated_by_day_stays_on_that_day_in_every_zone() {
    let abs = mock_or_skip!();
    let midnight = "2024-06-10T00:00:00Z".parse::<Timestamp>().unwrap();
    abs.mock().edit(|state| {
        let episode = &mut state.item_mut(&abs.ids.podcasts["science"].id).episodes[0];
        episode["pubDate"] = json!("2024-06-10");
        episode["publishedAt"] = json!(midnight.as_millisecond());
    });
    for zone in ["America/Los_Angeles", "Australia/Sydney"] {
        let client = abs
            .launch(abs.account("user"))
            .set("TZ", zone)
            .connect()
            .await;
        let day = json!({"from": "2024-06-10", "to": "2024-06-10"});
        assert_eq!(
            client.call("find_episodes", day).await["total"],
            1,
            "{zone}"
        );
    }
}
