//! A record of each kind, as a later release might write it, against all that reads or removes it.

use std::fs;

use host_tests::harness::{Abs, MCP_TOKEN, Runtime, eventually};
use host_tests::json::Json;
use host_tests::mock::Options;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::{Fixture, Known, mock};
use crate::files::{self, Record};
use crate::household::{App, Household};
use crate::isolation::isolated;

isolated!(with_any_port: the_program_refuses_each_kind_and_leaves_it, the_worker_refuses_and_leaves_them_too);

const RELEASE_WITH_EVERY_KIND: &str = "0.2.0";
const REFUSAL: &str = "format 99, from a newer release. Upgrade this server";

/// A kind, by how its name starts and a field that it has.
const KINDS: [(&str, &str); 12] = [
    ("dialog-", "nonce"),
    ("", "redirect_uris"),
    ("login-", "sealed"),
    ("browser-", "login"),
    ("", "attempts"),
    ("", "fingerprint"),
    ("shelf", "documents"),
    ("outline", "chapters"),
    ("page-", "parts"),
    ("job", "speaker"),
    ("part-", "blob"),
    ("book", "tracks"),
];

async fn the_program_refuses_each_kind_and_leaves_it() {
    refuses(Runtime::ProgramHttp, &KINDS).await;
}

async fn the_worker_refuses_and_leaves_them_too() {
    refuses(
        Runtime::Workerd,
        &[("login-", "sealed"), ("outline", "chapters")],
    )
    .await;
}

async fn refuses(runtime: Runtime, kinds: &[(&str, &str)]) {
    let (abs, fixture) = (mock().await, &Fixture::of(RELEASE_WITH_EVERY_KIND, runtime));
    for (name, field) in kinds {
        eprintln!("a newer {name}… with {field}");
        // By then the leases have run out.
        let state = fixture.state_after(11);
        let is_of_kind = |record: &Record| {
            let fields: Value = serde_json::from_slice(&record.bytes()).unwrap_or_default();
            // A job has attempts too.
            record.name.starts_with(name)
                && fields.get(field).is_some()
                && (record.name == "job") == (*name == "job")
        };
        let newer = Vec::from_iter(files::records(state.path()).into_iter().filter(is_of_kind));
        assert!(!newer.is_empty());
        for record in &newer {
            make_newer(record);
        }

        let mut home = fixture.start(&abs, state.path()).await;
        let said = use_and_remove_everything(&home, &fixture.known()).await;
        // Background work has only the log to say it in.
        if !said.contains(REFUSAL) {
            assert_eq!(*name, "part-", "{said}");
            eventually("the refusal", || home.server().log().contains(REFUSAL)).await;
        }
        let end = TempDir::new().unwrap();
        fixture.save(&mut home, end.path());
        for record in newer {
            let later =
                |path: &std::path::Path| end.path().join(path.strip_prefix(state.path()).unwrap());
            assert!(later(&record.head).exists(), "{} was changed", record.name);
            assert!(fs::read(later(&record.value)).unwrap() == record.bytes());
        }
    }
}

/// A confirmation's name depends on the release, so today's build has to write it.
#[tokio::test]
async fn a_newer_confirmation_is_refused_and_left() {
    let abs = Abs::mocked(Options::default()).await;
    let mut home = Household::new(&abs, Runtime::ProgramHttp);
    home.start().await;
    let deletion = json!({"collection_id": abs.ids.collections.values().next()});
    let confirmed = home.confirmation("delete_collection", deletion).await;
    home.kill();
    let mut newer = files::records(home.state());
    newer.retain(|record| record.name.starts_with("confirmation-"));
    newer.iter().for_each(make_newer);

    home.start().await;
    let refusal = home
        .try_call(MCP_TOKEN, "delete_collection", confirmed)
        .await;
    assert!(refusal.to_string().contains(REFUSAL), "{refusal}");
    for record in newer {
        assert!(record.head.exists(), "{} was changed", record.name);
    }
}

fn make_newer(record: &Record) {
    let fields: Value = serde_json::from_slice(&record.bytes()).unwrap();
    let fields = fields.with(json!({"format": 99, "novelty": 1}));
    fs::write(&record.value, fields.to_string()).unwrap();
}

/// Gives all that the server said.
async fn use_and_remove_everything(home: &Household<'_>, known: &Known) -> String {
    let (mut browser, app) = (known.browser(home), &known.apps[0]);
    let cancel =
        json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 1}});
    let mut results = vec![
        home.try_call(&app.access, "get_me", json!({})).await,
        home.try_refresh(app).await,
        known.in_session(home, known.answer()).await.1,
        known.in_session(home, cancel).await.1,
    ];
    let calls = [
        ("add_document", json!({"text": "Words."})),
        ("list_documents", json!({"q": "Finished"})),
        ("get_audiobook", json!({"audiobook_id": known.finished})),
        (
            "create_audiobook",
            json!({"document_id": known.documents[0]["documentId"]}),
        ),
    ];
    for (tool, arguments) in calls {
        results.push(home.try_call(MCP_TOKEN, tool, arguments).await);
    }
    let audio = format!("/audiobooks/{}/audio.mp3", known.finished.text());
    let mut pages = vec![
        browser.get(&audio, &[]).await.text().await,
        browser.get(&App::request(&app.id), &[]).await.text().await,
        home.try_sign_in(&mut home.browser()).await.text().await,
    ];
    for document in &known.documents {
        results.push(home.try_delete(&document["documentId"]).await);
    }
    for action in ["/account/disconnect", "/sign-out"] {
        pages.push(
            browser
                .try_submit("/account", action, &[("app", &app.id)])
                .await
                .text()
                .await,
        );
    }
    format!(
        "{}{}",
        json!(results),
        String::from_iter(pages.into_iter().flatten())
    )
}
