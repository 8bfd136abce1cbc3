//! A person's own session with Audiobookshelf. In each method, `None` is a definite refusal by
//! Audiobookshelf itself, and an error says nothing about the credential.

mod active;
mod check;

use std::rc::Rc;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use http::StatusCode;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Client, Route};
use crate::auth::{ApiKey, Credential};
use crate::config::{Secret, Upstream};
use crate::error::{Code, Error, Result};
use crate::outbound;
use crate::outbound::{Kind, Reply};
use crate::ports::Ports;

const REFRESH_HEADER: &str = "x-refresh-token";

/// It can be serialized, so that it can be encrypted.
#[derive(Serialize, Deserialize)]
pub struct Session {
    token: String,
    /// An API key has none.
    refresh_token: Option<String>,
    /// When the token was issued and when it expires, by our clock.
    validity: Option<(Timestamp, Timestamp)>,
}

impl Session {
    pub fn token(&self) -> Secret {
        Secret::new(&self.token)
    }

    /// The token is in the last tenth of its life, or past it.
    pub fn is_due(&self, now: Timestamp) -> bool {
        self.validity
            .is_some_and(|(start, end)| end.duration_since(now) <= end.duration_since(start) / 10)
    }

    pub fn is_key(&self) -> bool {
        self.refresh_token.is_none()
    }

    /// 2.26.0 gives a user the same tokens twice within one second, and logs both sessions out together.
    pub fn is_twin_of(&self, other: &Self) -> bool {
        self.refresh_token == other.refresh_token
    }

    pub fn has_expired(&self, now: Timestamp) -> bool {
        self.validity.is_some_and(|(_, end)| end <= now)
    }
}

#[derive(Deserialize)]
pub struct Person {
    pub id: String,
    pub username: String,
}

#[derive(Deserialize)]
struct Issued {
    user: IssuedUser,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct IssuedUser {
    id: String,
    username: String,
    access_token: String,
    refresh_token: String,
}

#[derive(Clone)]
pub struct Sessions {
    ports: Ports,
    upstream: Upstream,
}

impl Sessions {
    pub fn new(ports: Ports, upstream: Upstream) -> Self {
        Self { ports, upstream }
    }

    pub fn origin(&self) -> String {
        self.upstream.url.origin().ascii_serialization()
    }

    /// Whether a login or renewal that failed so was turned away before Audiobookshelf looked at it:
    /// by the network, a gateway or the rate limit.
    pub fn was_turned_away(error: &Error) -> bool {
        error.code == Code::Unreachable || error.retry_after_ms.is_some()
    }

    pub async fn log_in(
        &self,
        username: &str,
        password: &Secret,
    ) -> Result<Option<(Person, Session)>> {
        // A NUL in a database query makes Audiobookshelf exit.
        if username.contains(char::is_control) {
            return Ok(None);
        }
        let route = Route::post(
            "/login",
            json!({"username": username, "password": password.expose()}),
        );
        self.open(
            of_kind(Kind::AudiobookshelfSession, route),
            password,
            ("x-return-tokens", "true"),
            |body| body == b"Unauthorized",
        )
        .await
    }

    pub async fn with_key(&self, key: &Secret) -> Result<Option<(Person, Session)>> {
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
        let person = Person {
            id: user.id.to_string(),
            username: user.username,
        };
        Ok(Some((
            person,
            Session {
                token: key.expose().into(),
                refresh_token: None,
                validity: None,
            },
        )))
    }

    /// The old refresh token stops working. An API key cannot be renewed, and is only tried again.
    pub async fn renew(&self, session: &Session) -> Result<Option<Session>> {
        #[derive(Deserialize)]
        struct Refused {
            #[serde(rename = "error")]
            _error: String,
        }
        let renewed = match &session.refresh_token {
            Some(token) => {
                let is_refusal = |body: &[u8]| serde_json::from_slice::<Refused>(body).is_ok();
                let route = Route::post("/auth/refresh", json!({}));
                self.open(
                    of_kind(Kind::AudiobookshelfRenewal, route),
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

    /// If this fails, the session expires by itself, and nobody has its tokens meanwhile.
    pub async fn log_out(&self, session: &Session) {
        if let Some(token) = &session.refresh_token {
            let (client, route) = (
                self.client(&Secret::new(token)),
                of_kind(
                    Kind::AudiobookshelfSession,
                    Route::post("/logout", json!({})),
                ),
            );
            let _ = self.send(&client, &route, (REFRESH_HEADER, token)).await;
        }
    }

    /// `is_refusal` tells the body of Audiobookshelf's 401 from a proxy's.
    async fn open(
        &self,
        route: Route,
        secret: &Secret,
        header: (&str, &str),
        is_refusal: impl Fn(&[u8]) -> bool,
    ) -> Result<Option<(Person, Session)>> {
        let client = self.client(secret);
        client.keep_out_of_messages(secret);
        let reply = self.send(&client, &route, header).await?;
        let (status, body) = (reply.head.status, reply.body.as_deref().unwrap_or_default());
        if status == StatusCode::UNAUTHORIZED && is_refusal(body) {
            return self.confirmed_refusal().await;
        }
        if !status.is_success() {
            return Err(blocked(client.diagnosis(&route).refusal(&reply)));
        }
        let Issued { user } = serde_json::from_slice(body)
            .map_err(|_| client.diagnosis(&route).unexpected(&reply))?;
        let now = self.ports.clock.now();
        let expires =
            lifetime(&user.access_token).and_then(|lifetime| now.checked_add(lifetime).ok());
        let session = Session {
            token: user.access_token,
            refresh_token: Some(user.refresh_token),
            validity: expires.map(|expires| (now, expires)),
        };
        Ok(Some((
            Person {
                id: user.id,
                username: user.username,
            },
            session,
        )))
    }

    /// `/status` needs no credential, so if it is refused too, something in front is refusing.
    async fn confirmed_refusal<T>(&self) -> Result<Option<T>> {
        let status = self.client(&Secret::new("none")).status().await;
        status.map(|_| None).map_err(blocked)
    }

    async fn send(&self, client: &Client, route: &Route, header: (&str, &str)) -> Result<Reply> {
        let request = client.request_with(route, header)?;
        let reply =
            outbound::exchange(&self.ports, route.kind, self.ports.clock.now(), request).await;
        reply.map_err(|failure| client.diagnosis(route).failure(&failure))
    }

    fn client(&self, secret: &Secret) -> Client {
        self.client_with(Rc::new(ApiKey(secret.clone())))
    }

    pub fn client_with(&self, credential: Rc<dyn Credential>) -> Client {
        Client::new(self.ports.clone(), self.upstream.clone(), credential)
    }
}

fn of_kind(kind: Kind, mut route: Route) -> Route {
    route.kind = kind;
    route
}

fn blocked(error: Error) -> Error {
    if error.code != Code::Unauthorized {
        return error;
    }
    Error::new(
        Code::UnexpectedResponse,
        "Something in front of Audiobookshelf answered HTTP 401. An access proxy may need AUDIOBOOKSHELF_HEADERS.",
    )
}

/// From a JWT's own two times, so that it does not matter whether the clocks agree.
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
