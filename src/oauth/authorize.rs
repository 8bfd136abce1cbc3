//! An app's request for access, and the person's answer. Nothing is stored until they approve: the
//! request stays in the page's address, and is checked again at each step.

use super::clients::App;
use super::grant::{CODE_LIFETIME, Grant};
use super::keys::is_challenge;
use super::login::{Login, LoginId};
use super::tokens::{CODE, Locator};
use super::{
    AuthorizationServer, Browser, OFFLINE_ACCESS, Params, Redirect, Refusal, Stranger,
    select_scopes,
};
use crate::auth::Scopes;
use crate::ports::StoreError;

const MAX_GRANTS_PER_LOGIN: usize = 10;

pub struct Authorization {
    pub app: App,
    pub redirect: Redirect,
    pub scopes: Scopes,
    pub is_offline: bool,
    state: Option<String>,
    code_challenge: String,
}

pub struct Rejection {
    pub refusal: Refusal,
    /// The app's redirect and the address that reports the error there, once the redirect is known
    /// to be the app's own.
    pub report: Option<(Redirect, String)>,
}

impl From<Refusal> for Box<Rejection> {
    fn from(refusal: Refusal) -> Self {
        Box::new(Rejection {
            refusal,
            report: None,
        })
    }
}

impl AuthorizationServer<'_> {
    pub async fn authorization(
        &self,
        params: &Params,
        stranger: &Stranger,
    ) -> Result<Authorization, Box<Rejection>> {
        params.refuse_repeats()?;
        let client = self.client(params.require("client_id")?, stranger).await?;
        let registered = &client.redirect_uris;
        let only_one = registered.first().filter(|_| registered.len() == 1);
        let redirect = params
            .get("redirect_uri")
            .or(only_one.map(String::as_str))
            .and_then(|text| Redirect::among(text, registered))
            .ok_or_else(|| {
                Refusal::invalid_request(
                    "The app asked to be answered at an address that it has not registered.",
                )
            })?;

        let state = params.get("state");
        match self.terms(params) {
            Ok((scopes, code_challenge)) => Ok(Authorization {
                app: client.app,
                redirect,
                scopes,
                is_offline: client.uses_refresh_tokens
                    || params
                        .all("scope")
                        .flat_map(str::split_whitespace)
                        .any(|name| name == OFFLINE_ACCESS),
                state: state.map(Into::into),
                code_challenge: code_challenge.into(),
            }),
            Err(refusal) => {
                let fields = [
                    ("error", refusal.error),
                    ("error_description", &refusal.description),
                ];
                let location = self.answer(&redirect, state, &fields);
                Err(Box::new(Rejection {
                    refusal,
                    report: Some((redirect, location)),
                }))
            }
        }
    }

    fn terms<'p>(&self, params: &'p Params) -> Result<(Scopes, &'p str), Refusal> {
        if params.require("response_type")? != "code" {
            return Err(Refusal::new(
                "unsupported_response_type",
                "response_type must be code.",
            ));
        }
        let challenge = params.require("code_challenge")?;
        if params.get("code_challenge_method") != Some("S256") || !is_challenge(challenge) {
            return Err(Refusal::invalid_request(
                "code_challenge must be made with the method S256.",
            ));
        }
        self.check_resource(params)?;
        Ok((
            select_scopes(params.get("scope"), &self.server.scopes())?,
            challenge,
        ))
    }

    /// Whether there is a session with Audiobookshelf that the app could have. If not, the person
    /// has to sign in again. An app that stays connected goes on doing so, since the challenge for
    /// a further scope may not name `offline_access`.
    pub async fn prepare(
        &self,
        browser: &Browser,
        request: &mut Authorization,
    ) -> Result<bool, StoreError> {
        let logins = self
            .logins
            .of_app(&browser.login.account, &request.app.id)
            .await?;
        let mut grants = logins.iter().flat_map(|(_, login)| &login.grants);
        request.is_offline |= grants.any(|grant| grant.is_offline);
        Ok(self.login_for(browser, &request.app.id).await?.is_some())
    }

    /// Where to send the browser, or `None` if the person has to sign in again.
    pub async fn approve(
        &self,
        browser: &Browser,
        request: &Authorization,
        chosen: &Scopes,
    ) -> Result<Option<String>, StoreError> {
        let scopes = &request.scopes & chosen;
        if scopes.is_empty() {
            return Ok(Some(self.deny(request)));
        }
        let Some(login) = self.login_for(browser, &request.app.id).await? else {
            return Ok(None);
        };
        self.withdraw(browser, &request.app.id, &(&request.scopes - chosen))
            .await?;
        let ports = self.ports();
        let grant = Grant {
            id: ports.random.id(),
            scopes,
            is_offline: request.is_offline,
            code_challenge: request.code_challenge.clone(),
            redirect_uri: request.redirect.as_str().into(),
            approved_at: ports.clock.now(),
            expires_at: ports.clock.after(CODE_LIFETIME),
            last_used_at: None,
            tokens: None,
        };
        let add = |login: &mut Login| {
            login.can_serve(&request.app.id).then(|| {
                login.app = Some(request.app.clone());
                // The grant that has been idle for longest makes room.
                login
                    .grants
                    .sort_by_key(|grant| std::cmp::Reverse(grant.expires_at));
                login.grants.truncate(MAX_GRANTS_PER_LOGIN - 1);
                login.grants.push(grant.clone());
            })
        };
        let added = self.logins.update(&login, add).await?.flatten();
        let code = self.token(
            CODE,
            &Locator {
                login,
                grant: grant.id,
            },
            &ports.random.id(),
        );
        Ok(added.map(|()| {
            self.answer(
                &request.redirect,
                request.state.as_deref(),
                &[("code", &code)],
            )
        }))
    }

    pub fn deny(&self, request: &Authorization) -> String {
        self.answer(
            &request.redirect,
            request.state.as_deref(),
            &[("error", Refusal::ACCESS_DENIED)],
        )
    }

    /// The browser's own login if no other app has taken it, or else one that this app already has.
    async fn login_for(
        &self,
        browser: &Browser,
        client_id: &str,
    ) -> Result<Option<LoginId>, StoreError> {
        let own = self.logins.get(&browser.login).await?;
        if own.is_some_and(|login| login.can_serve(client_id)) {
            return Ok(Some(browser.login.clone()));
        }
        let mut logins = self
            .logins
            .of_app(&browser.login.account, client_id)
            .await?;
        Ok(logins.pop().map(|(id, _)| id))
    }

    /// What a person unticks, the app's earlier grants lose too.
    async fn withdraw(
        &self,
        browser: &Browser,
        client_id: &str,
        scopes: &Scopes,
    ) -> Result<(), StoreError> {
        let narrow = |login: &mut Login| {
            login.grants.retain_mut(|grant| {
                grant.scopes = &grant.scopes - scopes;
                !grant.scopes.is_empty()
            });
        };
        for (id, _) in self
            .logins
            .of_app(&browser.login.account, client_id)
            .await?
        {
            self.logins.update(&id, narrow).await?;
        }
        Ok(())
    }

    fn answer(&self, redirect: &Redirect, state: Option<&str>, fields: &[(&str, &str)]) -> String {
        let state = state.map(|state| ("state", state));
        let issuer = ("iss", &*self.settings.base_url);
        redirect.with_query(fields.iter().copied().chain(state).chain([issuer]))
    }
}
