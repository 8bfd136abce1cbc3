//! A narration in the library is hidden from everyone from whom its source is.

use host_tests::harness::{BASE_URL, Browser, eventually};
use host_tests::mock::Fault;

use super::*;

impl Studio {
    fn restrict_source(&self, explicit: bool, tags: &[&str]) {
        self.abs.mock().edit(|state| {
            let media = &mut state.item_mut(self.source()).listed["media"];
            media["metadata"]["explicit"] = json!(explicit);
            media["tags"] = json!(tags);
        });
    }

    pub(crate) fn allow_only_tag(&self, tag: &str) {
        self.abs.mock().edit(|state| {
            let user = &mut state.user_mut(&self.account.username).record;
            user["permissions"]["accessAllTags"] = json!(false);
            user["itemTagsSelected"] = json!([tag]);
        });
    }

    async fn restrictions_of_copy(&self, client: &Client, created: &Value) -> Value {
        let added = wait_for(client, created, "libraryItemId").await;
        let path = format!("/api/items/{}", added["libraryItemId"].text());
        let item = self.abs.api(&self.account).get(&path).await;
        json!([item["media"]["metadata"]["explicit"], item["media"]["tags"]])
    }
}

#[tokio::test]
async fn a_copy_gets_the_restrictions_that_its_source_has_when_the_audio_is_sent() {
    let studio = Studio::on(Runtime::Program).await;
    let client = studio.launch.connect().await;
    let request = studio.request_for_source(&client).await;
    // The description is sent, and the track has to wait.
    let busy = Fault::status(502).on("/api/upload").after(1);
    studio.abs.mock().inject(busy);
    let created = client.call("create_audiobook", request).await;
    wait_for(&client, &created, "retrying").await;
    studio.restrict_source(true, &["adult", "Ünï \"x\""]);
    studio.abs.mock().clear_faults();
    assert_eq!(
        studio.restrictions_of_copy(&client, &created).await,
        json!([true, ["adult", "Ünï \"x\""]])
    );
}

#[tokio::test]
async fn a_user_with_allowed_tags_uploads_only_what_they_would_see() {
    let studio = Studio::on(Runtime::Program).await;
    studio.allow_only_tag("family");
    studio.restrict_source(false, &["family"]);
    let client = studio.launch.connect().await;
    let untagged = request_for(&client, "Words.").await;
    let refusal = client.refused("create_audiobook", untagged).await;
    refusal.mentions(&["their own upload", "download"]);
    assert_eq!(studio.take_inputs(), [""; 0]);

    let request = studio.request_for_source(&client).await;
    let created = client.call("create_audiobook", request).await;
    assert_eq!(
        studio.restrictions_of_copy(&client, &created).await,
        json!([false, ["family"]])
    );
}

#[tokio::test]
async fn nothing_is_spoken_for_a_library_that_would_ignore_the_restrictions() {
    let studio = Studio::on(Runtime::Program).await;
    studio.restrict_source(true, &[]);
    studio.abs.mock().edit(|state| {
        for library in &mut state.libraries {
            library["settings"]["metadataPrecedence"] = json!(["folderStructure"]);
        }
    });
    let client = studio.launch.connect().await;
    let request = studio.request_for_source(&client).await;
    let refusal = client.refused("create_audiobook", request).await;
    refusal.mentions(&["metadata.json"]);
    assert_eq!(studio.take_inputs(), [""; 0]);
}

#[tokio::test]
async fn a_source_that_is_deleted_during_the_speech_stops_only_the_upload() {
    let studio = Studio::on(Runtime::Program).await;
    studio.provider.inject(Fault::status(503).on(SPEECH));
    let client = studio.launch.connect().await;
    let request = studio.request_for_source(&client).await;
    let created = client.call("create_audiobook", request.clone()).await;
    eventually("the speech", || !studio.take_inputs().is_empty()).await;
    let delete = |state: &mut State| state.items.retain(|item| item.id() != studio.source());
    studio.abs.mock().edit(delete);
    studio.provider.clear_faults();
    let status = wait_for(&client, &created, "libraryFailure").await;
    assert_eq!(status["status"], "ready");
    assert!(
        status["libraryFailure"]
            .text()
            .contains("deleted or is hidden")
    );
    assert_eq!(studio.heard_in_library(), [""; 0]);
    let refusal = client.refused("create_audiobook", request).await;
    refusal.mentions(&["deleted or is hidden"]);
}

#[tokio::test]
async fn a_document_is_withheld_while_its_source_is_hidden_and_can_be_deleted() {
    let studio = Studio::on(Runtime::ProgramHttp).await;
    let client = pages::with_sign_in(&studio).connect().await;
    let upload = studio.request_for_source(&client).await;
    let document = json!({"document_id": upload["document_id"]});
    let created = client.call("create_audiobook", document.clone()).await;
    let ready = wait_for(&client, &created, "webDownloadUrl").await;
    let (page, download) = (ready["webUrl"].text(), ready["webDownloadUrl"].text());
    let (file, list) = (
        format!("{download}/audio.mp3"),
        format!("{BASE_URL}/documents"),
    );
    let mut browser = Browser::at(&client.server);
    browser.sign_in(page, &studio.account).await;

    studio.allow_only_tag("family");
    let listed = client
        .call("list_documents", json!({"q": upload["document_id"]}))
        .await;
    let listed = &listed["documents"][0];
    assert_eq!(listed["sourceHidden"], true);
    assert_eq!(
        ["title", "author", "chapters"].map(|field| listed.get(field)),
        [None; 3]
    );
    let search = async || {
        client
            .call("list_documents", json!({"q": "Flatland"}))
            .await
    };
    assert_eq!(search().await["total"], 0);
    for (tool, arguments) in [
        ("create_audiobook", document.clone()),
        ("create_audiobook", upload),
        (
            "get_audiobook",
            json!({"audiobook_id": created["audiobookId"]}),
        ),
    ] {
        client
            .refused(tool, arguments)
            .await
            .mentions(&["withheld"]);
    }
    for address in [page, download, &file] {
        assert_eq!(browser.get(address, &[]).await.status(), 403);
    }
    assert!(!browser.read(&list).await.contains("Flatland"));

    studio.restrict_source(false, &["family"]);
    assert_eq!(search().await["total"], 1);
    assert_eq!(browser.get(&file, &[]).await.status(), 200);
    assert!(browser.read(&list).await.contains("Flatland"));

    studio.restrict_source(false, &[]);
    let (deleted, _) = client.confirmed("delete_document", document).await;
    assert_eq!(
        (&deleted["deleted"], deleted.get("title")),
        (&json!(true), None)
    );
}

#[tokio::test]
async fn the_speech_stops_when_its_source_is_hidden() {
    let studio = Studio::on(Runtime::Program).await;
    studio.provider.inject(Fault::status(503).on(SPEECH));
    let client = studio.launch.connect().await;
    let request = studio.request_for_source(&client).await;
    let created = client.call("create_audiobook", request).await;
    wait_for(&client, &created, "retrying").await;
    studio.allow_only_tag("family");
    let has_failed = || client.server.log().contains(r#""outcome":"failed""#);
    eventually("the job to fail", has_failed).await;
    studio.restrict_source(false, &["family"]);
    let status = wait_for(&client, &created, "failure").await;
    assert!(status["failure"].text().contains("withheld"));
}
