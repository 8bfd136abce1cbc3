//! Who may use the pages, and the audio that they serve. `js/pages.test.ts` uses them in Chromium.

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
    assert_eq!(created["webDownloadUrl"], Value::Null);
    let ready = wait_for(&client, &created, "webDownloadUrl").await;
    let (page, download) = (ready["webUrl"].text(), ready["webDownloadUrl"].text());
    let file = format!("{download}/audio.mp3");

    let mut stranger = Browser::at(&client.server);
    assert_eq!(stranger.get(&file, &[]).await.status(), 303);
    stranger.sign_in(page, studio.abs.account("root")).await;
    let (chapter, deletion) = (format!("{file}?chapter=1"), format!("{download}/delete"));
    let document = document["webUrl"].text();
    for address in [document, page, download, &file, &chapter, &deletion] {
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
    assert!(page.ends_with(&header(&owner.get(download, &[]).await, "location")));
    let start = format!("url={}", file.trim_start_matches(BASE_URL));
    assert!(owner.read(page).await.contains(&start));
    let shown = owner.read(page).await;
    assert!(
        shown.contains("<audio") && shown.contains("Chapter 3.") && !shown.contains("<b>"),
        "{shown}"
    );
    assert!(!shown.contains(&start));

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

/// Returns the addresses of the forms that delete or retry an audiobook, and delete its document.
fn changes_to(audiobook: &Value) -> [String; 3] {
    let (id, document) = (
        audiobook["audiobookId"].text(),
        audiobook["documentId"].text(),
    );
    [
        format!("/audiobooks/{id}/retry"),
        format!("/audiobooks/{id}/delete"),
        format!("/documents/{document}/delete"),
    ]
}

async fn failed_audiobook(studio: &Studio, client: &Client) -> Value {
    studio.provider.inject(Fault::status(400).on(SPEECH));
    let request = request_for(client, "Words.").await;
    let created = client.call("create_audiobook", request).await;
    let failed = wait_for(client, &created, "failure").await;
    studio.provider.clear_faults();
    studio.take_inputs();
    failed
}

#[tokio::test]
async fn only_the_owners_own_form_changes_or_spends_anything() {
    let studio = Studio::on(Runtime::ProgramHttp).await;
    let client = with_sign_in(&studio).connect().await;
    let failed = failed_audiobook(&studio, &client).await;
    let (mut owner, mut stranger) = (Browser::at(&client.server), Browser::at(&client.server));
    owner.sign_in("/account", &studio.account).await;
    stranger
        .sign_in("/account", studio.abs.account("root"))
        .await;

    let changes = changes_to(&failed);
    let voice = ["/account/narration", "/account/narration/sample"];
    for action in changes.iter().map(String::as_str).chain(voice) {
        let without_token = owner.post(action, &[("voice", "ann")]).await;
        assert_eq!(without_token.status(), 403, "{action}");
        owner.get(&format!("{action}?voice=ann"), &[]).await;
    }
    for action in &changes {
        let refusal = stranger.try_submit("/account", action, &[]).await;
        assert_eq!(refusal.status(), 404, "{action}");
    }
    assert_eq!(wait_for(&client, &failed, "failure").await, failed);
    assert!(studio.take_inputs().is_empty());
}

#[tokio::test]
async fn a_read_only_server_offers_and_makes_no_change() {
    let studio = Studio::on(Runtime::ProgramHttp).await;
    let launch = with_sign_in(&studio);
    let failed = failed_audiobook(&studio, &launch.clone().connect().await).await;
    let client = launch
        .set("AUDIOBOOKSHELF_READ_ONLY", "true")
        .connect()
        .await;
    let mut owner = Browser::at(&client.server);
    owner.sign_in("/account", &studio.account).await;
    for page in ["/documents", failed["webUrl"].text()] {
        let shown = owner.read(page).await;
        assert!(
            shown.contains("Failed") && !shown.contains("/delete") && !shown.contains("/retry")
        );
    }
    for action in changes_to(&failed) {
        let refusal = owner.try_submit("/account", &action, &[]).await;
        assert!(refusal.text().await.unwrap().contains("read-only"));
    }
    assert_eq!(wait_for(&client, &failed, "failure").await, failed);
}

#[tokio::test]
async fn a_retried_job_still_goes_into_the_library() {
    let studio = Studio::on(Runtime::ProgramHttp).await;
    let client = with_sign_in(&studio).connect().await;
    let failed = failed_audiobook(&studio, &client).await;
    let mut owner = Browser::at(&client.server);
    owner.sign_in("/account", &studio.account).await;
    let [retry, ..] = changes_to(&failed);
    owner.submit(failed["webUrl"].text(), &retry, &[]).await;
    owner.submit("/account", "/sign-out", &[]).await;
    let added = wait_for(&client, &failed, "libraryItemId").await;
    assert_eq!(added["libraryStatus"], "added");
}

#[tokio::test]
async fn a_hidden_document_is_listed_without_its_title_and_can_be_deleted() {
    let studio = Studio::on(Runtime::ProgramHttp).await;
    let client = with_sign_in(&studio).connect().await;
    let request = studio.request_for_source(&client).await;
    let mut owner = Browser::at(&client.server);
    owner.sign_in("/account", &studio.account).await;
    let deletion = format!("/documents/{}/delete", request["document_id"].text());
    assert!(owner.read("/documents?q=flat").await.contains(&deletion));

    studio.allow_only_tag("family");
    assert!(!owner.read("/documents?q=flat").await.contains(&deletion));
    for page in ["/documents", &deletion] {
        let shown = owner.read(page).await;
        assert!(shown.contains("A hidden book") && !shown.contains("Flatland"));
    }
    owner.submit(&deletion, &deletion, &[]).await;
    assert_eq!(client.call("list_documents", json!({})).await["total"], 0);
}

#[tokio::test]
async fn the_pages_list_20_documents_or_audiobooks_at_a_time() {
    let studio = Studio::on(Runtime::ProgramHttp).await;
    let client = with_sign_in(&studio).connect().await;
    let mut document = Value::Null;
    for number in 0..21 {
        let source =
            json!({"title": format!("Tale {number}"), "text": "# A\n\nWords.\n\n".repeat(21)});
        document = client.call("add_document", source).await;
    }
    for number in 1..=21 {
        let order = json!({"document_id": document["documentId"], "chapter": number});
        let created = client.call("create_audiobook", order).await;
        wait_for(&client, &created, "webDownloadUrl").await;
    }
    let mut browser = Browser::at(&client.server);
    browser.sign_in("/account", &studio.account).await;
    for list in ["/documents", document["webUrl"].text()] {
        for (page, rows) in [("0", 20), ("x", 20), ("2", 1), ("99", 1)] {
            let shown = browser.read(&format!("{list}?page={page}")).await;
            assert_eq!(shown.matches(r#"class="title""#).count(), rows, "{page}");
        }
    }
}

#[tokio::test]
async fn a_documents_page_tells_audiobooks_apart_by_their_options() {
    let studio = Studio::on(Runtime::ProgramHttp).await;
    let client = with_sign_in(&studio).connect().await;
    let text =
        "# My Book\n\nBy Jane Doe\n\n## The Storm\n\nIt rained.\n\n## The Calm\n\nIt stopped.";
    let document = client.call("add_document", json!({"text": text})).await;
    assert_eq!(document["chapters"][1]["number"], 1);
    let order = json!({
        "document_id": document["documentId"], "speed": 1.5, "instructions": "<b>Calmly",
        "pronunciations": [{"word": "Doe", "say": "Dough"}],
    });
    client.call("create_audiobook", order).await;
    let mut browser = Browser::at(&client.server);
    browser.sign_in("/account", &studio.account).await;
    let shown = browser.read(document["webUrl"].text()).await;
    let options = "1.5× speed · “&#60;b&#62;Calmly” · Doe as “Dough”";
    assert!(shown.contains(options), "{shown}");
}
