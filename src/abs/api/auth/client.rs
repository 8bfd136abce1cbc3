//! Logs users in and out of Audiobookshelf, and renews their sessions.

use std::rc::Rc;
use std::time::Duration;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use http::StatusCode;
use http::header::AUTHORIZATION;
use jiff::SignedDuration;
use serde::Deserialize;
use serde_json::json;

use super::session::Session;
use crate::abs::client::Client;
use crate::abs::route::Route;
use crate::auth::{ApiKey, Credential};
use crate::config::{Secret, Upstream};
use crate::error::{Code, Error, Result};
use crate::outbound;
use crate::outbound::{Kind, Reply};
use crate::ports::Ports;

const REFRESH_HEADER: &str = "x-refresh-token";

/// A call or a page waits this long for a check, and then goes ahead without its answer.
pub(super) const CHECK_DEADLINE: Duration = Duration::from_secs(3);

#[derive(Deserialize)]
struct SessionList {
    sessions: Vec<ListedSession>,
}

#[derive(Deserialize)]
struct ListedSession {
    current: bool,
}

pub struct UserIdentity {
    pub id: String,
    pub username: String,
}

#[derive(Deserialize)]
struct LoginResponse {
    user: LoginUser,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct LoginUser {
    id: String,
    username: String,
    access_token: String,
    refresh_token: String,
}

/// In each method, `None` means that Audiobookshelf itself refused the credential. An error says
/// nothing about the credential.
#[derive(Clone)]
pub struct AuthClient {
    pub(super) ports: Ports,
    pub(super) upstream: Upstream,
}

impl AuthClient {
    pub fn new(ports: Ports, upstream: Upstream) -> Self {
        Self { ports, upstream }
    }

    pub fn origin(&self) -> String {
        self.upstream.url.origin().ascii_serialization()
    }

    /// True if the network, a gateway or the rate limit stopped a login or renewal before
    /// Audiobookshelf looked at the credential.
    pub fn never_reached_login(error: &Error) -> bool {
        error.code == Code::Unreachable || error.retry_after_ms.is_some()
    }

    pub async fn log_in(
        &self,
        username: &str,
        password: &Secret,
    ) -> Result<Option<(UserIdentity, Session)>> {
        // A NUL in a database query makes Audiobookshelf exit.
        if username.contains(char::is_control) {
            return Ok(None);
        }
        let route = Route::post(
            "/login",
            json!({"username": username, "password": password.expose()}),
        );
        self.request_tokens(
            with_kind(Kind::AudiobookshelfSession, route),
            password,
            ("x-return-tokens", "true"),
            |body| body == b"Unauthorized",
        )
        .await
    }

    pub async fn with_key(&self, key: &Secret) -> Result<Option<(UserIdentity, Session)>> {
        if !key.expose().bytes().all(|byte| byte.is_ascii_graphic()) {
            return Ok(None);
        }
        let client = self.client(key);
        let user = match client.me().await {
            // 2.26.0 honours the key of a user who has been switched off.
            Ok(user) if !user.is_active => return Ok(None),
            Ok(user) => user,
            Err(error) if error.code == Code::Unauthorized => {
                return self.confirmed_refusal().await;
            }
            Err(error) => return Err(error),
        };
        let identity = UserIdentity {
            id: user.id.to_string(),
            username: user.username,
        };
        Ok(Some((
            identity,
            Session {
                token: key.expose().into(),
                refresh_token: None,
                validity: None,
            },
        )))
    }

    /// Renews a session, after which its old refresh token stops working. An API key cannot be
    /// renewed, so it is only checked again.
    pub async fn renew(&self, session: &Session) -> Result<Option<Session>> {
        #[derive(Deserialize)]
        struct ErrorBody {
            #[serde(rename = "error")]
            _error: String,
        }
        let renewed = match &session.refresh_token {
            Some(token) => {
                let is_refusal = |body: &[u8]| serde_json::from_slice::<ErrorBody>(body).is_ok();
                let route = Route::post("/auth/refresh", json!({}));
                self.request_tokens(
                    with_kind(Kind::AudiobookshelfRenewal, route),
                    &Secret::new(token),
                    (REFRESH_HEADER, token),
                    is_refusal,
                )
                .await?
            }
            None => self.with_key(&session.token()).await?,
        };
        Ok(renewed.map(|(_, session)| session))
    }

    /// Logs a session out. A failure is ignored, because nobody holds the tokens any more and the
    /// session expires by itself.
    pub async fn log_out(&self, session: &Session) {
        if let Some(token) = &session.refresh_token {
            let (client, route) = (
                self.client(&Secret::new(token)),
                with_kind(
                    Kind::AudiobookshelfSession,
                    Route::post("/logout", json!({})),
                ),
            );
            let _ = self.send(&client, &route, (REFRESH_HEADER, token)).await;
        }
    }

