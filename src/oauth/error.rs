//! OAuth error responses (RFC 6749, section 5.2).

use std::time::Duration;

use serde::Serialize;

use crate::ports::StoreError;

/// An OAuth error. The description never quotes the request, and keeps to the characters that OAuth allows.
#[derive(Debug, Serialize)]
pub struct OAuthError {
    pub error: &'static str,
    #[serde(rename = "error_description")]
    pub description: String,
    /// The time to wait, if a rate limit caused the error.
    #[serde(skip)]
    pub retry_after: Option<Duration>,
}

impl OAuthError {
    pub const INVALID_CLIENT: &str = "invalid_client";
    pub const INVALID_GRANT: &str = "invalid_grant";
    pub const ACCESS_DENIED: &str = "access_denied";
    pub const UNAVAILABLE: &str = "temporarily_unavailable";

    pub fn new(error: &'static str, description: impl Into<String>) -> Self {
        let is_forbidden = |c| !matches!(c, ' '..='~') || c == '"' || c == '\\';
        Self {
            error,
            description: description.into().replace(is_forbidden, "?"),
            retry_after: None,
        }
    }

    pub fn invalid_request(description: impl Into<String>) -> Self {
        Self::new("invalid_request", description)
    }

    pub fn invalid_client(description: impl Into<String>) -> Self {
        Self::new(Self::INVALID_CLIENT, description)
    }

    pub fn invalid_grant(description: &str) -> Self {
        Self::new(Self::INVALID_GRANT, description)
    }

    /// The error for any unusable code or token. It does not reveal which cause applies.
    pub fn unknown_grant() -> Self {
        Self::invalid_grant("That is unknown, expired, revoked or another app's. Authorize again.")
    }

    pub fn too_many_clients(wait: Duration) -> Self {
        Self {
            retry_after: Some(wait),
            ..Self::new(
                Self::UNAVAILABLE,
                "Too many new apps have come at once. Try again in a few minutes.",
            )
        }
    }
}

impl From<StoreError> for OAuthError {
    fn from(error: StoreError) -> Self {
        Self::new(Self::UNAVAILABLE, error.to_string())
    }
}
