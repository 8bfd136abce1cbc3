//! Issuing, checking and revoking tokens.
//!
//! A code or token names its grant and is signed, so a made-up one costs no read and cannot end a
//! grant. A token counts only while the grant also holds its hash.

use std::rc::Rc;

use serde_json::{Value, json};

use super::client_auth::{ClientAuth, unnamed};
use super::credential::LoginCredential;
use super::grant::{ACCESS_LIFETIME, Grant};
use super::keys::{challenge_of, hash};
use super::login::{Login, LoginId};
use super::{
    AuthorizationServer, OFFLINE_ACCESS, Params, Redirect, Refusal, scope_text, select_scopes,
};
use crate::auth::{Caller, CredentialRef, Scopes};
use crate::error::Code;
use crate::ports::StoreError;
use crate::strings::digest;

pub const CODE: &str = "code";
const ACCESS: &str = "access";
pub const REFRESH: &str = "refresh";

pub struct Locator {
    pub login: LoginId,
    pub grant: String,
}

enum Verdict {
    Issue(Scopes),
    /// Someone has a copy of a code or token, so all that came of it ends.
    Replayed,
}

impl AuthorizationServer<'_> {
    /// The token endpoint.
    pub async fn exchange(
        &self,
        params: &Params,
        client: Option<ClientAuth>,
    ) -> Result<Value, Refusal> {
        params.refuse_repeats()?;
        self.check_resource(params)?;
        let client = &self.identify(params, client).await?;
        let outcome = match params.require("grant_type")? {
            "authorization_code" => self.redeem(params, client).await,
            "refresh_token" => self.refresh(params, client).await,
            _ => Err(Refusal::new(
                "unsupported_grant_type",
                "grant_type must be authorization_code or refresh_token.",
            )),
        };
        match &outcome {
            // The tokens are issued, and must reach the client whatever becomes of this.
            Ok(_) => drop(self.keep_client(&client.id).await),
            Err(refusal) if refusal.error == Refusal::INVALID_GRANT => {
                self.require_registered(&client.id).await?
            }
            Err(_) => {}
        }
        outcome
    }

    async fn redeem(&self, params: &Params, client: &ClientAuth) -> Result<Value, Refusal> {
        let (code, verifier) = (params.require("code")?, params.require("code_verifier")?);
        let locator = self.locate(CODE, code).ok_or_else(ended)?;
        let is_redirect = |grant: &Grant, uri| {
            Redirect::parse(uri).is_some_and(|uri| uri.as_str() == grant.redirect_uri)
        };
        self.settle(&locator, code, client, |grant| {
            let fault = if !(43..=128).contains(&verifier.len())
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
            match (fault, &grant.tokens) {
                (None, None) => Ok(Verdict::Issue(grant.scopes.clone())),
                (None, Some(_)) => Ok(Verdict::Replayed),
                // A code from a browser's history must not be enough to end the grant.
                (Some(fault), _) => Err(Refusal::invalid_grant(fault)),
            }
        })
        .await
    }

    async fn refresh(&self, params: &Params, client: &ClientAuth) -> Result<Value, Refusal> {
        let token = params.require("refresh_token")?;
        let locator = self.locate(REFRESH, token).ok_or_else(ended)?;
        let judge = |grant: &mut Grant| {
            let scopes = select_scopes(params.get("scope"), &grant.scopes)?;
            let may_be_used = grant.spend(self.ports().clock.now(), &hash(token));
            Ok(if may_be_used {
                Verdict::Issue(scopes)
            } else {
                Verdict::Replayed
            })
        };
        let tokens = self.settle(&locator, token, client, judge).await?;
        // This also keeps Audiobookshelf's session alive for a client that refreshes but calls no
        // tool. In an outage the tokens are issued, and each call checks the user again.
        match LoginCredential::new(self.logins.clone(), locator.login, None)
            .verify()
            .await
        {
            Err(error) if error.code == Code::SignedOut => Err(ended()),
            _ => Ok(tokens),
        }
    }

    /// Carries out what `judge` decides about the code or refresh token `presented`.
    async fn settle(
        &self,
        locator: &Locator,
        presented: &str,
        client: &ClientAuth,
        judge: impl Fn(&mut Grant) -> Result<Verdict, Refusal>,
    ) -> Result<Value, Refusal> {
        // The new tokens follow from the old, so a retry gets the same ones although none is stored.
        let nonce = self.logins.keys.tag("successor", presented);
        let [access, refresh] = [ACCESS, REFRESH].map(|kind| self.token(kind, locator, &nonce));
        let decide = |login: &mut Login| -> Result<_, Refusal> {
            client.check(login)?;
            let grant = login.grant(&locator.grant).ok_or_else(ended)?;
            let (verdict, is_offline) = (judge(grant)?, grant.is_offline);
            match &verdict {
                Verdict::Issue(scopes) => {
                    let refresh_hash = is_offline.then(|| hash(&refresh));
                    grant.issue(
                        self.ports().clock.now(),
                        hash(&access),
                        scopes.clone(),
                        refresh_hash,
                    );
                }
                Verdict::Replayed => login.drop_grant(&locator.grant),
            }
            Ok((verdict, is_offline))
        };
        match self
            .logins
            .update(&locator.login, decide)
            .await?
            .ok_or_else(ended)??
        {
            (Verdict::Issue(scopes), is_offline) => Ok(token_response(
                access,
                is_offline.then_some(refresh),
                &scopes,
            )),
            (Verdict::Replayed, _) => {
                self.ports()
                    .log
                    .line(&json!({"event": "grant_replayed"}).to_string());
                self.logins.end_if_unused(&locator.login).await?;
                Err(Refusal::invalid_grant(
                    "That was already used, so the grant has ended. Authorize again.",
                ))
            }
        }
    }

    /// RFC 7009. Either kind of token ends its whole grant, and an unknown one is no error.
    pub async fn revoke(&self, params: &Params, client: Option<ClientAuth>) -> Result<(), Refusal> {
        params.refuse_repeats()?;
        let client = client.ok_or_else(unnamed)?;
        let token = params.require("token")?;
        let Some(locator) = self
            .locate(REFRESH, token)
            .or_else(|| self.locate(ACCESS, token))
        else {
            return Ok(());
        };
        let revoke = |login: &mut Login| {
            client
                .check(login)
                .map(|()| login.drop_grant(&locator.grant))
        };
        self.logins
            .update(&locator.login, revoke)
            .await?
            .transpose()?;
        Ok(self.logins.end_if_unused(&locator.login).await?)
    }

    /// Whose access token this is, in one read of the store.
    pub async fn caller(&self, token: &str) -> Result<Option<Caller>, StoreError> {
        let Some(Locator {
            login: id,
            grant: grant_id,
        }) = self.locate(ACCESS, token)
        else {
            return Ok(None);
        };
        let Some(mut login) = self.logins.peek(&id).await? else {
            return Ok(None);
        };
        let (now, hash) = (self.ports().clock.now(), hash(token));
        let Some(grant) = login.grant(&grant_id) else {
            return Ok(None);
        };
        let Some(scopes) = grant
            .access_token(now, &hash)
            .map(|token| &token.scopes & &grant.scopes)
        else {
            return Ok(None);
        };
        if grant.note_use(now, &hash) {
            let note = |login: &mut Login| {
                login
                    .grant(&grant_id)
                    .map(|grant| grant.note_use(now, &hash))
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

    pub(super) fn token(&self, kind: &str, locator: &Locator, nonce: &str) -> String {
        let Locator { login, grant } = locator;
        self.logins
            .keys
            .sign(kind, &[&login.account, &login.id, grant, nonce])
    }

    pub(super) fn locate(&self, kind: &str, token: &str) -> Option<Locator> {
        let [account, id, grant, _] = self.logins.keys.verify(kind, token)?;
        Some(Locator {
            login: LoginId {
                account: account.into(),
                id: id.into(),
            },
            grant: grant.into(),
        })
    }
}

fn token_response(access: String, refresh: Option<String>, scopes: &Scopes) -> Value {
    let mut response = json!({
        "access_token": access,
        "token_type": "Bearer",
        "expires_in": ACCESS_LIFETIME.as_secs(),
        "scope": scope_text(scopes),
    });
    if let Some(refresh) = refresh {
        response["refresh_token"] = refresh.into();
        response["scope"] = format!("{} {OFFLINE_ACCESS}", scope_text(scopes)).into();
    }
    response
}

pub fn ended() -> Refusal {
    Refusal::invalid_grant("That is unknown, expired, revoked or another app's. Authorize again.")
}
