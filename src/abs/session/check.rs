//! Notices that Audiobookshelf has ended a session whose access token still works.

use std::time::Duration;

use http::header::AUTHORIZATION;
use serde::Deserialize;

use super::{REFRESH_HEADER, Session, Sessions};
use crate::abs::Route;
use crate::outbound;

/// A call waits for this check, and goes ahead without its answer.
const CHECK_DEADLINE: Duration = Duration::from_secs(3);

#[derive(Deserialize)]
struct List {
    sessions: Vec<Entry>,
}

#[derive(Deserialize)]
struct Entry {
    current: bool,
}

impl Sessions {
    /// Whether the user's list of sessions lacks this one, as it does after a new password, which
    /// access tokens outlive. Only a renewal can be sure: a guest's list is always empty. Unlike a
    /// renewal, this does not count against Audiobookshelf's limit. Older versions have no list.
    ///
    /// An API key has no session, and seems ended if its user has been switched off.
    pub async fn seems_ended(&self, session: &Session) -> bool {
        let clock = &self.ports.clock;
        if session.is_key() {
            let client = self.client(&session.token());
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
            serde_json::from_slice::<List>(&reply.ok()?.body.ok()?).ok()
        };
        let list = clock.timeout(CHECK_DEADLINE, list).await.ok().flatten();
        list.is_some_and(|list| !list.sessions.iter().any(|entry| entry.current))
    }
}
