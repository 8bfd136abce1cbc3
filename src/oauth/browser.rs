//! A person in a browser: signing in and out, and their connected apps.

use std::net::IpAddr;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Authority;
use super::keys::hash;
use super::login::{Login, LoginId, partition};
use super::throttle::Throttle;
use crate::config::Secret;
use crate::error::{Code, Error};
use crate::ports::{Key, Record, StoreError};
use crate::tools::Scopes;

pub const BROWSER_LIFETIME: Duration = Duration::from_secs(12 * 60 * 60);

// Failures in ten minutes. In that time Audiobookshelf takes 40 logins and renewals from this server.
const PASSWORDS_FROM_STRANGERS: usize = 10;
const FROM_ONE_PERSONS_BROWSERS: usize = 5;
/// Trying a key does not count against Audiobookshelf's limit.
const KEYS_FROM_STRANGERS: usize = 30;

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

pub struct ConnectedApp {
    pub id: String,
    pub name: String,
    pub publisher: Option<String>,
    pub scopes: Scopes,
    pub approved_at: Timestamp,
    pub last_used_at: Option<Timestamp>,
}

impl Authority<'_> {
    pub async fn sign_in(
        &self,
        proof: Proof<'_>,
        stranger: &Stranger,
    ) -> Result<Cookies, SignInError> {
        let throttle = self.throttle(&proof, stranger);
        throttle.spend().await?.map_err(SignInError::Throttled)?;
        let abs = &self.logins.abs;
        let outcome = match &proof {
            Proof::Password { username, password } => abs.log_in(username, password).await,
            Proof::ApiKey(key) => abs.with_key(key).await,
        };
        if outcome
            .as_ref()
            .map_or_else(|error| error.code == Code::Unreachable, Option::is_some)
        {
            throttle.refund().await;
        }
        let (user, session) = outcome
            .map_err(SignInError::Failed)?
            .ok_or(SignInError::Refused)?;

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

    /// The most recently used first.
    pub async fn connected_apps(&self, browser: &Browser) -> Result<Vec<ConnectedApp>, StoreError> {
        let logins = self.logins.list(&browser.login.account).await?;
        let mut apps = Vec::from_iter(
            logins
                .into_iter()
                .filter_map(|(id, login)| connected_app(id, login)),
        );
        apps.sort_by_key(|app| std::cmp::Reverse(app.last_used_at.unwrap_or(app.approved_at)));
        Ok(apps)
    }

    pub async fn disconnect(&self, browser: &Browser, app: &str) -> Result<(), StoreError> {
        let logins = self.logins.list(&browser.login.account).await?;
        match logins.iter().find(|(login, _)| login.id == app) {
            Some((login, _)) => self.logins.end(login).await,
            None => Ok(()),
        }
    }
}

fn connected_app(id: LoginId, login: Login) -> Option<ConnectedApp> {
    let (app, grants) = (login.app?, login.grants.iter());
    Some(ConnectedApp {
        id: id.id,
        publisher: app.publisher(),
        name: app.name,
        scopes: grants
            .clone()
            .flat_map(|grant| grant.scopes.clone())
            .collect(),
        approved_at: grants.clone().map(|grant| grant.approved_at).max()?,
        last_used_at: grants.filter_map(|grant| grant.last_used_at).max(),
    })
}

fn session_key(account: &str, cookie: &str) -> Key {
    Key::new(partition(account), format!("browser-{}", hash(cookie)))
}
