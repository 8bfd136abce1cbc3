//! Who makes a call, and what they may do.

use std::rc::Rc;

use super::credential::{ApiKey, Credential, CredentialRef};
use super::scope::{Scope, Scopes};
use crate::config::Config;
use crate::error::{Error, Result};
use crate::strings::digest;

/// On whose behalf a call runs.
pub struct Caller {
    /// Opaque and stable. What one caller was asked, no other can answer.
    pub id: String,
    /// Absent until the operator has set a key.
    pub credential: Option<Rc<dyn Credential>>,
    pub credential_ref: CredentialRef,
    pub scopes: Scopes,
}

impl Caller {
    /// Whoever may use the operator's key. `proof` is the token they showed, if they needed one.
    pub fn operator(config: &Config, proof: &str) -> Self {
        let url = config.upstream_url();
        let key = config.api_key.as_ref();
        Self {
            id: digest(&["operator", url, key.map_or("", |key| key.expose()), proof]),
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
