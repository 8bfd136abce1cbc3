//! Which app is at the token or revocation endpoint.

use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::percent_decode_str;

use super::keys::hash;
use super::login::Login;
use super::tokens::{REFRESH, ended};
use super::{AuthorizationServer, Params, Refusal};

/// Who a request says it is from.
pub struct ClientAuth {
    pub(super) id: String,
    secret: Option<String>,
}

impl ClientAuth {
    /// From the credentials of a `Basic` header, or else the form. Some clients send both.
    pub fn read(basic: Option<&str>, form: &Params) -> Result<Option<Self>, Refusal> {
        let (id, secret) = (form.get("client_id"), form.get("client_secret"));
        let Some(basic) = basic else {
            return Ok(id.map(|id| Self {
                id: id.into(),
                secret: secret.map(Into::into),
            }));
        };
        let client = Self::from_basic(basic)
            .ok_or_else(|| Refusal::invalid_client("The Authorization header cannot be read."))?;
        if id.is_some_and(|id| id != client.id)
            || (secret.is_some() && secret != client.secret.as_deref())
        {
            return Err(Refusal::invalid_request(
                "The Authorization header and the form have different credentials.",
            ));
        }
        Ok(Some(client))
    }

    fn from_basic(encoded: &str) -> Option<Self> {
        let pair = String::from_utf8(BASE64_STANDARD.decode(encoded).ok()?).ok()?;
        let (id, secret) = pair.rsplit_once(':')?;
        let [id, secret] =
            [id, secret].map(|part| percent_decode_str(part).decode_utf8_lossy().into_owned());
        Some(Self {
            id,
            secret: Some(secret),
        })
    }

    pub(super) fn check(&self, login: &Login) -> Result<(), Refusal> {
        let app = login
            .app
            .as_ref()
            .filter(|app| app.id == self.id)
            .ok_or_else(ended)?;
        if app.secret_hash.is_some() && app.secret_hash != self.secret.as_deref().map(hash) {
            return Err(Refusal::invalid_client(
                "The client secret is missing or wrong.",
            ));
        }
        Ok(())
    }
}

impl AuthorizationServer<'_> {
    /// A public client need not name itself to refresh, since the token says whose it is.
    pub(super) async fn identify(
        &self,
        params: &Params,
        named: Option<ClientAuth>,
    ) -> Result<ClientAuth, Refusal> {
        if let Some(client) = named {
            return Ok(client);
        }
        if params.get("grant_type") != Some("refresh_token") {
            return Err(unnamed());
        }
        let locator = self
            .locate(REFRESH, params.require("refresh_token")?)
            .ok_or_else(ended)?;
        let login = self.logins.get(&locator.login).await?;
        let app = login.and_then(|login| login.app).ok_or_else(ended)?;
        Ok(ClientAuth {
            id: app.id,
            secret: None,
        })
    }
}

pub fn unnamed() -> Refusal {
    Refusal::invalid_request(
        "The parameter client_id is missing. The body must be a URL-encoded form.",
    )
}
