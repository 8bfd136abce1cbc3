//! The authorization server: people sign in with their Audiobookshelf accounts and approve apps.
//! `docs/security.md` has the threat model.
//!
//! One sign-in makes one [`login`], which holds one session with Audiobookshelf. The first app that
//! is approved takes that login for itself, so that disconnecting it can end the session.

mod authorize;
mod browser;
mod client_auth;
mod clients;
mod connected;
mod credential;
mod document;
mod generation;
mod grant;
mod keys;
mod login;
mod metadata;
mod params;
mod redirect;
mod refusal;
mod renewal;
mod sign_in;
mod throttle;
mod tokens;

use std::rc::Rc;

use self::credential::LoginCredential;
use self::login::{LoginId, Logins};
use crate::auth::{ApiKey, Credential, CredentialRef, Scope, Scopes};
use crate::config::{Config, SignIn};
use crate::mcp::Server;
use crate::ports::Ports;

pub use self::authorize::{Authorization, Rejection};
pub use self::browser::{BROWSER_LIFETIME, Browser};
pub use self::client_auth::ClientAuth;
pub use self::connected::ConnectedApp;
pub use self::metadata::paths;
pub use self::params::Params;
pub use self::redirect::Redirect;
pub use self::refusal::Refusal;
pub use self::sign_in::{Proof, SignInError, Stranger};

const OFFLINE_ACCESS: &str = "offline_access";

pub struct AuthorizationServer<'a> {
    pub server: &'a Server,
    pub settings: &'a SignIn,
    logins: Logins,
}

impl<'a> AuthorizationServer<'a> {
    /// `None` unless sign-in is switched on.
    pub fn of(server: &'a Server) -> Option<Self> {
        Some(Self {
            server,
            settings: server.config.sign_in.as_ref()?,
            logins: Logins::new(&server.config, &server.ports)?,
        })
    }

    pub fn ports(&self) -> &Ports {
        &self.server.ports
    }
}

/// The credential that a caller had, for work that goes on after the call. It stops working, with
/// `Code::SignedOut`, once the person has disconnected the app.
pub fn credential(
    config: &Config,
    ports: &Ports,
    reference: &CredentialRef,
) -> Option<Rc<dyn Credential>> {
    Some(match reference.clone() {
        CredentialRef::Operator => Rc::new(ApiKey(config.api_key.clone()?)),
        CredentialRef::SignIn { account, id } => {
            let logins = Logins::new(config, ports)?;
            Rc::new(LoginCredential::new(logins, LoginId { account, id }, None))
        }
    })
}

/// As in a `scope` parameter.
pub fn scope_text(scopes: &Scopes) -> String {
    Vec::from_iter(scopes.iter().map(|scope| scope.name())).join(" ")
}

/// Those of `available` that a `scope` parameter names, or all if it names none. OpenID's names,
/// which some clients always add, count for nothing, and other unknown ones are left out.
fn select_scopes(text: Option<&str>, available: &Scopes) -> Result<Scopes, Refusal> {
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
        return Err(Refusal::new("invalid_scope", description));
    }
    Ok(&named & available)
}
