//! Checks a user's password or API key with Audiobookshelf, within the rate limits on guessing.

use std::time::Duration;

use super::browser::{BrowserSessions, Cookies, DEVICE};
use crate::abs::api::auth::{AuthClient, Session, UserIdentity};
use crate::config::Secret;
use crate::error::Error;
use crate::oauth::client_info::ClientInfo;
use crate::oauth::logins::login::partition;
use crate::oauth::logins::store::Logins;
use crate::oauth::throttle::Throttle;
use crate::ports::StoreError;
use crate::strings::digest;

// These limits are per ten minutes, in which Audiobookshelf accepts 40 logins and renewals from
// this server. The first and the third are shared by all unknown devices.
const MAX_PASSWORD_FAILURES: usize = 10;
const MAX_KNOWN_DEVICE_FAILURES: usize = 5;
/// Trying an API key does not count against Audiobookshelf's rate limit.
const MAX_API_KEY_FAILURES: usize = 30;

/// The limit on successful sign-ins is above the number of guesses that unknown devices can have
/// under way for one username.
const MAX_SIGN_INS_PER_USER: usize = 20;

pub enum UserCredentials<'a> {
    Password { username: &'a str, password: Secret },
    ApiKey(Secret),
}

pub enum SignInError {
    Refused,
    Throttled(Duration),
    Failed(Error),
}

impl From<StoreError> for SignInError {
    fn from(error: StoreError) -> Self {
        Self::Failed(error.into())
    }
}

pub struct Authenticator<'a> {
    pub(in crate::oauth) logins: &'a Logins,
}

impl Authenticator<'_> {
    pub async fn sign_in(
        &self,
        credentials: UserCredentials<'_>,
        client_info: &ClientInfo,
    ) -> Result<Cookies, SignInError> {
        let (name, limit) = match credentials {
            UserCredentials::Password { .. } => ("passwords", MAX_PASSWORD_FAILURES),
            UserCredentials::ApiKey(_) => ("keys", MAX_API_KEY_FAILURES),
        };
        let failures = self.failure_limit(name, limit, client_info);
        failures
            .try_acquire()
            .await?
            .map_err(SignInError::Throttled)?;
        let outcome = self.authenticate(&credentials).await;
        let may_be_a_guess = match &outcome {
            Ok(_) | Err(SignInError::Throttled(_)) => false,
            Err(SignInError::Failed(error)) => !AuthClient::never_reached_login(error),
            Err(SignInError::Refused) => true,
        };
        if !may_be_a_guess {
            failures.release().await;
        }
        let (user, session) = outcome?;
        let browsers = BrowserSessions {
            logins: self.logins,
        };
        Ok(browsers.create(user, &session).await?)
    }

    async fn authenticate(
        &self,
        credentials: &UserCredentials<'_>,
    ) -> Result<(UserIdentity, Session), SignInError> {
        let accepted = |outcome: Result<Option<_>, Error>| {
            outcome
                .map_err(SignInError::Failed)?
                .ok_or(SignInError::Refused)
        };
        match credentials {
            UserCredentials::Password { username, password } => {
                let successes = self.success_limit(username);
                successes
                    .try_acquire()
                    .await?
                    .map_err(SignInError::Throttled)?;
                let outcome = accepted(self.logins.abs.log_in(username, password).await);
                if outcome.is_err() {
                    successes.release().await;
                }
                outcome
            }
            UserCredentials::ApiKey(key) => {
                let (user, session): (UserIdentity, _) =
                    accepted(self.logins.abs.with_key(key).await)?;
                self.success_limit(&user.username)
                    .try_acquire()
                    .await?
                    .map_err(SignInError::Throttled)?;
                Ok((user, session))
            }
        }
    }

    pub(super) fn success_limit(&self, username: &str) -> Throttle<'_> {
        let name = format!("sign-ins-{}", digest(&[&username.to_lowercase()]));
        Throttle::new(&self.logins.ports, &name, MAX_SIGN_INS_PER_USER, None)
    }

    /// Picks the limit on failures. Unknown devices share the one that is given. A user's known
    /// devices have their own, which others cannot use up.
    pub(super) fn failure_limit(
        &self,
        name: &str,
        limit: usize,
        client_info: &ClientInfo,
    ) -> Throttle<'_> {
        let (ports, keys) = (&self.logins.ports, &self.logins.keys);
        let device = client_info.device.as_deref();
        match device.and_then(|device| keys.verify(DEVICE, device)) {
            Some([account]) => {
                Throttle::new(ports, &partition(account), MAX_KNOWN_DEVICE_FAILURES, None)
            }
            None => Throttle::new(ports, name, limit, client_info.address_hash(keys)),
        }
    }
}
