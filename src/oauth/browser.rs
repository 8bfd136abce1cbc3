//! A browser that is signed in, until it signs out.

use std::rc::Rc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::AuthorizationServer;
use super::credential::LoginCredential;
use super::generation::Generation;
use super::keys::hash;
use super::login::{LoginId, partition};
use crate::abs::{Client, Person, Session};
use crate::error::Error;
use crate::ports::{Key, StoreError};
use crate::storage::Record;

pub const BROWSER_LIFETIME: Duration = Duration::from_secs(12 * 60 * 60);

const KEY_PREFIX: &str = "browser-";
const SESSION: &str = "browser";
pub const DEVICE: &str = "device";
const FORM: &str = "form";

#[derive(Serialize, Deserialize)]
struct BrowserSession {
    user_id: String,
    username: String,
    login: String,
    #[serde(default, skip_serializing_if = "Generation::is_first")]
    generation: Generation,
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

impl AuthorizationServer<'_> {
    pub(super) async fn open_browser(
        &self,
        user: Person,
        session: &Session,
    ) -> Result<Cookies, StoreError> {
        let (ports, keys) = (self.ports(), &self.logins.keys);
        let (login, until) = (
            LoginId::new(&user.id, ports.random.id()),
            ports.clock.after(BROWSER_LIFETIME),
        );
        let generation = self.claim_generation().await?;
        self.logins
            .create(&login, &user.id, session, until, generation)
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
            generation,
        };
        ports
            .store
            .insert_record(&key, &record, Some(until))
            .await?;
        Ok(cookies)
    }

    /// Whose cookie this is. [`Self::verify`] says whether their sign-in still stands.
    pub async fn browser(&self, cookie: &str) -> Result<Option<Browser>, StoreError> {
        let Some([account, _]) = self.logins.keys.verify(SESSION, cookie) else {
            return Ok(None);
        };
        let key = session_key(account, cookie);
        let stored = self
            .ports()
            .store
            .get_record::<BrowserSession>(&key)
            .await?;
        let generation = self.logins.generation().await?;
        let stored = stored.filter(|stored| stored.record.generation == generation);
        Ok(stored.map(|stored| {
            let BrowserSession {
                user_id,
                username,
                login,
                ..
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

    /// Asks Audiobookshelf about the session that the browser signed in with. `Code::SignedOut`
    /// means that it has ended, and any other error that it is unknown.
    pub async fn verify(&self, browser: &Browser) -> Result<(), Error> {
        self.credential_of(browser).verify().await
    }

    /// Like [`Self::verify`], but notices a new password at once.
    pub async fn verify_now(&self, browser: &Browser) -> Result<(), Error> {
        self.credential_of(browser).verify_now().await
    }

    /// A client of Audiobookshelf that acts as the browser's user.
    pub fn abs_client(&self, browser: &Browser) -> Client {
        self.logins
            .abs
            .client_with(Rc::new(self.credential_of(browser)))
    }

    fn credential_of(&self, browser: &Browser) -> LoginCredential {
        LoginCredential::new(self.logins.clone(), browser.login.clone(), None)
    }

    /// False once the app that took the browser's login has been disconnected.
    pub async fn has_login(&self, browser: &Browser) -> Result<bool, StoreError> {
        Ok(self.logins.get(&browser.login).await?.is_some())
    }

    /// Signs all of this person's browsers out, and disconnects all their apps.
    pub async fn sign_out_everywhere(&self, browser: &Browser) -> Result<(), StoreError> {
        let (store, account) = (&self.ports().store, &browser.login.account);
        // Browsers go first, so that none approves an app meanwhile. This one and its login go
        // last, so that the person can try again if the store fails.
        for key in store.keys(&partition(account), KEY_PREFIX).await? {
            if key != browser.key {
                store.take(&key).await?;
            }
        }
        for (id, _) in self.logins.list_at_any_origin(account).await? {
            if id != browser.login {
                self.logins.end(&id).await?;
            }
        }
        self.logins.end(&browser.login).await?;
        store.take(&browser.key).await.map(drop)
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
    Key::new(partition(account), format!("{KEY_PREFIX}{}", hash(cookie)))
}
