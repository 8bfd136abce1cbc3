//! The upload, and what it takes.

use host_tests::mock::Fault;

use super::*;

#[tokio::test]
async fn nothing_is_spoken_for_an_upload_that_cannot_happen() {
    let studio = Studio::on(Runtime::Program).await;
    let without_permission = &studio.abs.account("user").api_key;
    for (launch, cause) in [
        (
            studio.launch.clone().unset("NARRATION_LIBRARY"),
            "NARRATION_LIBRARY",
        ),
        (
            studio.launch.clone().set("NARRATION_LIBRARY", "Podcasts"),
            "book library",
        ),
        (
            studio
                .launch
                .clone()
                .secret("AUDIOBOOKSHELF_API_KEY", without_permission),
            "upload permission",
        ),
    ] {
        let client = launch.connect().await;
        client
            .refused("create_audiobook", request_for(&client, "Words.").await)
            .await
            .mentions(&[cause]);
    }
    assert_eq!(studio.take_inputs(), [""; 0]);
}

#[tokio::test]
async fn a_worker_with_no_way_to_hand_over_the_audio_makes_none() {
    let studio = Studio::on(Runtime::Workerd).await;
    let client = studio.launch.connect().await;
    let request = request_for(&client, "Words.")
        .await
        .with(json!({"add_to_library": false}));
    client
        .refused("create_audiobook", request)
        .await
        .mentions(&["BASE_URL"]);
    assert_eq!(studio.take_inputs(), [""; 0]);
}

#[tokio::test]
async fn a_book_goes_into_a_new_folder_only_when_asked_and_with_no_new_speech() {
    let studio = Studio::on(Runtime::Program).await;
    let (client, text) = (studio.launch.connect().await, book(2, 1));
    let request = request_for(&client, &text).await;
    let created = client
        .call(
            "create_audiobook",
            json!({"document_id": request["document_id"]}),
        )
        .await;
    wait_for(&client, &created, "durationSeconds").await;
    assert!(studio.abs.mock().edit(|state| state.files.is_empty()));

    let folder = format!("A Tale 物語 ({}", &created["audiobookId"].text()[..8]);
    studio.abs.mock().edit(|state| {
        state
            .files
            .insert(format!("{folder})/metadata.json"), "theirs".into())
    });
    studio
        .abs
        .mock()
        .inject(Fault::status(403).on("/api/upload").after(2).times(1));
    let second = client.call("create_audiobook", request.clone()).await;
    assert!(second["libraryWarning"].text().contains("second copy"));
    let refused = wait_for(&client, &created, "libraryItemId").await;
    assert_eq!(
        [&refused["status"], &refused["libraryStatus"]],
        ["ready", "failed"]
    );

    client.call("create_audiobook", request.clone()).await;
    let added = wait_for(&client, &created, "libraryItemId").await;
    assert_eq!(
        client.call("create_audiobook", request).await["libraryItemId"],
        added["libraryItemId"]
    );
    let item = format!("/api/items/{}", added["libraryItemId"].text());
    assert_eq!(
        studio.abs.api(&studio.account).get(&item).await["relPath"],
        format!("{folder}-2)")
    );
    let files = studio.abs.mock().edit(|state| state.files.clone());
    assert_eq!(
        (files.len(), &*files[&format!("{folder})/metadata.json")]),
        (4, &b"theirs"[..])
    );
    let metadata: Value =
        serde_json::from_slice(&files[&format!("{folder}-2)/metadata.json")]).unwrap();
    assert_eq!(
        metadata["chapters"].each("title"),
        ["Chapter 1.", "Chapter 2."]
    );
    assert_says(&studio.heard_in_library().concat(), &text);
    assert_eq!(studio.take_inputs().len(), 2);
}

#[tokio::test]
async fn an_upload_that_is_answered_but_not_saved_gives_no_item() {
    let studio = Studio::on(Runtime::Program).await;
    studio
        .abs
        .mock()
        .inject(Fault::status(200).on("/api/upload").after(2));
    let client = studio.launch.connect().await;
    let created = client
        .call("create_audiobook", request_for(&client, &book(2, 1)).await)
        .await;
    patiently("the upload to end", async {
        while wait_for(&client, &created, "durationSeconds").await["libraryStatus"] != "scanning" {}
    })
    .await;
    assert_eq!(
        wait_for(&client, &created, "durationSeconds").await["libraryItemId"],
        Value::Null
    );
}

#[tokio::test]
async fn a_resumed_job_is_uploaded_only_if_that_call_asks_for_it() {
    let studio = Studio::on(Runtime::Program).await;
    studio
        .provider
        .inject(Fault::status(402).on(SPEECH).times(1));
    let client = studio.launch.connect().await;
    let request = request_for(&client, "A diary.").await;
    let created = client.call("create_audiobook", request.clone()).await;
    let failed = wait_for(&client, &created, "failure").await;
    assert!(failed["failure"].text().contains("with add_to_library"));
    assert_eq!(
        [failed.get("libraryStatus"), failed.get("exportCommand")],
        [None; 2]
    );
    client
        .call(
            "create_audiobook",
            request.with(json!({"add_to_library": false})),
        )
        .await;
    let ready = wait_for(&client, &created, "durationSeconds").await;
    assert_eq!(
        (ready["status"].text(), ready.get("libraryStatus")),
        ("ready", None)
    );
}

#[tokio::test]
async fn an_upload_that_may_have_made_audiobookshelf_exit_is_not_repeated_unasked() {
    let studio = Studio::on(Runtime::Program).await;
    studio
        .abs
        .mock()
        .inject(Fault::Reset.on("/api/upload").times(1));
    let client = studio.launch.connect().await;
    let request = request_for(&client, "Words.").await;
    let created = client.call("create_audiobook", request.clone()).await;
    let failed = wait_for(&client, &created, "libraryItemId").await;
    assert!(
        failed["libraryFailure"].text().contains("read-only"),
        "{failed}"
    );
    assert!(studio.abs.mock().edit(|state| state.files.is_empty()));

    client.call("create_audiobook", request).await;
    let added = wait_for(&client, &created, "libraryItemId").await;
    assert_eq!(added["libraryStatus"], "added");
}
