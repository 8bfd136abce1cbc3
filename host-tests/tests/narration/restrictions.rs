//! A narration in the library is hidden from everyone from whom its source is.

use host_tests::harness::eventually;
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

    fn allow_only_tag(&self, tag: &str) {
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
async fn a_source_that_is_deleted_or_hidden_during_the_speech_stops_the_upload() {
    for is_deleted in [true, false] {
        let studio = Studio::on(Runtime::Program).await;
        studio.provider.inject(Fault::status(503).on(SPEECH));
        let client = studio.launch.connect().await;
        let request = studio.request_for_source(&client).await;
        let created = client.call("create_audiobook", request.clone()).await;
        eventually("the speech", || !studio.take_inputs().is_empty()).await;
        if is_deleted {
            let delete =
                |state: &mut State| state.items.retain(|item| item.id() != studio.source());
            studio.abs.mock().edit(delete);
        } else {
            studio.allow_only_tag("other");
        }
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
}
