//! Finishing a series or a podcast's episodes, and undoing that.

use host_tests::harness::{Abs, Answer, Client, Scene};
use host_tests::json::Json;
use host_tests::mock::state::{NewBook, new_id};
use host_tests::mock::{Fault, Reply};
use serde_json::{Value, json};

use crate::undo::{stored, token_of};
use crate::{assert_has, mock_or_skip};

/// Adds an episode for each day from 1 January 2000 to the show `radio`, and returns the show's id.
fn add_daily_episodes(abs: &Abs, count: i64) -> &str {
    let (show, _) = abs.ids.episode("radio", 1);
    abs.mock().edit(|state| {
        let item = state.item_mut(show);
        for day in 0..count {
            let published = 946_728_000_000 + day * 86_400_000;
            let own = json!({"id": new_id(), "publishedAt": published, "pubDate": null});
            item.episodes.push(item.episodes[0].clone().with(own));
        }
        item.listed["media"]["numEpisodes"] = json!(item.episodes.len());
    });
    show
}

/// Repeats an undo for as long as it asks for that.
async fn undo_all(client: &Client, result: &Value) -> Value {
    loop {
        let undone = client.call("undo_progress", token_of(result)).await;
        assert!(undone.to_string().len() < 2000, "{undone}");
        if undone["numRemaining"].is_null() {
            return undone;
        }
    }
}

#[tokio::test]
async fn a_series_is_finished_by_name_or_id_and_undone() {
    let abs = Abs::start().await;
    let scene = Scene::set(&abs).await;
    let path = format!("/api/me/progress/{}", abs.ids.book("oz1"));
    let long_ago = json!({"isFinished": true, "finishedAt": 1_600_000_000_000_i64});
    scene.api.patch(&path, long_ago).await;
    let (client, before) = (abs.client(&scene.account).await, stored(&scene.api).await);
    for series in [" OZ ", &abs.ids.series["Oz"]] {
        let series = json!({"series": series});
        let marked = client.call("mark_finished", series.clone()).await;
        assert_has(
            &marked,
            json!({"series": "Oz", "numAlreadyFinished": 1, "numFailed": 0, "results": []}),
        );
        let read = client.call("get_series_progress", series).await;
        assert_eq!(read["series"][0]["finished"], read["series"][0]["total"]);
        let undone = undo_all(&client, &marked).await;
        assert_eq!(undone["numRestored"], marked["numFinished"]);
        assert_eq!(stored(&scene.api).await, before);
    }
}

#[tokio::test]
async fn a_rule_that_is_unclear_changes_nothing() {
    let abs = mock_or_skip!();
    let book = |title, author: &str, series: &str| NewBook {
        authors: vec![author.into()],
        series: vec![(series.into(), Some("1".into()))],
        ..NewBook::titled(title)
    };
    let books = [book("Keel", "Cy Dunn", "Salt Archive Stories of the North")];
    abs.mock().edit(|state| state.add_books(books));
    let account = abs.new_user().await;
    let client = abs.client(&account).await;
    for (arguments, code) in [
        (json!({}), "invalid_argument"),
        (
            json!({"series": "Oz", "items": ["Emma"]}),
            "invalid_argument",
        ),
        (
            json!({"series": "Oz", "published_before": "2020"}),
            "invalid_argument",
        ),
        (json!({"podcast": "Emma"}), "invalid_argument"),
        (json!({"series": "Salt"}), "ambiguous"),
        (json!({"series": "Stories of the North"}), "not_found"),
    ] {
        let refusal = client.refused("mark_finished", arguments).await;
        assert_eq!(refusal.code, code, "{refusal:?}");
    }
    assert!(stored(&abs.api(&account)).await.is_empty());
}

