//! A person in a browser: signing in and out.

use std::net::IpAddr;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Authority;
use super::keys::hash;
use super::login::{LoginId, partition};
use super::throttle::Throttle;
use crate::abs::{Person, Session, Sessions};
use crate::config::Secret;
use crate::error::Error;
use crate::ports::{Key, Record, StoreError};
use crate::text::digest;

pub const BROWSER_LIFETIME: Duration = Duration::from_secs(12 * 60 * 60);

// Failures in ten minutes. In that time Audiobookshelf takes 40 logins and renewals from this server.
const PASSWORDS_FROM_STRANGERS: usize = 10;
const FROM_ONE_PERSONS_BROWSERS: usize = 5;
/// Trying a key does not count against Audiobookshelf's limit.
const KEYS_FROM_STRANGERS: usize = 30;

/// Sign-ins that succeed. It is above what strangers can have under way for a name at once.
const SUCCESSES_PER_PERSON: usize = 20;

const SESSION: &str = "browser";
const DEVICE: &str = "device";
const FORM: &str = "form";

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

#[derive(Serialize, Deserialize)]
struct BrowserSession {
    user_id: String,
    username: String,
    login: String,
}

impl Record for BrowserSession {
    const FORMAT: u32 = 1;
}

/// A browser that is signed in.
pub struct Browser {
    pub user_id: String,
    pub username: String,
    pub(super) login: LoginId,
    key: Key,
}

pub struct Cookies {
    pub session: String,
    pub device: String,
}

impl Authority<'_> {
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

        let (ports, keys) = (self.ports(), &self.logins.keys);
        let (login, until) = (
            LoginId::new(&user.id, ports.random.id()),
            ports.clock.after(BROWSER_LIFETIME),
        );
        self.logins
            .create(&login, &user.id, &session, until)
            .await?;
        let cookies = Cookies {
            session: keys.sign(SESSION, &[&login.account, &ports.random.id()]),
            device: keys.sign(DEVICE, &[&login.account]),
        };
        let key = session_key(&login.account, &cookies.session);
        let record = BrowserSession {
            user_id: user.id,
            username: user.username,
            login: login.id,
        };
        ports
            .store
            .insert_record(&key, &record, Some(until))
            .await?;
        Ok(cookies)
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

    pub async fn browser(&self, cookie: &str) -> Result<Option<Browser>, StoreError> {
        let Some([account, _]) = self.logins.keys.verify(SESSION, cookie) else {
            return Ok(None);
        };
        let key = session_key(account, cookie);
        let stored = self.ports().store.get_record(&key).await?;
        Ok(stored.map(|stored| {
            let BrowserSession {
                user_id,
                username,
                login,
            } = stored.record;
            Browser {
                user_id,
                username,
                login: LoginId {
                    account: account.into(),
                    id: login,
                },
                key,
            }
        }))
    }

    /// Connected apps stay connected.
    pub async fn sign_out(&self, browser: &Browser) -> Result<(), StoreError> {
        self.ports().store.take(&browser.key).await?;
        self.logins.end_if_unused(&browser.login).await
    }

    /// What a form must carry, to show that it came from our page in the browser that has `cookie`.
    pub fn form_token(&self, cookie: &str) -> String {
        self.logins.keys.tag(FORM, cookie)
    }

    pub fn is_form_token(&self, cookie: &str, token: &str) -> bool {
        self.logins.keys.has_tag(FORM, cookie, token)
    }
}

fn session_key(account: &str, cookie: &str) -> Key {
    Key::new(partition(account), format!("browser-{}", hash(cookie)))
}
