use std::time::Duration;

use crate::ports::StoreError;

/// An OAuth error. The description never quotes the request, and keeps to the characters that OAuth allows.
#[derive(Debug)]
pub struct Refusal {
    pub error: &'static str,
    pub description: String,
    /// Set when a rate limit is the cause.
    pub retry_after: Option<Duration>,
}

impl Refusal {
    pub const INVALID_CLIENT: &str = "invalid_client";
    pub const INVALID_GRANT: &str = "invalid_grant";
    pub const ACCESS_DENIED: &str = "access_denied";
    pub const UNAVAILABLE: &str = "temporarily_unavailable";

    pub fn new(error: &'static str, description: impl Into<String>) -> Self {
        let is_barred = |c| !matches!(c, ' '..='~') || c == '"' || c == '\\';
        Self {
            error,
            description: description.into().replace(is_barred, "?"),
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

impl From<StoreError> for Refusal {
    fn from(error: StoreError) -> Self {
        Self::new(Self::UNAVAILABLE, error.to_string())
    }
}
