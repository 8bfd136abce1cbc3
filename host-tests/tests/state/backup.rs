//! The commands in `docs/guide/backup.md`, as they stand there, and what it says of a restore.

use std::fs;
use std::path::Path;
use std::process::Command;

use host_tests::harness::{Abs, Runtime};
use host_tests::json::Json;
use host_tests::mock::Options;
use host_tests::mock::speech::book;
use serde_json::json;

use crate::household::Household;

/// Runs the block of commands that holds `command`.
fn follow_docs(command: &str, directory: &Path) {
    let blocks = include_str!("../../../docs/guide/backup.md")
        .split("```sh\n")
        .skip(1);
    let mut blocks = blocks.filter_map(|rest| rest.split("```").next());
    let block = blocks.find(|block| block.contains(command)).unwrap();
    let mut shell = Command::new("sh");
    shell
        .args(["-ec", block])
        .current_dir(directory)
        .env("MCP_STATE_DIR", directory.join("state"));
    assert!(shell.status().unwrap().success());
}

#[tokio::test]
async fn a_restore_brings_back_the_moment_of_the_backup() {
    let (abs, directory) = (
        Abs::mocked(Options::default()).await,
        tempfile::tempdir().unwrap(),
    );
    let mut home = Household::new(&abs, Runtime::ProgramHttp);
    let state = directory.path().join("state");
    home.launch = home.launch.set("MCP_STATE_DIR", state.to_str().unwrap());
    home.start().await;
    let (browser, text) = (home.signed_in().await, book(2, 2));
    let idle = home.connect(&browser).await;
    let mut busy = home.connect(&home.signed_in().await).await;
    let mut with_key = home.browser();
    with_key.sign_in("/account", home.account()).await;
    let disconnected = home.connect(&with_key).await;
    let document = home.add("Kept", &text).await;
    let audiobook = home.narrate(&document).await;
    let audio = home.download(&browser, &audiobook).await;
    home.kill();
    follow_docs("tar -czf", directory.path());

    home.start().await;
    home.refresh(&mut busy).await;
    let app = [("app", &*disconnected.id)];
    home.again(&browser)
        .submit("/account", "/account/disconnect", &app)
        .await;
    assert_eq!(
        home.try_refresh(&disconnected).await["error"],
        "invalid_grant"
    );
    assert_eq!(home.try_delete(&document).await["deleted"], true);
    home.add("Later", "Words.").await;
    home.kill();
    follow_docs("tar -xzf", directory.path());
    fs::remove_dir_all(state.with_extension("old")).unwrap();

    home.start().await;
    assert_eq!(home.download(&browser, &audiobook).await, audio);
    let listed = home.call("list_documents", json!({})).await;
    assert_eq!(listed["documents"].each("title"), ["Kept"]);
    home.assert_works(&idle).await;
    home.assert_works(&disconnected).await;
    assert_eq!(home.try_refresh(&busy).await["error"], "invalid_grant");

    home.kill();
    home.launch = home
        .launch
        .secret("AUTH_SECRET", &"another secret ".repeat(3));
    home.start().await;
    assert_eq!(
        home.try_refresh(&disconnected).await["error"],
        "invalid_grant"
    );
    assert_eq!(
        home.download(&home.signed_in().await, &audiobook).await,
        audio
    );
}
