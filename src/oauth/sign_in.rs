//! Proving who one is to Audiobookshelf, within the limits on guessing.

use std::net::IpAddr;
use std::time::Duration;

use super::AuthorizationServer;
use super::browser::{Cookies, DEVICE};
use super::login::partition;
use super::throttle::Throttle;
use crate::abs::{Person, Session, Sessions};
use crate::config::Secret;
use crate::error::Error;
use crate::ports::StoreError;
use crate::strings::digest;

// Failures in ten minutes. In that time Audiobookshelf takes 40 logins and renewals from this server.
const PASSWORDS_FROM_STRANGERS: usize = 10;
const FROM_ONE_PERSONS_BROWSERS: usize = 5;
/// Trying a key does not count against Audiobookshelf's limit.
const KEYS_FROM_STRANGERS: usize = 30;

/// Sign-ins that succeed. It is above what strangers can have under way for a name at once.
const SUCCESSES_PER_PERSON: usize = 20;

pub enum Proof<'a> {
    Password { username: &'a str, password: Secret },
    ApiKey(Secret),
}

/// What is known of a visitor who has not signed in.
#[derive(Default)]
pub struct Stranger {
    pub address: Option<IpAddr>,
    /// The cookie that an earlier sign-in left.
    pub device: Option<String>,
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

impl AuthorizationServer<'_> {
    pub async fn sign_in(
        &self,
        proof: Proof<'_>,
        stranger: &Stranger,
    ) -> Result<Cookies, SignInError> {
        let failures = self.throttle(&proof, stranger);
        failures.spend().await?.map_err(SignInError::Throttled)?;
        let outcome = self.prove(&proof).await;
        let may_be_a_guess = match &outcome {
            Ok(_) | Err(SignInError::Throttled(_)) => false,
            Err(SignInError::Failed(error)) => !Sessions::was_turned_away(error),
            Err(SignInError::Refused) => true,
        };
        if !may_be_a_guess {
            failures.refund().await;
        }
        let (user, session) = outcome?;
        Ok(self.open_browser(user, &session).await?)
    }

    async fn prove(&self, proof: &Proof<'_>) -> Result<(Person, Session), SignInError> {
        let successes = |username: &str| {
            let name = format!("sign-ins-{}", digest(&[&username.to_lowercase()]));
            Throttle::new(self.ports(), &name, SUCCESSES_PER_PERSON, None)
        };
        let accepted = |outcome: Result<Option<_>, Error>| {
            outcome
                .map_err(SignInError::Failed)?
                .ok_or(SignInError::Refused)
        };
        match proof {
            Proof::Password { username, password } => {
                let successes = successes(username);
                successes.spend().await?.map_err(SignInError::Throttled)?;
                let outcome = accepted(self.logins.abs.log_in(username, password).await);
                if outcome.is_err() {
                    successes.refund().await;
                }
                outcome
            }
            Proof::ApiKey(key) => {
                let (user, session): (Person, _) = accepted(self.logins.abs.with_key(key).await)?;
                successes(&user.username)
                    .spend()
                    .await?
                    .map_err(SignInError::Throttled)?;
                Ok((user, session))
            }
        }
    }

    /// A browser that has signed in before has an allowance that strangers cannot use up.
    fn throttle(&self, proof: &Proof, stranger: &Stranger) -> Throttle<'_> {
        let device = stranger.device.as_deref();
        let (name, limit, source) = match (
            device.and_then(|device| self.logins.keys.verify(DEVICE, device)),
            proof,
        ) {
            (Some([account]), _) => (partition(account), FROM_ONE_PERSONS_BROWSERS, None),
            (None, Proof::Password { .. }) => (
                "passwords".into(),
                PASSWORDS_FROM_STRANGERS,
                self.source(stranger),
            ),
            (None, Proof::ApiKey(_)) => ("keys".into(), KEYS_FROM_STRANGERS, self.source(stranger)),
        };
        Throttle::new(self.ports(), &name, limit, source)
    }

    /// Stands for an address without showing it. With IPv6, one visitor has a whole /64.
    pub(super) fn source(&self, stranger: &Stranger) -> Option<String> {
        let network = match stranger.address?.to_canonical() {
            IpAddr::V4(address) => address.to_string(),
            IpAddr::V6(address) => format!("{:x}", address.to_bits() >> 64),
        };
        Some(self.logins.keys.tag("address", &network))
    }
}
