//! Writes to an Audiobookshelf that misbehaves: never repeated, and never misreported.

use host_tests::harness::{Abs, Answer, Client, Outcome, Scene};
use host_tests::mock::{Fault, Rule};
use serde_json::{Value, json};

use crate::mock_or_skip;

/// The outcome of each of the 15 writes under a fault, with the number of write requests that it sent.
async fn each_write(abs: &Abs, rule: impl Fn() -> Rule) -> Vec<(&'static str, Outcome, usize)> {
    let mut outcomes = Vec::new();
    for guarded in [false, true] {
        abs.mock().clear_faults();
        let scene = Scene::set(abs).await;
        let client = abs.client(&scene.account).await;
        for (tool, arguments) in if guarded {
            scene.guarded_writes()
        } else {
            scene.plain_writes()
        } {
            abs.mock().clear_faults();
            abs.mock().inject(rule());
            abs.mock().take_requests();
            let outcome = agreeing(&client, guarded, tool, arguments).await;
            let writes = abs
                .mock()
                .take_requests()
                .iter()
                .filter(|request| request.is_write())
                .count();
            outcomes.push((tool, outcome, writes));
        }
    }
    outcomes
}

async fn agreeing(client: &Client, guarded: bool, tool: &str, arguments: Value) -> Outcome {
    if guarded {
        client.will_answer(Answer::Yes);
    }
    client.outcome(tool, arguments).await
}

#[tokio::test]
async fn a_write_that_was_turned_away_is_an_error_and_is_not_sent_again() {
    let abs = mock_or_skip!();
    let faults = [
        Fault::status(429),
        Fault::status(502),
        Fault::status(503),
        Fault::portal(),
        Fault::wrong_shape(json!({})),
        Fault::Reset,
    ];
    for fault in faults {
        for (tool, outcome, writes) in
            each_write(&abs, || fault.clone().on("/").writes().times(1)).await
        {
            assert!(
                matches!(outcome, Outcome::Failed(_)) && writes == 1,
                "{tool} sent {writes}: {outcome:?}"
            );
        }
    }
}

#[tokio::test]
async fn a_write_whose_answer_was_lost_is_never_reported_as_failed() {
    let abs = mock_or_skip!();
    for fault in [
        Fault::Reset,
        Fault::CutShort,
        Fault::status(502),
        Fault::status(504),
    ] {
        for (tool, outcome, writes) in
            each_write(&abs, || fault.clone().on("/").writes().once_applied()).await
        {
            let honest = match &outcome {
                Outcome::Failed(failure) => failure.code == "outcome_unknown",
                other => matches!(other, Outcome::Done(_)),
            };
            assert!(honest && writes == 1, "{tool} sent {writes}: {outcome:?}");
        }
    }
}

#[tokio::test]
async fn a_write_succeeds_even_if_it_cannot_be_read_back() {
    let abs = mock_or_skip!();
    for (tool, outcome, _) in
        each_write(&abs, || Fault::status(500).on("/").reads().after_a_write()).await
    {
        assert!(matches!(outcome, Outcome::Done(_)), "{tool}: {outcome:?}");
    }
}

#[tokio::test]
async fn a_write_succeeds_even_if_its_answer_is_too_large() {
    let abs = mock_or_skip!();
    for route in ["/api/collections", "/api/playlists"] {
        let oversized = || {
            Fault::Oversized {
                bytes: 34 << 20,
                chunked: false,
            }
            .on(route)
            .writes()
        };
        for (tool, outcome, _) in each_write(&abs, oversized).await {
            // A deletion answers with a bare OK, so an oversized one comes from something else.
            assert!(
                matches!(outcome, Outcome::Done(_)) || tool.starts_with("delete_"),
                "{tool}: {outcome:?}"
            );
        }
    }
}
