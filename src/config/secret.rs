use std::fmt;

use subtle::ConstantTimeEq;

use super::error::ConfigError;

const MIN_TOKEN_CHARS: usize = 32;

/// A credential. It cannot be printed or serialized by accident.
#[derive(Clone)]
pub struct Secret(String);

impl Secret {
    pub fn new(value: impl Into<String>) -> Self {
        Self(value.into())
    }

    pub fn expose(&self) -> &str {
        &self.0
    }

    /// Compares in constant time.
    pub fn matches(&self, offered: &str) -> bool {
        self.0.as_bytes().ct_eq(offered.as_bytes()).into()
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Secret")
    }
}

/// Refuses a secret that is short enough to guess.
pub(super) fn require_min_length(
    name: &str,
    secret: Option<Secret>,
) -> Result<Option<Secret>, ConfigError> {
    match secret {
        Some(token) if token.expose().len() < MIN_TOKEN_CHARS => Err(ConfigError::new(
            name,
            format!(
                "must have at least {MIN_TOKEN_CHARS} characters. `openssl rand -hex 32` makes one."
            ),
        )),
        token => Ok(token),
    }
}
