//! The settings that the program reads itself: files and the proxy.

use std::fs;

use host_tests::harness::{Launch, Runtime};
use serde_json::json;
use tempfile::NamedTempFile;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, copy_bidirectional};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

use super::{INSECURE_TLS, program, self_signed};
use crate::mocked;

const KEY: &str = "AUDIOBOOKSHELF_API_KEY";
const KEY_FILE: &str = "AUDIOBOOKSHELF_API_KEY_FILE";

fn file_with(text: &str) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    fs::write(&file, text).unwrap();
    file
}

fn path(file: &NamedTempFile) -> &str {
    file.path().to_str().unwrap()
}

#[tokio::test]
async fn every_secret_can_come_from_a_file() {
    let abs = mocked().await;
    let key = file_with(&format!("{}\r\n", abs.account("user").api_key));
    let launch = program(&abs).unset(KEY).set(KEY_FILE, path(&key));
    let me = launch.connect().await.call("get_me", json!({})).await;
    assert_eq!(me["username"], "user");

    // The complaint about each value shows that it was read.
    let invalid = file_with("too short");
    let launch = launch
        .set("SPEECH_PROVIDERS", "box")
        .set("SPEECH_BOX_URL", &abs.ids.url)
        .set("SPEECH_BOX_MODELS", "tts-1");
    for name in [
        "MCP_AUTH_TOKEN",
        "AUDIOBOOKSHELF_HEADERS",
        "SPEECH_BOX_API_KEY",
    ] {
        let launch = launch.clone().set(&format!("{name}_FILE"), path(&invalid));
        let (_, report) = launch.run(&["check"]).await;
        assert!(
            report.starts_with(&format!("FIX Settings: {name} ")),
            "{report}"
        );
    }
    let launch = program(&abs).set("AUTH_SECRET_FILE", path(&invalid));
    let (_, report) = launch.run(&["check"]).await;
    assert!(report.contains("FIX Sign-in: AUTH_SECRET must"), "{report}");
}

#[tokio::test]
async fn a_secrets_file_that_is_missing_empty_or_in_conflict_is_refused() {
    let abs = mocked().await;
    let (empty, other) = (file_with("\n"), file_with("another-key"));
    let without_key = || program(&abs).unset(KEY);
    for (launch, cause) in [
        // The harness fails if this key, set under the wrong name, is printed.
        (
            without_key().secret(KEY_FILE, "a-key-in-place-of-a-path"),
            "cannot be read",
        ),
        (without_key().set(KEY_FILE, path(&empty)), "empty"),
        (program(&abs).set(KEY_FILE, path(&other)), "both set"),
    ] {
        let said = launch.refusal().await;
        assert!(said.contains(KEY_FILE) && said.contains(cause), "{said}");
    }
}

#[tokio::test]
async fn an_env_file_is_read_as_editors_save_it_and_the_environment_wins() {
    let abs = mocked().await;
    let (url, key) = (&abs.ids.url, &abs.account("user").api_key);
    let file = file_with(&format!(
        "\u{feff}# Mine\r\n\r\nexport AUDIOBOOKSHELF_URL={url}\r\n{KEY} = \"{key}\" # Ann's\r\n\
         AUDIOBOOKSHELF_HEADERS='X-Proxy: a$b'\r\n"
    ));
    let launch = Launch::new(Runtime::Program);
    let (succeeded, report) = launch.run(&["--env-file", path(&file), "check"]).await;
    assert!(
        succeeded && report.contains(r#"acts as "user""#),
        "{report}"
    );
    // Windows PowerShell saves it as UTF-16.
    let text = fs::read_to_string(path(&file)).unwrap();
    let utf16 = Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    fs::write(path(&file), utf16).unwrap();
    let launch = launch.secret(KEY, &abs.account("root").api_key);
    let (_, report) = launch.run(&["check", "--env-file", path(&file)]).await;
    assert!(report.contains(r#"acts as "root""#), "{report}");
}

#[tokio::test]
async fn an_invalid_line_of_an_env_file_is_numbered_and_not_quoted() {
    let file = file_with("TZ=UTC\nAUDIOBOOKSHELF_HEADERS=X-Proxy: hunter2\n");
    let arguments = ["check", "--env-file", path(&file)];
    let (succeeded, report) = Launch::new(Runtime::Program).run(&arguments).await;
    assert!(
        !succeeded && report.starts_with("FIX") && report.contains("line 2"),
        "{report}"
    );
    assert!(!report.contains("hunter2"));
}

/// Starts a proxy that leads every tunnel to `server`. Returns its address and each request's head.
async fn proxy_to(server: String) -> (String, UnboundedReceiver<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap().to_string();
    let (report, heads) = unbounded_channel();
    tokio::spawn(async move {
        while let Ok((client, _)) = listener.accept().await {
            let (mut client, mut head) = (BufReader::new(client), String::new());
            while client.read_line(&mut head).await.unwrap() > "\r\n".len() {}
            report.send(head).unwrap();
            client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await.unwrap();
            let mut server = TcpStream::connect(&server).await.unwrap();
            tokio::spawn(async move { copy_bidirectional(&mut client, &mut server).await });
        }
    });
    (address, heads)
}

#[tokio::test]
async fn a_configured_server_is_reached_through_https_proxy() {
    let abs = self_signed().await;
    let (proxy, mut heads) = proxy_to(abs.ids.url.replace("https://", "")).await;
    let launch = program(&abs)
        .set("AUDIOBOOKSHELF_URL", "https://abs.invalid")
        .set(INSECURE_TLS, "true")
        .set("HTTPS_PROXY", &format!("http://ann:p%40ss@{proxy}"));
    let me = launch.connect().await.call("get_me", json!({})).await;
    assert_eq!(me["username"], "user");
    let head = heads.try_recv().unwrap();
    assert!(head.starts_with("CONNECT abs.invalid:443 "), "{head}");
    assert!(
        head.contains("Proxy-Authorization: Basic YW5uOnBAc3M="),
        "{head}"
    );
}
