//! A sign-in through Audiobookshelf's OpenID provider, from its start to the browser's return.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use url::Url;

use super::browser::{BrowserSessions, Cookies};
use super::sign_in::{Authenticator, SignInError};
use crate::abs::api::auth::{AuthClient, SignInMethods};
use crate::config::Secret;
use crate::error::Error;
use crate::oauth::client_info::ClientInfo;
use crate::oauth::keys::challenge_of;
use crate::oauth::paths::OPENID_CALLBACK;
use crate::oauth::throttle::{SavedAttempt, Throttle};
use crate::ports::{Key, StoreError};
use crate::storage::Record;
use crate::strings::digest;

const LIFETIME: Duration = Duration::from_secs(10 * 60);
/// All unknown devices share this limit per ten minutes. A sign-in takes two of the 40 requests that
/// Audiobookshelf accepts from this server in that time.
const MAX_UNFINISHED: usize = 6;

/// An encrypted [`PendingSignIn`].
#[derive(Serialize, Deserialize)]
struct PendingRecord {
    sealed: String,
}

impl Record for PendingRecord {
    const FORMAT: u32 = 1;
}

/// A sign-in whose browser is at the provider.
#[derive(Serialize, Deserialize)]
pub struct PendingSignIn {
    /// The path to go to after signing in.
    pub next: String,
    state: String,
    verifier: String,
    cookies: String,
    attempt: SavedAttempt,
}

impl Authenticator<'_> {
    pub async fn methods(&self) -> Result<SignInMethods, Error> {
        self.logins.abs.sign_in_methods().await
    }

    /// Begins a sign-in that only the browser with the cookie `browser` can finish, and returns the
    /// provider's page. `Refused` means that Audiobookshelf does not allow our callback.
    pub async fn start_openid(
        &self,
        browser: &str,
        next: &str,
        client_info: &ClientInfo,
    ) -> Result<Url, SignInError> {
        let (ports, keys) = (&self.logins.ports, &self.logins.keys);
        let limit = self.failure_limit("openid", MAX_UNFINISHED, client_info);
        limit.try_acquire().await?.map_err(SignInError::Throttled)?;
        let (state, verifier) = (ports.random.id(), ports.random.id() + &ports.random.id());
        let callback = format!("{}{OPENID_CALLBACK}", self.logins.base_url);
        let challenge = challenge_of(&verifier);
        let started = self.logins.abs.start_openid(&callback, &state, &challenge);
        let started = started.await;
        if started.as_ref().is_err_and(AuthClient::never_reached_login) {
            limit.release().await;
        }
        let started = started
            .map_err(SignInError::Failed)?
            .ok_or(SignInError::Refused)?;

        let name = self.record_name(browser, &state);
        let pending = PendingSignIn {
            next: next.into(),
            state,
            verifier,
            cookies: started.cookies.expose().into(),
            attempt: limit.save(),
        };
        let sealed = serde_json::to_vec(&pending)
            .ok()
            .and_then(|plain| keys.seal(&*ports.random, &name, &plain))
            .ok_or_else(|| StoreError::Failed("a sign-in cannot be encrypted".into()))?;
        let (record, expires) = (PendingRecord { sealed }, Some(ports.clock.after(LIFETIME)));
        ports
            .store
            .insert_record(&key(&name), &record, expires)
            .await?;
        Ok(started.provider_url)
    }

    /// Removes and returns the sign-in that this browser began with `state`.
    pub async fn take_pending(
        &self,
        browser: &str,
        state: &str,
    ) -> Result<Option<PendingSignIn>, StoreError> {
        let (name, store) = (self.record_name(browser, state), &self.logins.ports.store);
        let record = store.take_record::<PendingRecord>(&key(&name)).await?;
        let plain = record.and_then(|record| self.logins.keys.unseal(&name, &record.sealed));
        Ok(plain.and_then(|plain| serde_json::from_slice(&plain).ok()))
    }

    pub async fn finish_openid(
        &self,
        pending: &PendingSignIn,
        code: &str,
    ) -> Result<Cookies, SignInError> {
        let logins = self.logins;
        let (verifier, cookies) = (
            Secret::new(&pending.verifier),
            Secret::new(&pending.cookies),
        );
        let (user, session) = logins
            .abs
            .finish_openid(&pending.state, code, &verifier, &cookies)
            .await
            .map_err(SignInError::Failed)?
            .ok_or(SignInError::Refused)?;
        if let Err(wait) = self.success_limit(&user.username).try_acquire().await? {
            logins.abs.log_out(&session).await;
            return Err(SignInError::Throttled(wait));
        }
        Throttle::release_saved(&logins.ports, &pending.attempt).await;
        Ok(BrowserSessions { logins }.create(user, &session).await?)
    }

    /// The name depends on the browser's cookie, so no other browser can find the record. It depends
    /// on Audiobookshelf's origin, so that the cookies in the record go to no other server.
    fn record_name(&self, browser: &str, state: &str) -> String {
        digest(&[&self.logins.abs.origin(), browser, state])
    }
}

fn key(name: &str) -> Key {
    Key::new("openid", name)
}
