//! Everything that a release stored still does its job.

use std::fs;

use host_tests::harness::{MCP_TOKEN, Runtime};
use host_tests::json::Json;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::{Fixture, mock, read_from_audio};
use crate::files;
use crate::household::{App, SPEECH};
use crate::isolation::isolated;

isolated!(with_any_port: a_state_directory_opens_whole, durable_objects_open_whole);

async fn a_state_directory_opens_whole() {
    for fixture in Fixture::all(Runtime::ProgramHttp) {
        opens_whole(&fixture).await;
    }
}

async fn durable_objects_open_whole() {
    for fixture in Fixture::all(Runtime::Workerd) {
        opens_whole(&fixture).await;
    }
}

/// Returns true if `now` has all that `then` had. A later release may add fields.
fn includes(now: &Value, then: &Value) -> bool {
    match (now, then) {
        (_, Value::Object(fields)) => fields.iter().all(|(name, old)| includes(&now[name], old)),
        (Value::Array(now), Value::Array(then)) => {
            now.len() == then.len() && now.iter().zip(then).all(|(now, then)| includes(now, then))
        }
        _ => now == then,
    }
}

async fn opens_whole(fixture: &Fixture) {
    // Lets the last mock's listener close.
    tokio::task::yield_now().await;
    let (abs, known) = (mock().await, fixture.known());
    let mut home = fixture.start(&abs, fixture.state_after(0).path()).await;

    // An index is a cache, which a release with another layout builds again.
    let books = json!({"library_id": abs.ids.library("books"), "text": "Emma"});
    let found = home.call("find_books", books).await;
    assert!(
        found["books"].each("id").contains(&abs.ids.book("emma")),
        "{found}"
    );
    assert!(home.call("find_episodes", json!({})).await["total"].number() > 0.0);

    let (id, code) = &known.code;
    let third = App::with(id, &home.try_redeem(id, code).await);
    let mut browser = known.browser(&home);
    let account = browser.read("/account").await;
    assert!(account.contains("Reader"), "{account}");
    let voices = browser.read("/account/narration").await;
    assert!(
        voices.contains(r#"value="mock/large" aria-current"#)
            && voices.contains(r#"value="bob" checked"#),
        "{voices}"
    );
    browser.read(&App::request(&known.apps[0].id)).await;
    for document in &known.documents {
        let listed = home
            .call("list_documents", json!({"q": document["documentId"]}))
            .await;
        for (field, value) in document.as_object().unwrap() {
            // Its time has been moved with all the others.
            assert!(
                field == "addedAt" || includes(&listed["documents"][0][field], value),
                "{field} in {listed}"
            );
        }
    }
    let audio = fs::read(fixture.directory.join("finished.mp3")).unwrap();
    assert!(home.download(&browser, &known.finished).await == audio);

    assert_eq!(known.in_session(&home, known.answer()).await.0, 202);
    let deletion = home
        .try_call(MCP_TOKEN, "delete_collection", known.confirmation.clone())
        .await;
    // A confirmation holds only for the question that was asked, which changed in 0.3.0.
    let mut folders = fixture.directory.iter();
    if folders.any(|folder| folder == "0.1.0" || folder == "0.2.0") {
        assert_eq!(deletion["error"]["code"], "invalid_confirmation");
    } else {
        assert_eq!(deletion["deleted"], true, "{deletion}");
    }

    let text = &known.half_spoken_text;
    home.assert_audio(&browser, &known.half_spoken, text).await;
    home.assert_in_library(&known.half_spoken, "Half spoken", text)
        .await;
    assert_eq!(
        home.take_count("POST", SPEECH),
        1,
        "only the last part was left"
    );

    if let Some(transcript) = &known.transcript {
        assert_eq!(read_from_audio(&home).await, *transcript);
        assert_eq!(home.take_count("POST", "/audio/transcriptions"), 0);
    }

    for mut app in known.apps.clone().into_iter().chain([third]) {
        home.assert_works(&app).await;
        home.refresh(&mut app).await;
        home.expire_sessions();
        home.assert_works(&app).await;
    }

    let end = TempDir::new().unwrap();
    fixture.save(&mut home, end.path());
    let dialog = files::records(end.path())
        .into_iter()
        .find(|record| record.name.starts_with("dialog-"));
    assert!(
        !String::from_utf8(dialog.unwrap().bytes())
            .unwrap()
            .contains(r#""answer":null"#)
    );
}
