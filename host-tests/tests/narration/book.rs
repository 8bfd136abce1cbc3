//! The book that a listener gets: its chapters, its metadata and its cost. Also deleting one.

use host_tests::harness::eventually;
use host_tests::mock::{Fault, Reply};

use super::*;

on_servers!(
    deleting_an_audiobook_stops_its_job_and_the_same_request_then_starts_anew,
    a_provider_that_gives_only_wav_works,
);

#[tokio::test]
async fn chapters_by_the_books_numbers_are_one_audiobook_and_a_repeat_costs_nothing() {
    let studio = Studio::on(Runtime::Program).await;
    let launch = studio.launch.clone().set("SPEECH_MOCK_PRICE", "$1000");
    let client = launch.connect().await;
    let text = "# Foreword\n\nThanks.\n\n# Chapter 1\n\nOne.\n\n# Chapter 2\n\nSiobhan came.\n\n\
        # Chapter 3\n\nShe left.\n\n# Chapter 4\n\nFour.";
    let document = client.call("add_document", json!({"text": text})).await;
    let third = &document["chapters"][2];
    assert_eq!([&third["chapter"], &third["number"]], [3, 2]);
    let estimate =
        json!({"durationSeconds": 6, "cost": "$0.10", "allowanceCharactersLeft": 1_000_000});
    assert_eq!(document["estimate"], estimate);

    let request = json!({
        "document_id": document["documentId"], "add_to_library": true, "chapters": "2-3", "speed": 1.5,
        "instructions": "Calmly.", "pronunciations": [{"word": "Siobhan", "say": "Shivawn"}],
    });
    let created = client.call("create_audiobook", request.clone()).await;
    let estimate =
        json!({"durationSeconds": 2, "cost": "$0.05", "allowanceCharactersLeft": 999_956});
    assert_eq!(created["estimate"], estimate);
    let added = wait_for(&client, &created, "libraryItemId").await;
    assert_eq!(added["chapters"], "chapters 2-3");
    assert_eq!([&added["numChapters"], &added["chaptersReady"]], [2, 2]);
    assert_eq!(
        studio.heard_in_library(),
        ["Chapter 2.\nShivawn came.\n", "Chapter 3.\nShe left.\n"]
    );
    let sent = studio.provider.take_requests().pop().unwrap().body;
    assert_eq!(
        json!([sent["speed"], sent["instructions"]]),
        json!([1.5, "Calmly."])
    );

    let respelled = request.with(json!({"chapters": "Chapters 2 and 3"}));
    let again = client.call("create_audiobook", respelled).await;
    assert_eq!(again["libraryItemId"], added["libraryItemId"]);
    assert_eq!(studio.take_inputs(), [""; 0]);
}

#[tokio::test]
async fn the_librarys_copy_has_the_sources_cover_and_metadata() {
    let studio = Studio::on(Runtime::Program).await;
    let client = studio.launch.connect().await;
    let (source, api) = (studio.abs.ids.book("emma"), studio.abs.api(&studio.account));
    studio.abs.mock().edit(|state| {
        state.files.insert(source.into(), epub("<p>Handsome, clever and rich.</p>").into());
        let item = state.items.iter_mut().find(|item| item.id() == source).unwrap();
        item.contents = json!({"ebookFile": {"ebookFormat": "epub"}}).into();
        item.credits["series"] = json!([{"id": "s", "name": "Novels", "sequence": "4"}]);
        let media = &mut item.listed["media"];
        media["coverPath"] = json!("/cover.jpg");
        media["metadata"] = media["metadata"].take().with(json!({
            "description": "<p>1 &lt; 2</p><p><b>Rich</b></p>", "language": "English", "publishedYear": "1815",
            "subtitle": "A Novel", "genres": ["Comedy"], "publisher": "John Murray",
        }));
    });
    let document = client
        .call("add_document", json!({"library_item_id": source}))
        .await;
    let request = json!({"document_id": document["documentId"], "add_to_library": true});
    let created = client.call("create_audiobook", request).await;
    wait_for(&client, &created, "libraryItemId").await;

    let files = studio.abs.mock().edit(|state| state.files.clone());
    let file = |end| {
        files
            .iter()
            .find(|(path, _)| path.ends_with(end))
            .unwrap()
            .1
    };
    let metadata: Value = serde_json::from_slice(file("metadata.json")).unwrap();
    let authors =
        api.get(&format!("/api/items/{source}")).await["media"]["metadata"]["authors"].take();
    let expected = json!({
        "authors": authors.each("name"), "narrators": ["ann (synthetic voice)"], "series": ["Novels #4"],
        "description": "<p>1 &#60; 2</p>\n<p>Rich</p>\n", "publishedYear": "1815", "language": "English",
        "subtitle": "A Novel", "genres": ["Comedy"], "publisher": "John Murray",
    });
    assert_eq!(metadata.clone().with(expected), metadata);
    let cover = include_bytes!("../../src/mock/routes/cover.jpg");
    assert!(
        file(".mp3")
            .windows(cover.len())
            .any(|bytes| bytes == cover)
    );
}

async fn deleting_an_audiobook_stops_its_job_and_the_same_request_then_starts_anew(
    runtime: Runtime,
) {
    let studio = Studio::on(runtime).await;
    studio
        .provider
        .inject(Fault::Stall.on(SPEECH).after(1).times(3));
    let (client, text) = (studio.launch.connect().await, book(6, 1));
    let request = request_for(&client, &text).await;
    let created = client.call("create_audiobook", request.clone()).await;
    eventually("three parts in flight", || studio.provider.stalled() == 3).await;
    let audiobook = json!({"audiobook_id": created["audiobookId"]});
    let running = client.call("get_audiobook", audiobook.clone()).await;
    assert!(
        running["chaptersReady"] == 1 && running["secondsLeft"].is_u64(),
        "{running}"
    );

    let (deleted, question) = client
        .confirmed("delete_audiobook", audiobook.clone())
        .await;
    assert!(
        deleted["deleted"] == true && !question.contains("Tale") && question.contains("voice ann"),
        "{question}"
    );
    assert_eq!(
        client.refused("get_audiobook", audiobook).await.code,
        "not_found"
    );
    let listed = client.call("list_documents", json!({})).await;
    assert_eq!(
        (
            listed["total"].number(),
            listed["documents"][0].get("audiobookIds")
        ),
        (1.0, None)
    );

    eventually("the requests to be given up", || {
        studio.provider.stalled() == 0
    })
    .await;
    let again = client.call("create_audiobook", request).await;
    assert_eq!(again["charactersDone"], 0);
    wait_for(&client, &again, "libraryItemId").await;
    assert_says(&studio.heard_in_library().concat(), &text);
    assert_eq!(studio.take_inputs().len(), 4 + 6);
}

async fn a_provider_that_gives_only_wav_works(runtime: Runtime) {
    let studio = Studio::on(runtime).await;
    let wav = Reply::new(200, "audio/wav", speech::streamed_wav(3));
    studio.provider.inject(Fault::Reply(wav).on(SPEECH));
    let client = studio.launch.connect().await;
    let created = client
        .call("create_audiobook", request_for(&client, "Words.").await)
        .await;
    let added = wait_for(&client, &created, "libraryItemId").await;
    assert_eq!(
        json!([added["libraryStatus"], added["durationSeconds"]]),
        json!(["added", 3])
    );
    assert_eq!(studio.take_inputs().len(), 1);
}
