//! A mock of Audiobookshelf's session routes, and of a site with a client's metadata document.

use std::rc::Rc;
use std::time::Duration;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use http::{Request, Response};
use serde_json::{Value, json};

use crate::ports::{Body, TransportError};
use crate::testing::TestClock;

pub(super) const PASSWORD: &str = "correct horse";
pub(super) const OPERATOR_KEY: &str = "upstream-key-of-operator";
pub(super) const ANNS_KEY: &str = "upstream-key-of-ann";
pub(super) const OPENID_SESSION: &str = "upstream-openid-session";

#[derive(Default)]
pub(super) struct MockUpstream {
    /// Each live token or key, with its user.
    pub tokens: Vec<(String, String)>,
    pub paths: Vec<String>,
    /// Answers everything with this status, or with 0 refuses connections.
    pub outage: Option<u16>,
    /// Refuses only `/api` requests, as a proxy might.
    pub refuses_calls: bool,
    /// Issues the same tokens twice, as 2.26.0 does within one second.
    pub repeats_tokens: bool,
    /// Returns an empty session list, as for a guest.
    pub lists_no_sessions: bool,
    /// Accepts the key of a deactivated user, as 2.26.0 does.
    pub is_switched_off: bool,
    /// Has no session list route, like 2.26.0.
    pub has_no_session_list: bool,
    /// A renewal moves this clock on by this much.
    pub slowness: Option<(Rc<TestClock>, Duration)>,
    pub document: Value,
}

impl MockUpstream {
    pub(super) fn count(&self, path: &str) -> usize {
        self.paths.iter().filter(|seen| *seen == path).count()
    }

    pub(super) fn forget(&mut self, kind: &str) {
        self.tokens.retain(|(token, _)| !token.contains(kind));
    }

    pub(super) fn answer(
        &mut self,
        request: Request<Body>,
    ) -> Result<Response<Body>, TransportError> {
        let (head, body) = request.into_parts();
        self.paths.push(head.uri.path().into());
        if let Some((clock, delay)) = &self.slowness
            && head.uri.path() == "/auth/refresh"
        {
            clock.advance(*delay);
        }
        let body: Value = match body {
            Body::Full(bytes) => serde_json::from_slice(&bytes).unwrap_or_default(),
            Body::Stream(_) => Value::Null,
        };
        let header = |name| {
            head.headers
                .get(name)
                .map_or("", |value| value.to_str().unwrap())
        };
        let unauthorized = (401, "Unauthorized".to_owned());
        let (status, text) = match (self.outage, head.uri.path()) {
            (Some(0), _) => return Err(TransportError::Unreachable),
            (Some(401), _) => unauthorized,
            (Some(status), _) => (status, json!({"error": "Not now"}).to_string()),
            (_, "/api/me") if self.refuses_calls => unauthorized,
            (_, "/client.json") => (200, self.document.to_string()),
            (_, "/status") => (
                200,
                json!({"serverVersion": "2.36.0", "isInit": true, "authMethods": ["local", "openid"]}).to_string(),
            ),
            (_, "/auth/openid") => {
                let redirect = Response::builder()
                    .status(302)
                    .header("location", format!("https://id.example/?{}", head.uri.query().unwrap()))
                    .header("set-cookie", "auth_method=openid-mobile")
                    .header("set-cookie", format!("connect.sid={OPENID_SESSION}"));
                return Ok(redirect.body(Body::empty()).unwrap());
            }
            (_, "/auth/openid/callback") => self.issue("ann"),
            (_, "/login") if body["password"] == PASSWORD => {
                self.issue(body["username"].as_str().unwrap())
            }
            (_, "/login") => unauthorized,
            (_, "/auth/refresh") => match self.take(header("x-refresh-token")) {
                Some(user) => self.issue(&user),
                None => (401, json!({"error": "Invalid refresh token"}).to_string()),
            },
            (_, "/api/me/sessions") if self.has_no_session_list => (404, "Not Found".into()),
            (_, "/api/me/sessions") => {
                let tokens = self.tokens.iter().filter(|_| !self.lists_no_sessions);
                let sessions = tokens.map(|(token, _)| json!({"current": token == header("x-refresh-token")}));
                (200, json!({"sessions": Vec::from_iter(sessions)}).to_string())
            }
            (_, "/api/items/b" | "/api/me/progress/b") => (404, "Not Found".into()),
            (_, "/logout") => (
                200,
                json!({"was": self.take(header("x-refresh-token"))}).to_string(),
            ),
            _ => match self
                .tokens
                .iter()
                .find(|(token, _)| header("authorization") == format!("Bearer {token}"))
            {
                Some((_, user)) => (
                    200,
                    json!({"id": user, "username": user, "isActive": !self.is_switched_off, "mediaProgress": [{"id": "p", "libraryItemId": "b"}]}).to_string(),
                ),
                None => unauthorized,
            },
        };
        Ok(Response::builder()
            .status(status)
            .body(text.into())
            .unwrap())
    }

    fn take(&mut self, token: &str) -> Option<String> {
        let index = self.tokens.iter().position(|(known, _)| known == token)?;
        Some(self.tokens.remove(index).1)
    }

    fn issue(&mut self, user: &str) -> (u16, String) {
        let an_hour = BASE64_URL_SAFE_NO_PAD.encode(r#"{"iat":0,"exp":3600}"#);
        let serial = if self.repeats_tokens {
            0
        } else {
            self.paths.len()
        };
        let [access, refresh] =
            ["access", "refresh"].map(|kind| format!("upstream-{kind}.{an_hour}.{serial}"));
        self.tokens.extend([
            (access.clone(), user.into()),
            (refresh.clone(), user.into()),
        ]);
        let user =
            json!({"id": user, "username": user, "accessToken": access, "refreshToken": refresh});
        (200, json!({"user": user}).to_string())
    }
}
