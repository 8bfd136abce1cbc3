//! The authorization endpoint. Nothing is stored until the user approves: the request stays in the
//! page's URL, and is validated again at each step.

use super::signed_token::{CODE, GrantRef};
use crate::auth::Scopes;
use crate::oauth::client_info::ClientInfo;
use crate::oauth::clients::client::App;
use crate::oauth::clients::redirect::RedirectUri;
use crate::oauth::clients::registry::ClientRegistry;
use crate::oauth::error::OAuthError;
use crate::oauth::keys::is_challenge;
use crate::oauth::logins::grant::{CODE_LIFETIME, Grant};
use crate::oauth::logins::login::{Login, LoginId};
use crate::oauth::logins::store::Logins;
use crate::oauth::metadata::check_resource;
use crate::oauth::params::Params;
use crate::oauth::scopes::{OFFLINE_ACCESS, select_scopes};
use crate::oauth::sessions::browser::BrowserSession;
use crate::ports::StoreError;

const MAX_GRANTS_PER_LOGIN: usize = 10;

pub struct AuthorizationRequest {
    pub app: App,
    pub redirect: RedirectUri,
    pub scopes: Scopes,
    /// The scopes that the user has unticked for this app before. `prepare` fills them in.
    pub refused: Scopes,
    pub is_offline: bool,
    state: Option<String>,
    code_challenge: String,
}

pub struct AuthorizeError {
    pub cause: OAuthError,
    /// The client's redirect URI and the URL that reports the error there. It is `None` until the
    /// redirect URI is known to be registered.
    pub error_redirect: Option<(RedirectUri, String)>,
}

impl From<OAuthError> for Box<AuthorizeError> {
    fn from(cause: OAuthError) -> Self {
        Box::new(AuthorizeError {
            cause,
            error_redirect: None,
        })
    }
}

pub struct AuthorizationEndpoint<'a> {
    pub(in crate::oauth) clients: ClientRegistry<'a>,
    pub(in crate::oauth) logins: &'a Logins,
    pub(in crate::oauth) scopes: &'a Scopes,
}

