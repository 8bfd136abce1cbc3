//! A deployment with sign-in and narration, and what its people and apps do.

mod apps;

use std::path::Path;
use std::time::Duration;

use bytes::Bytes;
use host_tests::harness::{
    Abs, BASE_URL, Browser, Launch, MCP_TOKEN, Runtime, Server, modern, patiently,
};
use host_tests::ids::Account;
use host_tests::json::Json;
use host_tests::mock::speech::{self, assert_says};
use reqwest::Response;
use serde_json::{Value, json};

pub(crate) use self::apps::App;

pub(crate) const SPEECH: &str = "/audio/speech";

/// One mock is both Audiobookshelf and the speech provider, and everyone is its `root`.
pub(crate) struct Household<'a> {
    pub abs: &'a Abs,
    pub launch: Launch,
    server: Option<Server>,
}

impl<'a> Household<'a> {
    /// Not started yet.
    pub(crate) fn new(abs: &'a Abs, runtime: Runtime) -> Self {
        let launch = abs
            .launch_on(runtime, abs.account("root"))
            .set("BASE_URL", BASE_URL)
            .secret("AUTH_SECRET", "test-auth-secret-0123456789abcdefghijk")
            .set("SPEECH_PROVIDERS", "mock")
            .set("SPEECH_MOCK_URL", &format!("{}/v1", abs.ids.url))
            .secret("SPEECH_MOCK_API_KEY", speech::KEY)
            .set("SPEECH_MOCK_MODELS", "small,large")
            .set("SPEECH_MOCK_VOICES", "ann,bob")
            .set("NARRATION_LIBRARY", "audiobooks");
        Self {
            abs,
            launch,
            server: None,
        }
    }

    pub(crate) async fn start(&mut self) {
        self.server = Some(self.launch.start().await);
    }

    /// `kill -9`, and waits until the process is gone.
    pub(crate) fn kill(&mut self) {
        let id = self.server().process_id();
        signal(id, libc::SIGKILL);
        // SAFETY: the pointer is to a valid value. `WNOWAIT` leaves the process to its handle.
        let outcome = unsafe {
            let mut info = std::mem::zeroed();
            libc::waitid(libc::P_PID, id, &mut info, libc::WEXITED | libc::WNOWAIT)
        };
        assert_eq!(outcome, 0);
        self.server = None;
    }

    pub(crate) fn server(&self) -> &Server {
        self.server.as_ref().expect("a running server")
    }

    pub(crate) fn state(&self) -> &Path {
        self.launch.state_directory().unwrap()
    }

    pub(crate) fn account(&self) -> &Account {
        self.abs.account("root")
    }

    /// A tool's result or error, or else the whole reply.
    pub(crate) async fn try_call(&self, token: &str, tool: &str, arguments: Value) -> Value {
        let http = self
            .server()
            .http()
            .with("authorization", &format!("Bearer {token}"));
        let call = modern(
            1,
            "tools/call",
            json!({"name": tool, "arguments": arguments}),
        );
        let (_, reply) = http.ask(&call).await;
        reply
            .pointer("/result/structuredContent")
            .unwrap_or(&reply)
            .clone()
    }

    pub(crate) async fn call_as(&self, token: &str, tool: &str, arguments: Value) -> Value {
        let result = self.try_call(token, tool, arguments).await;
        assert!(
            result.is_object() && result["error"].is_null(),
            "{tool}: {result}"
        );
        result
    }

    pub(crate) async fn call(&self, tool: &str, arguments: Value) -> Value {
        self.call_as(MCP_TOKEN, tool, arguments).await
    }

    /// Asks for a confirmation, and gives the arguments that use it.
    pub(crate) async fn confirmation(&self, tool: &str, arguments: Value) -> Value {
        let asked = self.try_call(MCP_TOKEN, tool, arguments.clone()).await;
        arguments.with(json!({"confirm_token": asked["confirm_token"]}))
    }

