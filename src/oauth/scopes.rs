//! The `scope` parameter.

use super::error::OAuthError;
use crate::auth::{Scope, Scopes};

pub(super) const OFFLINE_ACCESS: &str = "offline_access";

/// Formats scopes as a `scope` parameter.
pub fn scope_text(scopes: &Scopes) -> String {
    Vec::from_iter(scopes.iter().map(|scope| scope.name())).join(" ")
}

/// Returns the `available` scopes that a `scope` parameter names, or all of them if it names none.
/// OpenID's scopes, which some clients always add, count as none. Unknown scopes are left out.
pub(super) fn select_scopes(text: Option<&str>, available: &Scopes) -> Result<Scopes, OAuthError> {
    let names = text.unwrap_or_default().split_whitespace();
    let mut names = names
        .filter(|name| ![OFFLINE_ACCESS, "openid", "profile", "email"].contains(name))
        .peekable();
    if names.peek().is_none() {
        return Ok(available.clone());
    }
    let named: Scopes = names.filter_map(Scope::named).collect();
    if named.is_disjoint(available) {
        let description = format!("The scopes to be had are: {}.", scope_text(available));
        return Err(OAuthError::new("invalid_scope", description));
    }
    Ok(&named & available)
}
