//! Issues, checks and revokes tokens. A token is valid only while its grant holds its hash.

use std::rc::Rc;

use serde::Serialize;

use super::signed_token::{ACCESS, CODE, GrantRef, REFRESH};
use crate::auth::{Caller, CredentialRef, Scopes};
use crate::error::Code;
use crate::oauth::clients::credentials::{ClientCredentials, missing_client_id};
use crate::oauth::clients::redirect::RedirectUri;
use crate::oauth::clients::registry::ClientRegistry;
use crate::oauth::error::OAuthError;
use crate::oauth::keys::{challenge_of, hash};
use crate::oauth::logins::grant::{ACCESS_LIFETIME, Grant};
use crate::oauth::logins::login::Login;
use crate::oauth::logins::store::Logins;
use crate::oauth::metadata::check_resource;
use crate::oauth::params::Params;
use crate::oauth::scopes::{OFFLINE_ACCESS, scope_text, select_scopes};
use crate::oauth::sessions::credential::LoginCredential;
use crate::ports::StoreError;
use crate::strings::digest;

const REPLAY_LOG_LINE: &str = r#"{"event":"grant_replayed"}"#;

enum Decision {
    Issue(Scopes),
    /// The code or token was used before, so someone has a copy and the grant must end.
    Replayed,
}

pub struct TokenService<'a> {
    pub(in crate::oauth) clients: ClientRegistry<'a>,
    pub(in crate::oauth) logins: &'a Logins,
}

