//! A login is a session with Audiobookshelf and the grants that use it. They are one record, so
//! that a call reads the store once and every change is atomic.

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::grant::Grant;
use super::secret_version::SecretVersion;
use crate::auth::Scopes;
use crate::oauth::clients::client::App;
use crate::ports::Key;
use crate::storage::Record;
use crate::strings::digest;

pub(crate) const KEY_PREFIX: &str = "login-";
/// The time between session checks. Calls can go on for this long after a password change has ended
/// the session, or on 2.26.0 after an API key's user was deactivated.
pub(crate) const CHECK_INTERVAL: Duration = Duration::from_secs(60);

#[derive(Clone, PartialEq)]
pub(crate) struct LoginId {
    /// A hash of the Audiobookshelf user's id.
    pub account: String,
    pub id: String,
}

impl LoginId {
    pub(crate) fn new(user_id: &str, id: String) -> Self {
        let mut account = digest(&["account", user_id]);
        account.truncate(32);
        Self { account, id }
    }

    pub(super) fn key(&self) -> Key {
        Key::new(partition(&self.account), format!("{KEY_PREFIX}{}", self.id))
    }
}

pub(crate) fn partition(account: &str) -> String {
    format!("account-{account}")
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Login {
    pub user_id: String,
    /// The origin of the Audiobookshelf server. The session's tokens are never sent to any other.
    pub(super) origin: String,
    #[serde(default, skip_serializing_if = "SecretVersion::is_first")]
    pub(super) generation: SecretVersion,
    /// The Audiobookshelf session, encrypted.
    pub sealed: String,
    /// The end of the renewal lease. Until then, one caller renews the session and the others wait.
    pub renewing_until: Option<Timestamp>,
    /// The end of a pause in renewals that Audiobookshelf's rate limit asked for.
    pub paused_until: Option<Timestamp>,
    /// When to ask Audiobookshelf again whether it still has the session.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_check: Option<Timestamp>,
    /// When `next_check` was set.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub checked_at: Option<Timestamp>,
    /// The login is kept until this time even without grants, so that its browser can approve an
    /// app.
    pub(super) kept_until: Timestamp,
    pub app: Option<App>,
    pub grants: Vec<Grant>,
    /// The scopes that the user has unticked for the app, and not allowed since.
    #[serde(default, skip_serializing_if = "Scopes::is_empty")]
    pub refused: Scopes,
}

impl Record for Login {
    const FORMAT: u32 = 1;
}

impl Login {
    /// Returns when the next check is due, or `None` if the clock has stepped back since it was
    /// set, which must not postpone the check.
    pub(crate) fn next_check(&self, now: Timestamp) -> Option<Timestamp> {
        self.next_check.filter(|_| self.checked_at <= Some(now))
    }

    pub(crate) fn grant(&mut self, id: &str) -> Option<&mut Grant> {
        self.grants.iter_mut().find(|grant| grant.id == id)
    }

    pub(crate) fn drop_grant(&mut self, id: &str) {
        self.grants.retain(|grant| grant.id != id);
    }

    pub(crate) fn belongs_to(&self, client_id: &str) -> bool {
        self.app.as_ref().is_some_and(|app| app.id == client_id)
    }

    pub(crate) fn is_available_to(&self, client_id: &str) -> bool {
        self.grants.is_empty() || self.belongs_to(client_id)
    }
}