    /// True if the user's session list lacks this session, as it does after a password change,
    /// which access tokens outlive. Only a renewal can be sure, because a guest's list is always
    /// empty and older versions have none. Unlike a renewal, this check does not count against
    /// Audiobookshelf's rate limit. For an API key, it is true if the user is deactivated.
    pub async fn seems_ended(&self, session: &Session, credential_id: String) -> bool {
        let clock = &self.ports.clock;
        if session.is_api_key() {
            let mut client = self.client(&session.token());
            client.copies_owner = Some(credential_id);
            let answer = clock.timeout(CHECK_DEADLINE, client.is_switched_off());
            return answer.await == Ok(Ok(true));
        }
        let list = async {
            let mut route = Route::get("/api/me/sessions").query("itemsPerPage", 100);
            route.must_be_fresh = true;
            let header = (REFRESH_HEADER, session.refresh_token.as_deref()?);
            let mut request = self
                .client(&session.token())
                .request_with(&route, header)
                .ok()?;
            let bearer = format!("Bearer {}", session.token).parse().ok()?;
            request.headers_mut().insert(AUTHORIZATION, bearer);
            let reply = outbound::exchange(&self.ports, route.kind, clock.now(), request).await;
            serde_json::from_slice::<SessionList>(&reply.ok()?.body.ok()?).ok()
        };
        let list = clock.timeout(CHECK_DEADLINE, list).await.ok().flatten();
        list.is_some_and(|list| !list.sessions.iter().any(|entry| entry.current))
    }

    /// `is_refusal` tells the body of Audiobookshelf's 401 from a proxy's.
    async fn request_tokens(
        &self,
        route: Route,
        secret: &Secret,
        header: (&str, &str),
        is_refusal: impl Fn(&[u8]) -> bool,
    ) -> Result<Option<(UserIdentity, Session)>> {
        let client = self.client(secret);
        client.keep_out_of_messages(secret);
        let reply = self.send(&client, &route, header).await?;
        let (status, body) = (reply.head.status, reply.body.as_deref().unwrap_or_default());
        if status == StatusCode::UNAUTHORIZED && is_refusal(body) {
            return self.confirmed_refusal().await;
        }
        self.read_tokens(&client, &route, &reply).map(Some)
    }

    pub(super) fn read_tokens(
        &self,
        client: &Client,
        route: &Route,
        reply: &Reply,
    ) -> Result<(UserIdentity, Session)> {
        if !reply.head.status.is_success() {
            return Err(blame_proxy(client.diagnosis(route).refusal(reply)));
        }
        let LoginResponse { user } =
            serde_json::from_slice(reply.body.as_deref().unwrap_or_default())
                .map_err(|_| client.diagnosis(route).unexpected(reply))?;
        let now = self.ports.clock.now();
        let expires =
            lifetime(&user.access_token).and_then(|lifetime| now.checked_add(lifetime).ok());
        let session = Session {
            token: user.access_token,
            refresh_token: Some(user.refresh_token),
            validity: expires.map(|expires| (now, expires)),
        };
        Ok((
            UserIdentity {
                id: user.id,
                username: user.username,
            },
            session,
        ))
    }

    /// Confirms that a 401 came from Audiobookshelf. `/status` needs no credential, so if it is
    /// refused too, a proxy is refusing.
    async fn confirmed_refusal<T>(&self) -> Result<Option<T>> {
        let status = self.anonymous_client().status().await;
        status.map(|_| None).map_err(blame_proxy)
    }

    pub(super) async fn send(
        &self,
        client: &Client,
        route: &Route,
        header: (&str, &str),
    ) -> Result<Reply> {
        let request = client.request_with(route, header)?;
        let reply =
            outbound::exchange(&self.ports, route.kind, self.ports.clock.now(), request).await;
        reply.map_err(|failure| client.diagnosis(route).failure(&failure))
    }

    /// Returns a client for the routes that need no credential.
    pub(super) fn anonymous_client(&self) -> Client {
        self.client(&Secret::new("none"))
    }

    fn client(&self, secret: &Secret) -> Client {
        let mut client = self.client_with(Rc::new(ApiKey(secret.clone())));
        // Nothing would erase the copies of a bare token at Disconnect.
        client.copies_owner = None;
        client
    }

    pub fn client_with(&self, credential: Rc<dyn Credential>) -> Client {
        Client::new(self.ports.clone(), self.upstream.clone(), credential)
    }
}

pub(super) fn with_kind(kind: Kind, mut route: Route) -> Route {
    route.kind = kind;
    route
}

pub(super) fn blame_proxy(error: Error) -> Error {
    if error.code != Code::Unauthorized {
        return error;
    }
    Error::new(
        Code::UnexpectedResponse,
        "Something in front of Audiobookshelf answered HTTP 401. An access proxy may need AUDIOBOOKSHELF_HEADERS.",
    )
}

/// Reads a JWT's lifetime from its own two timestamps, so that clock skew does not matter.
fn lifetime(token: &str) -> Option<SignedDuration> {
    #[derive(Deserialize)]
    struct Claims {
        iat: i64,
        exp: i64,
    }
    let claims = BASE64_URL_SAFE_NO_PAD
        .decode(token.split('.').nth(1)?)
        .ok()?;
    let Claims { iat, exp } = serde_json::from_slice(&claims).ok()?;
    Some(SignedDuration::from_secs(exp.checked_sub(iat)?))
}
