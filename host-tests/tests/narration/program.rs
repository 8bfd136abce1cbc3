//! The program on stdio: work that outlives a client, and `export`.

use host_tests::harness::eventually;
use host_tests::mock::Fault;

use super::*;

#[tokio::test]
async fn the_next_start_finishes_a_job_and_export_writes_it_for_its_owner() {
    let studio = Studio::on(Runtime::Program).await;
    let directory = tempfile::tempdir().unwrap();
    studio
        .provider
        .inject(Fault::Stall.on(SPEECH).after(1).times(3));
    let (client, text) = (studio.launch.connect().await, book(2, 5));
    let document = client
        .call("add_document", json!({"title": "Tides", "text": text}))
        .await;
    let created = client
        .call(
            "create_audiobook",
            json!({"document_id": document["documentId"]}),
        )
        .await;
    let id = created["audiobookId"].text();
    assert_eq!(
        created["exportCommand"],
        format!("audiobookshelf-mcp export {id}")
    );
    let export = ["export", id, directory.path().to_str().unwrap()];
    eventually("three parts in flight", || studio.provider.stalled() == 3).await;
    drop(client);
    let (succeeded, said) = studio.launch.run(&export).await;
    assert!(!succeeded && said.contains("not ready"), "{said}");

    let client = studio.launch.connect().await;
    eventually("the job to finish unasked", || {
        client.server.log().contains(r#""outcome":"ready""#)
    })
    .await;
    let other = studio.launch.clone().secret(
        "AUDIOBOOKSHELF_API_KEY",
        &studio.abs.account("root").api_key,
    );
    let (succeeded, said) = other.run(&export).await;
    assert!(!succeeded && said.contains("MCP_STATE_DIR"), "{said}");
    assert_eq!(
        studio.launch.run(&export).await,
        (true, "Tides.mp3\n".into())
    );
    let (succeeded, said) = studio.launch.run(&export).await;
    assert!(!succeeded && said.contains("exists already"), "{said}");
    assert_says(
        &speech::heard(&std::fs::read(directory.path().join("Tides.mp3")).unwrap()),
        &text,
    );
}
