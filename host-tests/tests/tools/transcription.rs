//! Reading a book or an episode from its audio: what is fetched, what is sent, and what it costs.

use std::ops::Range;
use std::time::Duration;

use host_tests::harness::{Abs, Client};
use host_tests::json::Json;
use host_tests::mock::{Fault, transcription};
use host_tests::timed_audio::Layout;
use serde_json::{Value, json};

use crate::mock_or_skip;

const PROVIDER: &str = "/v1/audio/transcriptions";

/// Connects a new user, who may have ten minutes transcribed.
async fn listener(abs: &Abs) -> Client {
    let launch = abs
        .launch(&abs.new_user().await)
        .never_shown(transcription::KEY);
    let settings = transcription::settings(abs.mock());
    let launch = settings
        .iter()
        .fold(launch, |launch, (name, value)| launch.set(name, value));
    launch
        .set("TRANSCRIPTION_DAILY_MINUTES", "10")
        .connect()
        .await
}

fn emma_in(abs: &Abs, layouts: &[Layout], seconds_each: u32) -> Value {
    let id = abs.ids.book("emma");
    abs.mock()
        .edit(|state| state.set_book_audio(id, layouts, seconds_each));
    json!({"library_item_id": id})
}

async fn move_to(client: &Client, media: &Value, seconds: u32) {
    let place = media.clone().with(json!({"current_time": seconds}));
    client.call("set_media_progress", place).await;
}

fn words(seconds: Range<u32>) -> String {
    Vec::from_iter(seconds.map(|second| format!("w{second}"))).join(" ")
}

#[tokio::test]
async fn five_minutes_across_files_of_every_layout_are_sent_once_and_can_be_searched() {
    let abs = mock_or_skip!();
    let book = emma_in(&abs, &Layout::ALL, 70);
    let client = listener(&abs).await;
    move_to(&client, &book, 320).await;
    abs.mock().take_requests();

    assert_eq!(
        client.call("read_book", book.clone()).await["text"],
        words(20..320)
    );
    let requests = abs.mock().take_requests();
    let sent = transcription::frames_sent(&requests);
    assert!(sent.iter().all(|time| (19.99..320.0).contains(time)));
    for request in requests.iter().filter(|request| request.path != PROVIDER) {
        assert!(!request.is_write(), "{}", request.target());
        assert_eq!(
            request.path.contains("/file/"),
            request.header("range").is_some()
        );
    }

    assert_eq!(
        client.call("read_book", book.clone()).await["text"],
        words(20..320)
    );
    let found = client
        .call("search_book", book.with(json!({"q": "w123"})))
        .await;
    assert!(found.to_string().contains("w122 w123 w124"), "{found}");
    assert!(transcription::frames_sent(&abs.mock().take_requests()).is_empty());
}

#[tokio::test]
async fn an_episode_is_read_up_to_the_place() {
    let abs = mock_or_skip!();
    let episode = abs.mock().edit(|state| {
        let podcast = state.items.iter().find(|item| item.is_podcast());
        let podcast = podcast.unwrap().id().to_owned();
        let episode = state.set_episode_audio(&podcast, Layout::VariableMp3, 900);
        json!({"library_item_id": podcast, "episode_id": episode})
    });
    let client = listener(&abs).await;
    move_to(&client, &episode, 700).await;
    let read = client.call("read_book", json!({"minutes": 1})).await;
    assert_eq!(read["text"], words(640..700));
}

#[tokio::test]
async fn two_calls_at_once_pay_once() {
    let abs = mock_or_skip!();
    let book = emma_in(&abs, &[Layout::M4bIndexLast], 200);
    let client = listener(&abs).await;
    move_to(&client, &book, 60).await;
    abs.mock()
        .inject(Fault::Delay(Duration::from_millis(500)).on(PROVIDER));
    let read = || client.call("read_book", book.clone());
    let (first, second) = tokio::join!(read(), read());
    assert_eq!(
        [first["text"].text(), second["text"].text()],
        [&words(0..60); 2]
    );
    let requests = abs.mock().take_requests();
    assert_eq!(
        requests
            .iter()
            .filter(|request| request.path == PROVIDER)
            .count(),
        1
    );
}

#[tokio::test]
async fn the_allowance_counts_what_the_provider_has_accepted() {
    let abs = mock_or_skip!();
    let book = emma_in(&abs, &[Layout::ConstantMp3], 900);
    let client = listener(&abs).await;
    move_to(&client, &book, 800).await;
    let minutes = |minutes: u32| book.clone().with(json!({"minutes": minutes}));
    abs.mock().inject(Fault::status(503).on(PROVIDER).times(1));
    assert_eq!(
        client.refused("read_book", minutes(9)).await.code,
        "upstream_error"
    );
    client.call("read_book", minutes(9)).await;
    let earlier = minutes(2).with(json!({"at": 120}));
    let refusal = client.refused("read_book", earlier).await;
    assert_eq!(
        refusal.mentions(&["TRANSCRIPTION_DAILY_MINUTES"]).code,
        "rate_limited"
    );
}

#[tokio::test]
async fn another_format_is_refused_by_name() {
    let abs = mock_or_skip!();
    let client = listener(&abs).await;
    let book = json!({"library_item_id": abs.ids.book("emma")});
    move_to(&client, &book, 600).await;
    client
        .refused("read_book", book)
        .await
        .mentions(&["FLAC", "M4B"]);
}
