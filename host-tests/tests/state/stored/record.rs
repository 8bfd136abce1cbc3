//! Makes the fixtures of a release, with the program and the Worker that are built.

use std::fs;

use host_tests::harness::{Events, Profile, Runtime, eventually, header, initialize, tool_call};
use host_tests::json::Json;
use host_tests::mock::Fault;
use host_tests::mock::speech::book;
use jiff::Timestamp;
use serde_json::json;

use super::{Fixture, Known, household, mock, read_from_audio};
use crate::household::SPEECH;

#[tokio::test]
#[ignore = "it writes the fixtures of a new release"]
async fn this_release() {
    for runtime in [Runtime::ProgramHttp, Runtime::Workerd] {
        let fixture = Fixture::of(env!("CARGO_PKG_VERSION"), runtime);
        assert!(
            !fixture.directory.exists(),
            "a release's fixtures never change"
        );
        record(&fixture).await;
        // Lets the mock's listener close.
        tokio::task::yield_now().await;
    }
}

async fn record(fixture: &Fixture) {
    let abs = mock().await;
    let mut home = household(&abs, fixture.runtime);
    home.start().await;
    let (mut browser, mut with_key) = (home.signed_in().await, home.browser());
    with_key.sign_in("/account", home.account()).await;
    let mut apps = [home.connect(&browser).await, home.connect(&with_key).await];
    home.refresh(&mut apps[0]).await;
    let voice = [("model", "mock/large"), ("voice", "bob")];
    browser
        .submit("/account", "/account/narration", &voice)
        .await;

    let first = home.add("Finished 物語", &book(2, 1)).await;
    let finished = home.narrate(&first).await;
    let audio = home.download(&browser, &finished).await;
    let half_spoken_text = book(5, 1);
    let second = home.add("Half spoken", &half_spoken_text).await;

    let deletion = json!({"collection_id": abs.ids.collections.values().next()});
    let confirmation = home
        .confirmation("delete_collection", deletion.clone())
        .await;
    let http = home.server().http();
    let session = header(
        &http.post(&initialize(Profile::HANDSHAKE)).await,
        "mcp-session-id",
    );
    let http = http
        .with("mcp-session-id", &session)
        .with("mcp-protocol-version", "2025-11-25");
    let mut stream = Events::of(
        http.post(&tool_call(1, "delete_collection", deletion))
            .await,
    );
    let dialog = (session, stream.next().await.unwrap()["id"].take());
    let third = home.register().await;
    let code = home.approve(&home.signed_in().await, &third).await;
    home.call("find_books", json!({})).await;
    home.call("find_episodes", json!({})).await;
    let transcript = Some(read_from_audio(&home).await);

    // The first part is spoken alone, the next three together, and the last never.
    abs.mock().inject(Fault::together(3, SPEECH).after(1));
    abs.mock().inject(Fault::Stall.on(SPEECH).after(1));
    let order = json!({"document_id": second, "add_to_library": true});
    let half_spoken = home
        .call_as(&apps[0].access, "create_audiobook", order)
        .await["audiobookId"]
        .take();
    while home.wait_for(&half_spoken, "percent").await["percent"].number() < 70.0 {}
    let mut documents = Vec::new();
    for id in [first, second] {
        documents.push(home.call("list_documents", json!({"q": id})).await["documents"][0].take());
    }
    // A write that is under way holds its turn.
    abs.mock().inject(Fault::Stall.on("/bookmark"));
    let bookmark = json!({"library_item_id": abs.ids.book("emma"), "time": 7, "title": "Here"});
    tokio::select! {
        result = home.call("create_bookmark", bookmark) => panic!("{result}"),
        () = eventually("the write", || abs.mock().stalled() == 2) => {}
    }

    let recorded_at_second = Timestamp::now().as_second();
    fixture.save(&mut home, &fixture.directory.join("state"));
    let (audiobookshelf_tokens, audiobookshelf_refresh_tokens) = abs.mock().edit(|mock| {
        let user = mock.user_mut("root");
        let logins = user.logins.iter().map(|login| login.refresh_token.clone());
        (user.keys.clone(), logins.collect())
    });
    let known = Known {
        recorded_at_second,
        cookies: browser.cookies,
        apps,
        code: (third, code),
        audiobookshelf_tokens,
        audiobookshelf_refresh_tokens,
        confirmation,
        dialog,
        documents,
        finished,
        half_spoken,
        half_spoken_text,
        transcript,
    };
    let known = serde_json::to_string_pretty(&known).unwrap() + "\n";
    fs::write(fixture.directory.join("known.json"), known).unwrap();
    fs::write(fixture.directory.join("finished.mp3"), audio).unwrap();
}