impl AuthorizationEndpoint<'_> {
    pub async fn validate(
        &self,
        params: &Params,
        client_info: &ClientInfo,
    ) -> Result<AuthorizationRequest, Box<AuthorizeError>> {
        params.reject_duplicates()?;
        let client = self
            .clients
            .find(params.require("client_id")?, client_info)
            .await?;
        let registered = &client.redirect_uris;
        let only_one = registered.first().filter(|_| registered.len() == 1);
        let redirect = params
            .get("redirect_uri")
            .or(only_one.map(String::as_str))
            .and_then(|text| RedirectUri::parse_registered(text, registered))
            .ok_or_else(|| {
                OAuthError::invalid_request(
                    "The app asked to be answered at an address that it has not registered.",
                )
            })?;

        let state = params.get("state");
        match self.scopes_and_challenge(params) {
            Ok((scopes, code_challenge)) => Ok(AuthorizationRequest {
                app: client.app,
                redirect,
                scopes,
                refused: Scopes::new(),
                is_offline: client.uses_refresh_tokens
                    || params
                        .all("scope")
                        .flat_map(str::split_whitespace)
                        .any(|name| name == OFFLINE_ACCESS),
                state: state.map(Into::into),
                code_challenge: code_challenge.into(),
            }),
            Err(cause) => {
                let fields = [
                    ("error", cause.error),
                    ("error_description", &cause.description),
                ];
                let location = self.response_url(&redirect, state, &fields);
                Err(Box::new(AuthorizeError {
                    cause,
                    error_redirect: Some((redirect, location)),
                }))
            }
        }
    }

    fn scopes_and_challenge<'p>(
        &self,
        params: &'p Params,
    ) -> Result<(Scopes, &'p str), OAuthError> {
        if params.require("response_type")? != "code" {
            return Err(OAuthError::new(
                "unsupported_response_type",
                "response_type must be code.",
            ));
        }
        let challenge = params.require("code_challenge")?;
        if params.get("code_challenge_method") != Some("S256") || !is_challenge(challenge) {
            return Err(OAuthError::invalid_request(
                "code_challenge must be made with the method S256.",
            ));
        }
        check_resource(&self.logins.base_url, params)?;
        Ok((select_scopes(params.get("scope"), self.scopes)?, challenge))
    }

    /// Returns true if there is a login that the app could use. If not, the user has to sign in
    /// again. It also keeps offline access for an app that already has it, because the challenge
    /// for a further scope may not name `offline_access`, and it looks up earlier refusals.
    pub async fn prepare(
        &self,
        browser: &BrowserSession,
        request: &mut AuthorizationRequest,
    ) -> Result<bool, StoreError> {
        let logins = self
            .logins
            .of_app(&browser.login.account, &request.app.id)
            .await?;
        let mut grants = logins.iter().flat_map(|(_, login)| &login.grants);
        request.is_offline |= grants.any(|grant| grant.is_offline);
        let refused = logins.iter().flat_map(|(_, login)| &login.refused);
        request.refused = refused.copied().collect();
        Ok(self.login_for(browser, &request.app.id).await?.is_some())
    }

    /// Creates a grant. Returns the URL to redirect to, or `None` if the user has to sign in again.
    pub async fn approve(
        &self,
        browser: &BrowserSession,
        request: &AuthorizationRequest,
        chosen: &Scopes,
    ) -> Result<Option<String>, StoreError> {
        let scopes = &request.scopes & chosen;
        if scopes.is_empty() {
            return Ok(Some(self.deny(request)));
        }
        let Some(login) = self.login_for(browser, &request.app.id).await? else {
            return Ok(None);
        };
        let refused = &(&request.refused | &request.scopes) - &scopes;
        self.record_refusals(browser, &request.app.id, &refused)
            .await?;
        let ports = &self.logins.ports;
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
            login.is_available_to(&request.app.id).then(|| {
                login.app = Some(request.app.clone());
                login.refused = refused.clone();
                // The grant that has been idle for longest is dropped.
                login
                    .grants
                    .sort_by_key(|grant| std::cmp::Reverse(grant.expires_at));
                login.grants.truncate(MAX_GRANTS_PER_LOGIN - 1);
                login.grants.push(grant.clone());
            })
        };
        let added = self.logins.update(&login, add).await?.flatten();
        let grant_ref = GrantRef {
            login,
            grant: grant.id,
        };
        let code = grant_ref.to_token(&self.logins.keys, CODE, &ports.random.id());
        Ok(added.map(|()| {
            self.response_url(
                &request.redirect,
                request.state.as_deref(),
                &[("code", &code)],
            )
        }))
    }

    pub fn deny(&self, request: &AuthorizationRequest) -> String {
        self.response_url(
            &request.redirect,
            request.state.as_deref(),
            &[("error", OAuthError::ACCESS_DENIED)],
        )
    }

    /// Returns the browser's own login if no other app has taken it, or else one that this app has.
    async fn login_for(
        &self,
        browser: &BrowserSession,
        client_id: &str,
    ) -> Result<Option<LoginId>, StoreError> {
        let own = self.logins.get(&browser.login).await?;
        if own.is_some_and(|login| login.is_available_to(client_id)) {
            return Ok(Some(browser.login.clone()));
        }
        let mut logins = self
            .logins
            .of_app(&browser.login.account, client_id)
            .await?;
        Ok(logins.pop().map(|(id, _)| id))
    }

    /// Remembers the scopes that the user unticked, and removes them from the app's earlier grants.
    async fn record_refusals(
        &self,
        browser: &BrowserSession,
        client_id: &str,
        scopes: &Scopes,
    ) -> Result<(), StoreError> {
        let narrow = |login: &mut Login| {
            login.refused = scopes.clone();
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

    fn response_url(
        &self,
        redirect: &RedirectUri,
        state: Option<&str>,
        fields: &[(&str, &str)],
    ) -> String {
        let state = state.map(|state| ("state", state));
        let issuer = ("iss", &*self.logins.base_url);
        redirect.with_query(fields.iter().copied().chain(state).chain([issuer]))
    }
}