    pub(crate) async fn try_delete(&self, document: &Value) -> Value {
        let arguments = json!({"document_id": document});
        let confirmed = self.confirmation("delete_document", arguments).await;
        self.try_call(MCP_TOKEN, "delete_document", confirmed).await
    }

    pub(crate) fn browser(&self) -> Browser {
        Browser::at(self.server())
    }

    /// The same cookies, at the address that the server has now.
    pub(crate) fn again(&self, browser: &Browser) -> Browser {
        Browser {
            cookies: browser.cookies.clone(),
            ..self.browser()
        }
    }

    pub(crate) async fn try_sign_in(&self, browser: &mut Browser) -> Response {
        let Account {
            username, password, ..
        } = self.account();
        let fields = [("username", &**username), ("password", password)];
        browser.try_submit("/sign-in", "/sign-in", &fields).await
    }

    pub(crate) async fn signed_in(&self) -> Browser {
        let mut browser = self.browser();
        assert_eq!(self.try_sign_in(&mut browser).await.status(), 303);
        browser
    }

    /// Has Audiobookshelf refuse every session's access token, so that the next call renews it.
    pub(crate) fn expire_sessions(&self) {
        self.abs.mock().edit(|state| {
            state
                .user_mut("root")
                .keys
                .retain(|key| !key.contains("access-token"));
        });
    }

    /// Gives the document's id.
    pub(crate) async fn add(&self, title: &str, text: &str) -> Value {
        let arguments = json!({"title": title, "text": text});
        self.call("add_document", arguments).await["documentId"].take()
    }

    /// Gives the audiobook's id.
    pub(crate) async fn narrate(&self, document: &Value) -> Value {
        let arguments = json!({"document_id": document});
        self.call("create_audiobook", arguments).await["audiobookId"].take()
    }

    /// The audiobook's status, once that has `field`.
    pub(crate) async fn wait_for(&self, audiobook: &Value, field: &str) -> Value {
        patiently(field, async {
            loop {
                let status = self
                    .call("get_audiobook", json!({"audiobook_id": audiobook}))
                    .await;
                assert!(
                    status["failure"].is_null() && status["libraryFailure"].is_null(),
                    "{status}"
                );
                if !status[field].is_null() {
                    return status;
                }
                tokio::time::sleep(Duration::from_millis(200)).await;
            }
        })
        .await
    }

    /// Waits until it is ready.
    pub(crate) async fn download(&self, browser: &Browser, audiobook: &Value) -> Bytes {
        let status = self.wait_for(audiobook, "webDownloadUrl").await;
        let address = format!("{}/audio.mp3", status["webDownloadUrl"].text());
        let reply = self.again(browser).get(&address, &[]).await;
        assert_eq!(reply.status(), 200);
        reply.bytes().await.unwrap()
    }

    pub(crate) async fn assert_audio(&self, browser: &Browser, audiobook: &Value, text: &str) {
        assert_says(
            &speech::heard(&self.download(browser, audiobook).await),
            text,
        );
    }

    /// Waits for the upload, and hears every track whose folder is named after `title`.
    pub(crate) async fn assert_in_library(&self, audiobook: &Value, title: &str, text: &str) {
        self.wait_for(audiobook, "libraryItemId").await;
        let files = self.abs.mock().edit(|state| state.files.clone());
        let tracks = files
            .iter()
            .filter(|(path, _)| path.starts_with(title) && path.ends_with(".mp3"));
        assert_says(
            &String::from_iter(tracks.map(|(_, file)| speech::heard(file))),
            text,
        );
    }

    /// How many requests to paths with `route` came since the last call.
    pub(crate) fn take_count(&self, method: &str, route: &str) -> usize {
        let requests = self.abs.mock().take_requests().into_iter();
        requests
            .filter(|request| request.method == method && request.path.contains(route))
            .count()
    }
}

pub(crate) fn signal(process: u32, signal: i32) {
    // SAFETY: it takes no pointer.
    assert_eq!(unsafe { libc::kill(process as i32, signal) }, 0);
}
