//! What the program adds to the component.

mod settings;

use host_tests::harness::{Abs, Launch, MCP_TOKEN, Profile, Runtime};
use host_tests::mock::{Fault, Options};
use serde_json::json;

use crate::mocked;

const INSECURE_TLS: &str = "AUDIOBOOKSHELF_INSECURE_TLS";

fn program(abs: &Abs) -> Launch {
    abs.launch_on(Runtime::Program, abs.account("user"))
}

#[tokio::test]
async fn help_and_version_need_no_settings() {
    let launch = Launch::new(Runtime::Program).set("AUDIOBOOKSHELF_READ_ONLY", "unreadable");
    let (succeeded, help) = launch.run(&["--help"]).await;
    assert!(
        succeeded
            && ["serve", "check", "AUDIOBOOKSHELF_URL"]
                .iter()
                .all(|word| help.contains(word)),
        "{help}"
    );
    assert_eq!(
        launch.run(&["--version"]).await,
        (
            true,
            format!("audiobookshelf-mcp {}\n", env!("CARGO_PKG_VERSION"))
        )
    );
    let (succeeded, complaint) = launch.run(&["sevre"]).await;
    assert!(!succeeded && complaint.contains("sevre"), "{complaint}");
}

#[tokio::test]
async fn check_reports_a_working_connection_whatever_tools_are_allowed() {
    let abs = mocked().await;
    for launch in [
        program(&abs),
        program(&abs).set("AUDIOBOOKSHELF_ALLOW_TOOLS", "search_library"),
    ] {
        let (succeeded, report) = launch.run(&["check"]).await;
        assert!(
            succeeded && report.contains("2.36.0") && report.contains("user"),
            "{report}"
        );
    }
    assert!(
        abs.mock()
            .take_requests()
            .iter()
            .all(|request| !request.is_write())
    );
}

#[tokio::test]
async fn check_says_what_to_fix() {
    let abs = mocked().await;
    let advises = async |launch: Launch, fix: &str| {
        let (succeeded, report) = launch.run(&["check"]).await;
        assert!(!succeeded && report.contains(fix), "no {fix} in: {report}");
    };
    advises(Launch::new(Runtime::Program), "AUDIOBOOKSHELF_URL").await;
    advises(
        program(&abs).secret("AUDIOBOOKSHELF_API_KEY", "a-key-that-was-revoked"),
        "AUDIOBOOKSHELF_API_KEY",
    )
    .await;
    advises(
        program(&abs).set("AUDIOBOOKSHELF_URL", &format!("{}/abs", abs.ids.url)),
        "AUDIOBOOKSHELF_URL",
    )
    .await;
    advises(
        program(&abs).set("AUDIOBOOKSHELF_DENY_TOOLS", "delet_*"),
        "delet_*",
    )
    .await;
    let https = abs.ids.url.replace("http://", "https://");
    advises(
        program(&abs).set("AUDIOBOOKSHELF_URL", &https),
        "write http://",
    )
    .await;
    let untrusted = self_signed().await;
    advises(program(&untrusted), INSECURE_TLS).await;
    abs.mock().inject(Fault::portal().on("/"));
    advises(program(&abs), "portal").await;
}

async fn self_signed() -> Abs {
    Abs::mocked(Options {
        self_signed: true,
        ..Options::default()
    })
    .await
}

#[tokio::test]
async fn a_self_signed_certificate_is_accepted_only_on_request() {
    let abs = self_signed().await;
    program(&abs)
        .connect()
        .await
        .refused("get_me", json!({}))
        .await
        .mentions(&[INSECURE_TLS]);
    assert!(abs.mock().take_requests().is_empty());
    let client = program(&abs).set(INSECURE_TLS, "true").connect().await;
    assert_eq!(client.call("get_me", json!({})).await["username"], "user");
}

#[tokio::test]
async fn a_stock_runtime_says_that_it_cannot_accept_one() {
    let abs = self_signed().await;
    for runtime in [Runtime::WasmtimeRun, Runtime::WasmtimeServe, Runtime::Embed] {
        let client = abs
            .launch_on(runtime, abs.account("user"))
            .set(INSECURE_TLS, "true")
            .connect()
            .await;
        client
            .refused("get_me", json!({}))
            .await
            .mentions(&[INSECURE_TLS, "cannot"]);
    }
}

#[tokio::test]
async fn a_local_server_is_reached_without_a_proxy_and_its_redirect_is_not_followed() {
    let (abs, other) = (self_signed().await, mocked().await);
    let proxied = ["http_proxy", "https_proxy", "HTTPS_PROXY", "ALL_PROXY"]
        .iter()
        .fold(program(&abs), |launch, name| {
            launch.set(name, &other.ids.url)
        });
    let client = proxied
        .set(INSECURE_TLS, "true")
        .set("AUDIOBOOKSHELF_PUBLIC_URL", &other.ids.url)
        .connect()
        .await;
    client.call("get_me", json!({})).await;
    abs.mock()
        .inject(Fault::redirect(&format!("{}/api/me", other.ids.url)).on("/"));
    client.refused("get_me", json!({})).await;
    assert!(other.mock().take_requests().is_empty());
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn secrets_leave_the_environment_once_read() {
    let abs = mocked().await;
    let launch = |runtime| {
        abs.launch_on(runtime, abs.account("user"))
            .set("AUDIOBOOKSHELF_HEADERS", "X-Proxy: proxy-secret-value")
    };
    let mut stdio = launch(Runtime::Program).start().await.stdio();
    stdio.handshake(Profile::HANDSHAKE).await;
    let server = launch(Runtime::ProgramHttp).start().await;
    for process in [stdio.process_id(), server.process_id()] {
        let environment = std::fs::read_to_string(format!("/proc/{process}/environ")).unwrap();
        assert!(environment.contains("PATH="));
        for secret in [
            &abs.account("user").api_key,
            MCP_TOKEN,
            "proxy-secret-value",
        ] {
            assert!(!environment.contains(secret), "{secret} is still there");
        }
    }
}
