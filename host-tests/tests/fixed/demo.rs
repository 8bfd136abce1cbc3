//! The two binaries of this package.

use std::process::Stdio;

use host_tests::harness::{Api, Launch, Runtime, patiently, program};
use host_tests::ids::Ids;
use serde_json::json;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};

use crate::mocked;

fn command(executable: &str) -> Command {
    let mut command = Command::new(executable);
    command
        .env_clear()
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .kill_on_drop(true);
    command.envs(
        ["HOME", "CARGO_TARGET_DIR"]
            .into_iter()
            .filter_map(|name| Some((name, std::env::var_os(name)?))),
    );
    command
}

/// Leaves the pipe open, so that the child can go on printing.
async fn line_starting(start: &str, child: &mut Child) -> String {
    let mut lines = BufReader::new(child.stdout.as_mut().unwrap()).lines();
    loop {
        let line = patiently(start, lines.next_line())
            .await
            .unwrap()
            .expect("more output");
        if line.starts_with(start) {
            return line;
        }
    }
}

#[tokio::test]
async fn the_line_that_the_demo_prints_connects_a_client() {
    let mut demo = command(env!("CARGO_BIN_EXE_demo"))
        .arg("--stay")
        .spawn()
        .unwrap();
    let words = shlex::split(&line_starting("claude mcp add", &mut demo).await).unwrap();
    assert_eq!(
        words[words.len() - 2..],
        ["--", program().to_str().unwrap()]
    );
    let settings = words
        .windows(2)
        .filter(|pair| pair[0] == "-e")
        .map(|pair| pair[1].split_once('=').unwrap());
    let launch = settings.fold(Launch::new(Runtime::Program), |launch, (name, value)| {
        launch.set(name, value)
    });
    assert_eq!(
        launch.connect().await.call("get_me", json!({})).await["username"],
        "user"
    );
}

#[tokio::test]
async fn the_demo_only_reads_a_users_own_library_and_hides_the_key() {
    let abs = mocked().await;
    let key = &abs.account("user").api_key;
    let mut demo = command(env!("CARGO_BIN_EXE_demo"));
    demo.env("AUDIOBOOKSHELF_URL", &abs.ids.url)
        .env("AUDIOBOOKSHELF_API_KEY", key);
    let output = patiently("the demo", demo.output()).await.unwrap();
    let printed = String::from_utf8(output.stdout).unwrap();
    assert!(
        output.status.success() && printed.contains("Audiobooks") && !printed.contains(key),
        "{printed}"
    );
    let requests = abs.mock().take_requests();
    assert!(!requests.is_empty() && requests.iter().all(|request| !request.is_write()));
}

#[tokio::test]
async fn the_standalone_mock_serves_until_its_input_closes() {
    let mut mock = command(env!("CARGO_BIN_EXE_mock"))
        .args(["--as", "2.26.0"])
        .spawn()
        .unwrap();
    let ids: Ids = serde_json::from_str(&line_starting("{", &mut mock).await).unwrap();
    assert_eq!(
        Api::new(&ids.url, &ids.users["user"].api_key)
            .get("/status")
            .await["serverVersion"],
        "2.26.0"
    );
    assert!(
        patiently("the mock to end", mock.wait())
            .await
            .unwrap()
            .success()
    );
}
