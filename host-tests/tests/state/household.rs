//! A deployment with sign-in and narration, and what its people and apps do.

use std::path::Path;
use std::time::Duration;

use bytes::Bytes;
use host_tests::harness::{
    Abs, BASE_URL, Browser, Launch, MCP_TOKEN, Runtime, Server, header, modern, patiently,
};
use host_tests::ids::Account;
use host_tests::json::Json;
use host_tests::mock::speech::{self, assert_says};
use reqwest::{Method, Response, Url};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub const SPEECH: &str = "/audio/speech";
const CALLBACK: &str = "http://localhost:1/callback";
/// The example of RFC 7636.
const VERIFIER: &str = "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk";
const CHALLENGE: &str = "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM";
const SCOPES: [&str; 5] = [
    "library:read",
    "library:write",
    "documents:read",
    "documents:write",
    "audio:generate",
];

/// One mock is both Audiobookshelf and the speech provider, and everyone is its `root`.
pub struct Household<'a> {
    pub abs: &'a Abs,
    pub launch: Launch,
    server: Option<Server>,
}

/// What an app keeps.
#[derive(Clone, Serialize, Deserialize)]
pub struct App {
    pub id: String,
    pub access: String,
    pub refresh: String,
}

impl App {
    #[track_caller]
    pub fn with(id: &str, tokens: &Value) -> Self {
        assert!(tokens["refresh_token"].is_string(), "{tokens}");
        Self {
            id: id.into(),
            access: tokens["access_token"].text().into(),
            refresh: tokens["refresh_token"].text().into(),
        }
    }

    /// The address at which the app `id` asks for access.
    pub fn request(id: &str) -> String {
        let mut query = form_urlencoded::Serializer::new(String::new());
        query.extend_pairs([
            ("client_id", id),
            ("redirect_uri", CALLBACK),
            ("response_type", "code"),
            ("code_challenge", CHALLENGE),
            ("code_challenge_method", "S256"),
            ("scope", &format!("{} offline_access", SCOPES.join(" "))),
        ]);
        format!("/oauth/authorize?{}", query.finish())
    }
}

