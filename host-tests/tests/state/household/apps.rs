//! An app's way through OAuth.

use host_tests::harness::{Browser, header};
use host_tests::json::Json;
use reqwest::{Method, Url};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Household;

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

/// What an app keeps.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct App {
    pub id: String,
    pub access: String,
    pub refresh: String,
}

impl App {
    #[track_caller]
    pub(crate) fn with(id: &str, tokens: &Value) -> Self {
        assert!(tokens["refresh_token"].is_string(), "{tokens}");
        Self {
            id: id.into(),
            access: tokens["access_token"].text().into(),
            refresh: tokens["refresh_token"].text().into(),
        }
    }

    /// The address at which the app `id` asks for access.
    pub(crate) fn request(id: &str) -> String {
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

impl Household<'_> {
    pub(crate) async fn register(&self) -> String {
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
    pub(crate) async fn approve(&self, browser: &Browser, app: &str) -> String {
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

    pub(crate) async fn try_redeem(&self, app: &str, code: &str) -> Value {
        let grant = [
            ("grant_type", "authorization_code"),
            ("code", code),
            ("code_verifier", VERIFIER),
        ];
        self.token(app, &grant).await
    }

    pub(crate) async fn connect(&self, browser: &Browser) -> App {
        let id = self.register().await;
        let code = self.approve(browser, &id).await;
        App::with(&id, &self.try_redeem(&id, &code).await)
    }

    pub(crate) async fn try_refresh(&self, app: &App) -> Value {
        let grant = [
            ("grant_type", "refresh_token"),
            ("refresh_token", &app.refresh),
        ];
        self.token(&app.id, &grant).await
    }

    pub(crate) async fn refresh(&self, app: &mut App) {
        *app = App::with(&app.id, &self.try_refresh(app).await);
    }

    pub(crate) async fn assert_works(&self, app: &App) {
        let me = self.call_as(&app.access, "get_me", json!({})).await;
        assert_eq!(me["username"], "root");
    }

    async fn token(&self, app: &str, grant: &[(&str, &str)]) -> Value {
        let fields = [&[("client_id", app)], grant].concat();
        let reply = self.browser().post("/oauth/token", &fields).await;
        reply.json().await.unwrap()
    }
}