#[tokio::test]
async fn a_rule_asks_first_above_25() {
    let abs = mock_or_skip!();
    let show = add_daily_episodes(&abs, 60);
    let account = abs.new_user().await;
    let client = abs.client(&account).await;
    let before = |day| json!({"podcast": show, "published_before": day});
    client.will_answer(Answer::Decline);
    client.refused("mark_finished", before("2000-01-27")).await;
    let question = client.take_dialogs().remove(0);
    assert!(question.contains("26 episodes"), "{question}");
    assert!(stored(&abs.api(&account)).await.is_empty());
    let marked = client.call("mark_finished", before("26 Jan 2000")).await;
    assert_eq!(marked["numFinished"], 25);
    let marked = client.call("mark_finished", before("Feb 2000")).await;
    assert_has(&marked, json!({"numFinished": 6, "numAlreadyFinished": 25}));
}

#[tokio::test]
async fn the_newest_episodes_can_be_kept() {
    let abs = mock_or_skip!();
    let show = add_daily_episodes(&abs, 20);
    let client = abs.client(&abs.new_user().await).await;
    let old = json!({"podcast": show, "published_before": "2000-01-11"});
    assert_eq!(client.call("mark_finished", old).await["numFinished"], 10);
    let all = json!({"podcast": show, "keep_newest": 100});
    assert_eq!(client.call("mark_finished", all).await["numFinished"], 0);
    let most = json!({"podcast": show, "keep_newest": 8, "published_before": "2000-01-11"});
    assert_eq!(
        client.call("mark_finished", most).await["numAlreadyFinished"],
        10
    );
}

#[tokio::test]
async fn a_rule_lists_its_first_five_failures() {
    let abs = mock_or_skip!();
    let show = add_daily_episodes(&abs, 20);
    let client = abs.client(&abs.new_user().await).await;
    abs.mock()
        .inject(Fault::Reply(Reply::status(200)).on("/batch/update"));
    let rule = json!({"podcast": show, "published_before": "2001"});
    let marked = client.call("mark_finished", rule).await;
    assert_has(&marked, json!({"numFailed": 20, "undoToken": null}));
    assert_eq!(marked["results"].each("outcome"), ["failed"; 5]);
}

#[tokio::test]
async fn a_rule_that_fails_halfway_can_be_continued_and_undone() {
    let abs = mock_or_skip!();
    let show = add_daily_episodes(&abs, 110);
    let account = abs.new_user().await;
    let client = abs.client(&account).await;
    let busy = Fault::status(429).on("/batch/update");
    abs.mock().inject(busy.after(1).times(1));
    let rule = json!({"podcast": show, "published_before": "2001"});
    client.will_answer(Answer::Yes);
    let failure = client.refused("mark_finished", rule.clone()).await;
    assert_eq!(failure.mentions(&["Repeat"]).code, "outcome_unknown");
    let rest = client.call("mark_finished", rule).await;
    assert_has(&rest, json!({"numFinished": 10, "numAlreadyFinished": 100}));
    let undone = undo_all(&client, &json!({"undoToken": failure.undo_token})).await;
    assert_eq!(undone["numRestored"], 100);
    assert_eq!(stored(&abs.api(&account)).await.len(), 10);
}

#[tokio::test]
async fn three_thousand_episodes_are_finished_and_one_undo_reopens_them_all() {
    let abs = mock_or_skip!();
    let show = add_daily_episodes(&abs, 3000);
    let account = abs.new_user().await;
    let client = abs.client(&account).await;
    let rule = json!({"podcast": show, "published_before": "2009"});
    let (marked, _) = client.confirmed("mark_finished", rule).await;
    assert_has(&marked, json!({"numFinished": 3000, "numRemaining": null}));
    assert!(marked.to_string().len() < 2000);
    // Removing every record would take a Worker dozens of calls, so the test stops at the first.
    abs.mock()
        .inject(Fault::status(429).on("/progress").writes().after(30));
    client.refused("undo_progress", token_of(&marked)).await;
    let records = stored(&abs.api(&account)).await;
    assert_eq!(records.len(), 3000);
    assert!(records.iter().all(|record| record["isFinished"] == false));
}
