//! The document's page, the download and the saved voice, as a browser sees them.

use host_tests::harness::{BASE_URL, Browser, header};
use host_tests::mock::Fault;
use reqwest::Method;

use super::*;

on_servers!(the_owner_downloads_one_mp3_whole_or_in_ranges_and_nobody_else_can);

pub(crate) fn with_sign_in(studio: &Studio) -> Launch {
    let launch = studio.launch.clone().set("BASE_URL", BASE_URL);
    launch.secret("AUTH_SECRET", "test-auth-secret-0123456789abcdefghijk")
}

async fn the_owner_downloads_one_mp3_whole_or_in_ranges_and_nobody_else_can(runtime: Runtime) {
    let studio = Studio::on(runtime).await;
    let (client, text) = (with_sign_in(&studio).connect().await, book(3, 2));
    let document = client
        .call("add_document", json!({"title": "<b>Tides", "text": text}))
        .await;
    let created = client
        .call(
            "create_audiobook",
            json!({"document_id": document["documentId"]}),
        )
        .await;
    assert_eq!(
        [&created["webUrl"], &created["webDownloadUrl"]],
        [&document["webUrl"], &Value::Null]
    );
    let ready = wait_for(&client, &created, "webDownloadUrl").await;
    let (page, download) = (ready["webUrl"].text(), ready["webDownloadUrl"].text());
    let file = format!("{download}/audio.mp3");

    let mut stranger = Browser::at(&client.server);
    assert_eq!(stranger.get(&file, &[]).await.status(), 303);
    stranger.sign_in(page, studio.abs.account("root")).await;
    for address in [page, download, &file] {
        let refusal = stranger.get(address, &[]).await;
        assert_eq!(refusal.status(), 404);
        let said = refusal.text().await.unwrap();
        assert!(
            said.contains("Switch account") && !said.contains("Tides"),
            "{said}"
        );
    }

    let mut owner = Browser::at(&client.server);
    assert_eq!(owner.sign_in(download, &studio.account).await, download);
    let path = file.trim_start_matches(BASE_URL);
    assert!(owner.read(download).await.contains(&format!("url={path}")));
    let shown = owner.read(page).await;
    assert!(
        shown.contains("<audio") && shown.contains("Chapter 3.") && !shown.contains("<b>"),
        "{shown}"
    );

    let response = owner.get(&file, &[]).await;
    let length = header(&response, "content-length");
    let whole = response.bytes().await.unwrap();
    assert_eq!(whole.len().to_string(), length);
    assert_says(&speech::heard(&whole), &text);
    let head = owner.send(Method::HEAD, &file, &[], String::new()).await;
    assert_eq!(header(&head, "content-length"), length);
    let part = owner.get(&file, &[("range", "bytes=100-4999")]).await;
    assert_eq!(
        header(&part, "content-range"),
        format!("bytes 100-4999/{length}")
    );
    assert_eq!(
        (part.status().as_u16(), part.bytes().await.unwrap()),
        (206, whole.slice(100..5000))
    );
    assert_eq!(
        owner
            .get(&file, &[("range", &format!("bytes={length}-"))])
            .await
            .status(),
        416
    );
}

#[tokio::test]
async fn a_saved_voice_is_used_and_the_page_shows_progress() {
    let studio = Studio::on(Runtime::ProgramHttp).await;
    studio.provider.inject(Fault::Stall.on(SPEECH));
    let client = with_sign_in(&studio).connect().await;
    let mut browser = Browser::at(&client.server);
    browser.sign_in("/account", &studio.account).await;
    browser
        .submit(
            "/account",
            "/account/narration",
            &[("model", "mock/large"), ("voice", " cloned ")],
        )
        .await;
    assert!(
        browser
            .read("/account")
            .await
            .contains(r#"value="mock/large" selected"#)
    );

    let created = client
        .call("create_audiobook", request_for(&client, "Words.").await)
        .await;
    assert_eq!([&created["model"], &created["voice"]], ["large", "cloned"]);
    let shown = browser.read(created["webUrl"].text()).await;
    assert!(
        shown.contains("<progress") && shown.contains("refresh") && !shown.contains("<audio"),
        "{shown}"
    );
}

#[tokio::test]
async fn the_pages_list_10_documents_and_20_audiobooks() {
    let studio = Studio::on(Runtime::ProgramHttp).await;
    let client = with_sign_in(&studio).connect().await;
    let mut document = Value::Null;
    for number in 0..11 {
        let source = json!({"text": format!("Tale {number}.")});
        document = client.call("add_document", source).await;
    }
    for number in 0..21 {
        let order = json!({"document_id": document["documentId"], "voice": format!("v{number}")});
        let created = client.call("create_audiobook", order).await;
        wait_for(&client, &created, "webDownloadUrl").await;
    }
    let mut browser = Browser::at(&client.server);
    browser.sign_in("/account", &studio.account).await;
    let account = browser.read("/account").await;
    assert_eq!(account.matches(r#"href="/documents/"#).count(), 10);
    let page = browser.read(document["webUrl"].text()).await;
    assert_eq!(page.matches("<progress").count(), 20);
}
