//! The errors of tool calls, grouped by who can fix them.

use std::time::Duration;

use serde::Serialize;
use serde_json::Value;
use serde_with::skip_serializing_none;

use crate::ports::StoreError;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    // The model can fix these, with other arguments.
    InvalidArgument,
    NotFound,
    Ambiguous,
    Conflict,
    InvalidConfirmation,
    TooLarge,

    // The person can fix these, by connecting their app again.
    InsufficientScope,
    SignedOut,

    // The operator can fix these, with a setting or a permission.
    NotConfigured,
    Unauthorized,
    Forbidden,
    Unreachable,
    UnexpectedResponse,
    StateUnavailable,

    // Nobody can fix these. Some pass with time.
    Declined,
    IndexIncomplete,
    Timeout,
    RateLimited,
    UpstreamError,
    OutcomeUnknown,
}

#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, thiserror::Error)]
#[serde(rename_all = "camelCase")]
#[error("{message}")]
pub struct Error {
    pub code: Code,
    /// The message says what went wrong and what to do next.
    pub message: String,
    pub retry_after_ms: Option<u64>,
    pub required_scope: Option<&'static str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub candidates: Vec<Candidate>,
    /// With `outcome_unknown`: the state before the write, from which it can be restored.
    pub previous: Option<Box<Value>>,
    /// With `outcome_unknown`: the token that undoes as much of a progress change as was saved.
    pub undo_token: Option<Box<str>>,
}

/// Something that the caller may have meant.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Candidate {
    pub id: Option<String>,
    pub name: String,
    /// What distinguishes this candidate from others of the same name.
    pub detail: Option<String>,
}

impl Error {
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self {
            code,
            message: message.into(),
            retry_after_ms: None,
            required_scope: None,
            candidates: Vec::new(),
            previous: None,
            undo_token: None,
        }
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(Code::InvalidArgument, message)
    }

    pub fn not_found(message: impl Into<String>) -> Self {
        Self::new(Code::NotFound, message)
    }

    pub fn lacks_scope(scope: &'static str) -> Self {
        let message =
            format!("This needs the scope {scope}. Connect the app again, and approve that scope.");
        Self {
            required_scope: Some(scope),
            ..Self::new(Code::InsufficientScope, message)
        }
    }

    /// Whether a transport that can ask its client to authorize again should do so.
    pub fn calls_for_authorization(&self) -> bool {
        matches!(self.code, Code::InsufficientScope | Code::SignedOut)
    }

    pub fn retry_after(mut self, wait: Duration) -> Self {
        self.retry_after_ms = Some(wait.as_millis().try_into().unwrap_or(u64::MAX));
        self
    }

    /// Adds the state before a write, if the write may have replaced it.
    pub fn with_previous(mut self, previous: &impl Serialize) -> Self {
        if self.code == Code::OutcomeUnknown {
            self.previous = serde_json::to_value(previous).ok().map(Box::new);
        }
        self
    }

    pub fn with_candidates(mut self, candidates: Vec<Candidate>) -> Self {
        self.candidates = candidates;
        self
    }
}

impl From<StoreError> for Error {
    fn from(error: StoreError) -> Self {
        Self::new(Code::StateUnavailable, error.to_string())
    }
}