impl TokenService<'_> {
    /// Handles a request to the token endpoint.
    pub async fn exchange(
        &self,
        params: &Params,
        client: Option<ClientCredentials>,
    ) -> Result<TokenResponse, OAuthError> {
        params.reject_duplicates()?;
        check_resource(&self.logins.base_url, params)?;
        let client = &self.identify_client(params, client).await?;
        let outcome = match params.require("grant_type")? {
            "authorization_code" => self.redeem_code(params, client).await,
            "refresh_token" => self.refresh(params, client).await,
            _ => Err(OAuthError::new(
                "unsupported_grant_type",
                "grant_type must be authorization_code or refresh_token.",
            )),
        };
        match &outcome {
            // The tokens are already issued, so they must reach the client even if this write
            // fails.
            Ok(_) => drop(self.clients.mark_used(&client.id).await),
            Err(error) if error.error == OAuthError::INVALID_GRANT => {
                self.clients.require_registered(&client.id).await?
            }
            Err(_) => {}
        }
        outcome
    }

    /// Identifies the client. A public client may omit its id when it refreshes, because the token
    /// shows whose it is.
    async fn identify_client(
        &self,
        params: &Params,
        named: Option<ClientCredentials>,
    ) -> Result<ClientCredentials, OAuthError> {
        if let Some(client) = named {
            return Ok(client);
        }
        if params.get("grant_type") != Some("refresh_token") {
            return Err(missing_client_id());
        }
        let grant_ref = self
            .grant_of(REFRESH, params.require("refresh_token")?)
            .ok_or_else(OAuthError::unknown_grant)?;
        let login = self.logins.get(&grant_ref.login).await?;
        let app = login
            .and_then(|login| login.app)
            .ok_or_else(OAuthError::unknown_grant)?;
        Ok(ClientCredentials::public(app.id))
    }

    async fn redeem_code(
        &self,
        params: &Params,
        client: &ClientCredentials,
    ) -> Result<TokenResponse, OAuthError> {
        let (code, verifier) = (params.require("code")?, params.require("code_verifier")?);
        let grant_ref = self
            .grant_of(CODE, code)
            .ok_or_else(OAuthError::unknown_grant)?;
        let is_redirect = |grant: &Grant, uri| {
            RedirectUri::parse(uri).is_some_and(|uri| uri.as_str() == grant.redirect_uri)
        };
        self.issue_tokens(&grant_ref, code, client, |grant| {
            let mismatch = if !(43..=128).contains(&verifier.len())
                || challenge_of(verifier) != grant.code_challenge
            {
                Some("The code_verifier does not match the code_challenge.")
            } else if !params
                .all("redirect_uri")
                .all(|uri| is_redirect(grant, uri))
            {
                Some("The redirect_uri is not the one that the code was sent to.")
            } else {
                None
            };
            match (mismatch, &grant.tokens) {
                (None, None) => Ok(Decision::Issue(grant.scopes.clone())),
                (None, Some(_)) => Ok(Decision::Replayed),
                // A code from a browser's history must not be enough to end the grant.
                (Some(mismatch), _) => Err(OAuthError::invalid_grant(mismatch)),
            }
        })
        .await
    }

    async fn refresh(
        &self,
        params: &Params,
        client: &ClientCredentials,
    ) -> Result<TokenResponse, OAuthError> {
        let token = params.require("refresh_token")?;
        let grant_ref = self
            .grant_of(REFRESH, token)
            .ok_or_else(OAuthError::unknown_grant)?;
        let decide = |grant: &mut Grant| {
            let scopes = select_scopes(params.get("scope"), &grant.scopes)?;
            let may_be_used = grant.use_refresh_token(self.logins.ports.clock.now(), &hash(token));
            Ok(if may_be_used {
                Decision::Issue(scopes)
            } else {
                Decision::Replayed
            })
        };
        let tokens = self.issue_tokens(&grant_ref, token, client, decide).await?;
        // This also keeps Audiobookshelf's session alive for a client that refreshes but calls no
        // tool. In an outage the tokens are issued, and each call checks the user again.
        match LoginCredential::new(self.logins.clone(), grant_ref.login, None)
            .verify()
            .await
        {
            Err(error) if error.code == Code::SignedOut => Err(OAuthError::unknown_grant()),
            _ => Ok(tokens),
        }
    }

    /// Issues tokens or ends the grant, as `decide` says for the code or refresh token `presented`.
    async fn issue_tokens(
        &self,
        grant_ref: &GrantRef,
        presented: &str,
        client: &ClientCredentials,
        decide: impl Fn(&mut Grant) -> Result<Decision, OAuthError>,
    ) -> Result<TokenResponse, OAuthError> {
        // The new tokens are derived from the old one, so a retry gets the same tokens although
        // none is stored.
        let nonce = self.logins.keys.tag("successor", presented);
        let [access, refresh] =
            [ACCESS, REFRESH].map(|kind| grant_ref.to_token(&self.logins.keys, kind, &nonce));
        let apply = |login: &mut Login| -> Result<_, OAuthError> {
            client.check(login.app.as_ref())?;
            let grant = login
                .grant(&grant_ref.grant)
                .ok_or_else(OAuthError::unknown_grant)?;
            let (decision, is_offline) = (decide(grant)?, grant.is_offline);
            match &decision {
                Decision::Issue(scopes) => {
                    let refresh_hash = is_offline.then(|| hash(&refresh));
                    grant.issue(
                        self.logins.ports.clock.now(),
                        hash(&access),
                        scopes.clone(),
                        refresh_hash,
                    );
                }
                Decision::Replayed => login.drop_grant(&grant_ref.grant),
            }
            Ok((decision, is_offline))
        };
        match self
            .logins
            .update(&grant_ref.login, apply)
            .await?
            .ok_or_else(OAuthError::unknown_grant)??
        {
            (Decision::Issue(scopes), is_offline) => Ok(TokenResponse::new(
                access,
                is_offline.then_some(refresh),
                &scopes,
            )),
            (Decision::Replayed, _) => {
                self.logins.ports.log.line(REPLAY_LOG_LINE);
                self.logins.end_if_unused(&grant_ref.login).await?;
                Err(OAuthError::invalid_grant(
                    "That was already used, so the grant has ended. Authorize again.",
                ))
            }
        }
    }

    /// Revokes a token (RFC 7009). Either kind ends its whole grant, and an unknown token is no
    /// error.
    pub async fn revoke(
        &self,
        params: &Params,
        client: Option<ClientCredentials>,
    ) -> Result<(), OAuthError> {
        params.reject_duplicates()?;
        let client = client.ok_or_else(missing_client_id)?;
        let token = params.require("token")?;
        let Some(grant_ref) = self
            .grant_of(REFRESH, token)
            .or_else(|| self.grant_of(ACCESS, token))
        else {
            return Ok(());
        };
        let revoke = |login: &mut Login| {
            client
                .check(login.app.as_ref())
                .map(|()| login.drop_grant(&grant_ref.grant))
        };
        self.logins
            .update(&grant_ref.login, revoke)
            .await?
            .transpose()?;
        Ok(self.logins.end_if_unused(&grant_ref.login).await?)
    }

    /// Returns the caller that an access token belongs to, in one read of the store.
    pub async fn caller(&self, token: &str) -> Result<Option<Caller>, StoreError> {
        let Some(GrantRef {
            login: id,
            grant: grant_id,
        }) = self.grant_of(ACCESS, token)
        else {
            return Ok(None);
        };
        let Some(mut login) = self.logins.peek(&id).await? else {
            return Ok(None);
        };
        let (now, hash) = (self.logins.ports.clock.now(), hash(token));
        let Some(grant) = login.grant(&grant_id) else {
            return Ok(None);
        };
        let Some(scopes) = grant
            .access_token(now, &hash)
            .map(|token| &token.scopes & &grant.scopes)
        else {
            return Ok(None);
        };
        if grant.record_use(now, &hash) {
            let note = |login: &mut Login| {
                login
                    .grant(&grant_id)
                    .map(|grant| grant.record_use(now, &hash))
            };
            let has_ended = match self.logins.update(&id, note).await {
                Ok(noted) => noted.is_none(),
                // The token may be good although nothing can be written, as on a full disk.
                Err(_) => self.logins.get(&id).await?.is_none(),
            };
            if has_ended {
                return Ok(None);
            }
        }
        let credential = LoginCredential::new(self.logins.clone(), id.clone(), Some(&login));
        Ok(Some(Caller {
            id: digest(&["login", &id.account, &id.id]),
            credential: Some(Rc::new(credential)),
            credential_ref: CredentialRef::SignIn {
                account: id.account,
                id: id.id,
            },
            scopes,
        }))
    }

    fn grant_of(&self, kind: &str, token: &str) -> Option<GrantRef> {
        GrantRef::from_token(&self.logins.keys, kind, token)
    }
}

/// A successful token response (RFC 6749, section 5.1).
#[derive(Serialize)]
pub struct TokenResponse {
    access_token: String,
    token_type: &'static str,
    expires_in: u64,
    scope: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    refresh_token: Option<String>,
}

impl TokenResponse {
    fn new(access_token: String, refresh_token: Option<String>, scopes: &Scopes) -> Self {
        let mut scope = scope_text(scopes);
        if refresh_token.is_some() {
            scope = format!("{scope} {OFFLINE_ACCESS}");
        }
        Self {
            access_token,
            token_type: "Bearer",
            expires_in: ACCESS_LIFETIME.as_secs(),
            scope,
            refresh_token,
        }
    }
}
