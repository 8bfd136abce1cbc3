//! Client authentication at the token and revocation endpoints (RFC 6749, section 2.3).

use headers::HeaderMapExt;
use headers::authorization::{Authorization, Basic};
use http::HeaderMap;
use http::header::AUTHORIZATION;
use percent_encoding::percent_decode_str;

use super::client::App;
use crate::oauth::error::OAuthError;
use crate::oauth::keys::hash;
use crate::oauth::params::Params;
use crate::outbound::header_text;

/// The client id and secret that a request presents.
pub struct ClientCredentials {
    pub(in crate::oauth) id: String,
    secret: Option<String>,
}

impl ClientCredentials {
    /// Reads the credentials from a `Basic` header, or else from the form. Some clients send both.
    pub fn read(headers: &HeaderMap, form: &Params) -> Result<Option<Self>, OAuthError> {
        let (id, secret) = (form.get("client_id"), form.get("client_secret"));
        let scheme = header_text(headers, AUTHORIZATION).and_then(|value| value.split_once(' '));
        if !scheme.is_some_and(|(scheme, _)| scheme.eq_ignore_ascii_case("basic")) {
            return Ok(id.map(|id| Self {
                id: id.into(),
                secret: secret.map(Into::into),
            }));
        }
        let client = Self::from_basic(headers).ok_or_else(|| {
            OAuthError::invalid_client("The Authorization header cannot be read.")
        })?;
        if id.is_some_and(|id| id != client.id)
            || (secret.is_some() && secret != client.secret.as_deref())
        {
            return Err(OAuthError::invalid_request(
                "The Authorization header and the form have different credentials.",
            ));
        }
        Ok(Some(client))
    }

    /// Identifies a public client, which has no secret.
    pub(in crate::oauth) fn public(id: String) -> Self {
        Self { id, secret: None }
    }

    fn from_basic(headers: &HeaderMap) -> Option<Self> {
        let basic = headers.typed_get::<Authorization<Basic>>()?;
        // Some clients do not encode the colon in an id that is a URL, so the last colon separates.
        let pair = format!("{}:{}", basic.username(), basic.password());
        let (id, secret) = pair.rsplit_once(':')?;
        let [id, secret] =
            [id, secret].map(|part| percent_decode_str(part).decode_utf8_lossy().into_owned());
        Some(Self {
            id,
            secret: Some(secret),
        })
    }

    /// Checks that these credentials belong to the app that holds a login.
    pub(in crate::oauth) fn check(&self, app: Option<&App>) -> Result<(), OAuthError> {
        let app = app
            .filter(|app| app.id == self.id)
            .ok_or_else(OAuthError::unknown_grant)?;
        if app.secret_hash.is_some() && app.secret_hash != self.secret.as_deref().map(hash) {
            return Err(OAuthError::invalid_client(
                "The client secret is missing or wrong.",
            ));
        }
        Ok(())
    }
}

pub(crate) fn missing_client_id() -> OAuthError {
    OAuthError::invalid_request(
        "The parameter client_id is missing. The body must be a URL-encoded form.",
    )
}
