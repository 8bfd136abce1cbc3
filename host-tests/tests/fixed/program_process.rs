//! The program as a process: its files and its signals.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use host_tests::harness::{Profile, Runtime, Scene, eventually, modern};
use host_tests::mock::Fault;
use serde_json::json;
use tempfile::TempDir;

use crate::mocked;

/// Returns how many files there are.
fn assert_private(path: &Path) -> usize {
    let mode = fs::metadata(path).unwrap().permissions().mode();
    assert_eq!(mode & 0o077, 0, "{}", path.display());
    match fs::read_dir(path) {
        Ok(entries) => entries
            .map(|entry| assert_private(&entry.unwrap().path()))
            .sum(),
        Err(_) => 1,
    }
}

#[tokio::test]
async fn state_is_for_its_owner_only() {
    let (abs, parent) = (mocked().await, TempDir::new().unwrap());
    let scene = Scene::set(&abs).await;
    let state = parent.path().join("new/state");
    let launch = abs.launch_on(Runtime::Program, &scene.account);
    let launch = launch.set("MCP_STATE_DIR", state.to_str().unwrap());
    let client = launch.connect_as(Profile::NO_DIALOGS).await;
    // Leaves a confirmation pending.
    client.outcome("delete_playlist", scene.deletion()).await;
    assert!(assert_private(&state) >= 2);
}

#[tokio::test]
async fn without_a_state_directory_stdio_warns_and_serve_does_not_start() {
    let (abs, file) = (mocked().await, tempfile::NamedTempFile::new().unwrap());
    let launch = |runtime| {
        let launch = abs.launch_on(runtime, abs.account("user"));
        launch.set("MCP_STATE_DIR", file.path().to_str().unwrap())
    };
    let client = launch(Runtime::Program).connect().await;
    assert_eq!(client.call("get_me", json!({})).await["username"], "user");
    eventually("a warning", || {
        client.server.log().contains("MCP_STATE_DIR")
    })
    .await;
    assert!(
        launch(Runtime::ProgramHttp)
            .refusal()
            .await
            .contains("MCP_STATE_DIR")
    );
}

#[tokio::test]
async fn sigterm_lets_a_call_finish_and_then_ends_the_process() {
    let abs = mocked().await;
    let launch = abs.launch_on(Runtime::ProgramHttp, abs.account("user"));
    let server = launch.start().await;
    let process = server.process_id().to_string();
    abs.mock()
        .inject(Fault::Delay(Duration::from_secs(2)).on("/"));

    let (http, call) = (server.http(), json!({"name": "get_me", "arguments": {}}));
    let call = modern(1, "tools/call", call);
    let ((_, response), ()) = tokio::join!(http.ask(&call), async {
        eventually("the call to start", || {
            !abs.mock().take_requests().is_empty()
        })
        .await;
        assert!(
            Command::new("kill")
                .arg(&process)
                .status()
                .unwrap()
                .success()
        );
    });
    assert_eq!(response["result"]["structuredContent"]["username"], "user");

    // Until its parent has waited for it, a process that has ended is listed in state Z.
    let state = || {
        Command::new("ps")
            .args(["-o", "state=", "-p", &process])
            .output()
    };
    eventually("the exit", || state().unwrap().stdout.starts_with(b"Z")).await;
}