impl<'a> Household<'a> {
    /// Not started yet.
    pub fn new(abs: &'a Abs, runtime: Runtime) -> Self {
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

    pub async fn start(&mut self) {
        self.server = Some(self.launch.start().await);
    }

    /// `kill -9`, and waits until the process is gone.
    pub fn kill(&mut self) {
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

    pub fn server(&self) -> &Server {
        self.server.as_ref().expect("a running server")
    }

    pub fn state(&self) -> &Path {
        self.launch.state_directory().unwrap()
    }

    pub fn account(&self) -> &Account {
        self.abs.account("root")
    }

    /// A tool's result or error, or else the whole reply.
    pub async fn try_call(&self, token: &str, tool: &str, arguments: Value) -> Value {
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

    pub async fn call_as(&self, token: &str, tool: &str, arguments: Value) -> Value {
        let result = self.try_call(token, tool, arguments).await;
        assert!(
            result.is_object() && result["error"].is_null(),
            "{tool}: {result}"
        );
        result
    }

    pub async fn call(&self, tool: &str, arguments: Value) -> Value {
        self.call_as(MCP_TOKEN, tool, arguments).await
    }

    /// Asks for a confirmation, and gives the arguments that use it.
    pub async fn confirmation(&self, tool: &str, arguments: Value) -> Value {
        let asked = self.try_call(MCP_TOKEN, tool, arguments.clone()).await;
        arguments.with(json!({"confirm_token": asked["confirm_token"]}))
    }

    pub async fn try_delete(&self, document: &Value) -> Value {
        let arguments = json!({"document_id": document});
        let confirmed = self.confirmation("delete_document", arguments).await;
        self.try_call(MCP_TOKEN, "delete_document", confirmed).await
    }

    pub fn browser(&self) -> Browser {
        Browser::at(self.server())
    }

    /// The same cookies, at the address that the server has now.
    pub fn again(&self, browser: &Browser) -> Browser {
        Browser {
            cookies: browser.cookies.clone(),
            ..self.browser()
        }
    }

    pub async fn try_sign_in(&self, browser: &mut Browser) -> Response {
        let Account {
            username, password, ..
        } = self.account();
        let fields = [("username", &**username), ("password", password)];
        browser.try_submit("/sign-in", "/sign-in", &fields).await
    }

    pub async fn signed_in(&self) -> Browser {
        let mut browser = self.browser();
        assert_eq!(self.try_sign_in(&mut browser).await.status(), 303);
        browser
    }

    pub async fn register(&self) -> String {
        let metadata = json!({"client_name": "Reader", "redirect_uris": [CALLBACK]}).to_string();
        let json = [("content-type", "application/json")];
        let reply = self
            .browser()
            .send(Method::POST, "/oauth/register", &json, metadata)
            .await;
        assert_eq!(reply.status(), 201);
        reply.json::<Value>().await.unwrap()["client_id"]
            .text()
            .into()
    }

    /// Gives the code.
    pub async fn approve(&self, browser: &Browser, app: &str) -> String {
        let (request, mut fields) = (App::request(app), vec![("decision", "allow")]);
        fields.extend(SCOPES.map(|scope| ("scope", scope)));
        let reply = self
            .again(browser)
            .try_submit(&request, &request, &fields)
            .await;
        let callback = Url::parse(&header(&reply, "location")).unwrap();
        let code = callback.query_pairs().find(|(name, _)| name == "code");
        code.unwrap_or_else(|| panic!("no code in {callback}"))
            .1
            .into()
    }

    pub async fn try_redeem(&self, app: &str, code: &str) -> Value {
        let grant = [
            ("grant_type", "authorization_code"),
            ("code", code),
            ("code_verifier", VERIFIER),
        ];
        self.token(app, &grant).await
    }

    pub async fn connect(&self, browser: &Browser) -> App {
        let id = self.register().await;
        let code = self.approve(browser, &id).await;
        App::with(&id, &self.try_redeem(&id, &code).await)
    }

    pub async fn try_refresh(&self, app: &App) -> Value {
        let grant = [
            ("grant_type", "refresh_token"),
            ("refresh_token", &app.refresh),
        ];
        self.token(&app.id, &grant).await
    }

    pub async fn refresh(&self, app: &mut App) {
        *app = App::with(&app.id, &self.try_refresh(app).await);
    }

    pub async fn assert_works(&self, app: &App) {
        let me = self.call_as(&app.access, "get_me", json!({})).await;
        assert_eq!(me["username"], "root");
    }

    async fn token(&self, app: &str, grant: &[(&str, &str)]) -> Value {
        let fields = [&[("client_id", app)], grant].concat();
        let reply = self.browser().post("/oauth/token", &fields).await;
        reply.json().await.unwrap()
    }

    /// Has Audiobookshelf refuse every session's access token, so that the next call renews it.
    pub fn expire_sessions(&self) {
        self.abs.mock().edit(|state| {
            state
                .user_mut("root")
                .keys
                .retain(|key| !key.contains("access-token"));
        });
    }

    /// Gives the document's id.
    pub async fn add(&self, title: &str, text: &str) -> Value {
        let arguments = json!({"title": title, "text": text});
        self.call("add_document", arguments).await["documentId"].take()
    }

    /// Gives the audiobook's id.
    pub async fn narrate(&self, document: &Value) -> Value {
        let arguments = json!({"document_id": document});
        self.call("create_audiobook", arguments).await["audiobookId"].take()
    }

    /// The audiobook's status, once that has `field`.
    pub async fn wait_for(&self, audiobook: &Value, field: &str) -> Value {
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
    pub async fn download(&self, browser: &Browser, audiobook: &Value) -> Bytes {
        let status = self.wait_for(audiobook, "webDownloadUrl").await;
        let address = format!("{}/audio.mp3", status["webDownloadUrl"].text());
        let reply = self.again(browser).get(&address, &[]).await;
        assert_eq!(reply.status(), 200);
        reply.bytes().await.unwrap()
    }

    pub async fn assert_audio(&self, browser: &Browser, audiobook: &Value, text: &str) {
        assert_says(
            &speech::heard(&self.download(browser, audiobook).await),
            text,
        );
    }

    /// Waits for the upload, and hears every track whose folder is named after `title`.
    pub async fn assert_in_library(&self, audiobook: &Value, title: &str, text: &str) {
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
    pub fn take_count(&self, method: &str, route: &str) -> usize {
        let requests = self.abs.mock().take_requests().into_iter();
        requests
            .filter(|request| request.method == method && request.path.contains(route))
            .count()
    }
}

pub fn signal(process: u32, signal: i32) {
    // SAFETY: it takes no pointer.
    assert_eq!(unsafe { libc::kill(process as i32, signal) }, 0);
}
