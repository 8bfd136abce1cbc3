//! An index that is past half its lifetime is checked after a call, on each runtime that can go on
//! working then. The shortest lifetime is a minute, so this takes half of one.

use std::time::Duration;

use futures_util::future::join_all;
use host_tests::harness::{Abs, Client, Runtime};
use host_tests::json::Json;
use host_tests::mock::Options;
use host_tests::mock::state::{NewBook, new_id};
use serde_json::{Value, json};
use tokio::time::sleep;

#[tokio::test]
async fn edits_to_books_and_episodes_show_before_the_index_has_expired() {
    let runtimes = [
        Runtime::Program,
        Runtime::ProgramHttp,
        Runtime::WasmtimeServe,
        Runtime::Workerd,
    ];
    join_all(runtimes.map(edits_show)).await;
}

/// The number of books and of episodes with the new title.
async fn renamed(client: &Client) -> Value {
    let books = client.call("find_books", json!({"text": "zenith"})).await;
    let episodes = client
        .call("find_episodes", json!({"text": "zenith"}))
        .await;
    json!([books["total"], episodes["total"]])
}

async fn edits_show(runtime: Runtime) {
    let abs = Abs::mocked(Options::default()).await;
    let show = abs.mock().edit(|state| {
        state.add_books((0..600).map(NewBook::generated));
        let show = state
            .items
            .iter_mut()
            .find(|item| item.is_podcast())
            .unwrap();
        let episode = show.episodes[0].clone();
        let copies = (0..500).map(|_| episode.clone().with(json!({"id": new_id()})));
        show.episodes.extend(copies);
        show.listed["media"]["numEpisodes"] = json!(show.episodes.len());
        show.id().to_owned()
    });
    let client = abs.launch_on(runtime, abs.account("user")).connect().await;
    assert_eq!(renamed(&client).await, json!([0, 0]));
    abs.mock().edit(|state| {
        state.item_mut(abs.ids.book("emma")).listed["media"]["metadata"]["title"] = json!("Zenith");
        state.item_mut(&show).episodes[0]["title"] = json!("Zenith");
    });
    sleep(Duration::from_secs(30)).await;
    // Without a check in the background, the edits would take as long again to show.
    for _ in 0..100 {
        if renamed(&client).await == json!([1, 1]) {
            return;
        }
        sleep(Duration::from_millis(100)).await;
    }
    panic!("{runtime:?} does not show the edits");
}
