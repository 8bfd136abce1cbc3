//! Who makes a call, and what they may do.

use std::rc::Rc;

use super::credential::{ApiKey, Credential, CredentialRef};
use super::scope::{Scope, Scopes};
use crate::config::Config;
use crate::error::{Error, Result};
use crate::strings::digest;

/// The user or operator on whose behalf a call runs.
pub struct Caller {
    /// An opaque, stable id. Only the same caller can answer a confirmation.
    pub id: String,
    /// The credential is `None` until the operator has set an API key.
    pub credential: Option<Rc<dyn Credential>>,
    pub credential_ref: CredentialRef,
    pub scopes: Scopes,
}

impl Caller {
    /// Returns a caller who uses the operator's key. `token` is their bearer token, if they needed one.
    pub fn operator(config: &Config, token: &str) -> Self {
        let url = config.upstream_url();
        let key = config.api_key.as_ref();
        Self {
            id: digest(&["operator", url, key.map_or("", |key| key.expose()), token]),
            credential: key.map(|key| Rc::new(ApiKey(key.clone())) as _),
            credential_ref: CredentialRef::Operator,
            scopes: Scope::ALL.into(),
        }
    }

    pub fn require(&self, scope: Scope) -> Result<()> {
        if self.scopes.contains(&scope) {
            return Ok(());
        }
        Err(Error::lacks_scope(scope.name()))
    }

    /// The part of the store that holds this caller's pending confirmations.
    pub fn partition(&self) -> String {
        format!("caller-{}", self.id)
    }
}
