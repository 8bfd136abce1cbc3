//! The tokens of one user's session with Audiobookshelf.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::config::Secret;

/// A session is serialized only to be encrypted.
#[derive(Serialize, Deserialize)]
pub struct Session {
    pub(super) token: String,
    /// An API key has no refresh token.
    pub(super) refresh_token: Option<String>,
    /// When the token was issued and when it expires, by our clock.
    pub(super) validity: Option<(Timestamp, Timestamp)>,
}

impl Session {
    pub fn token(&self) -> Secret {
        Secret::new(&self.token)
    }

    /// True if the token is in the last tenth of its life, or has expired.
    pub fn needs_renewal(&self, now: Timestamp) -> bool {
        self.validity
            .is_some_and(|(start, end)| end.duration_since(now) <= end.duration_since(start) / 10)
    }

    pub fn is_api_key(&self) -> bool {
        self.refresh_token.is_none()
    }

    /// True if both sessions have the same tokens. 2.26.0 issues the same tokens to a user who logs
    /// in twice within one second, and logs both sessions out together.
    pub fn has_same_tokens(&self, other: &Self) -> bool {
        self.refresh_token == other.refresh_token
    }

    pub fn has_expired(&self, now: Timestamp) -> bool {
        self.validity.is_some_and(|(_, end)| end <= now)
    }
}
