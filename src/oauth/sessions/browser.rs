//! The session of a signed-in browser, and its CSRF tokens.

use std::rc::Rc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::credential::LoginCredential;
use crate::abs::Client;
use crate::abs::api::auth::{Session, UserIdentity};
use crate::auth::CredentialRef;
use crate::error::Error;
use crate::oauth::keys::hash;
use crate::oauth::logins::login::{LoginId, partition};
use crate::oauth::logins::secret_version::SecretVersion;
use crate::oauth::logins::store::Logins;
use crate::ports::{Key, StoreError};
use crate::storage::Record;

pub const BROWSER_LIFETIME: Duration = Duration::from_secs(12 * 60 * 60);

const KEY_PREFIX: &str = "browser-";
const SESSION: &str = "browser";
pub(crate) const DEVICE: &str = "device";
const FORM: &str = "form";

#[derive(Serialize, Deserialize)]
struct SessionRecord {
    user_id: String,
    username: String,
    login: String,
    #[serde(default, skip_serializing_if = "SecretVersion::is_first")]
    generation: SecretVersion,
}

impl Record for SessionRecord {
    const FORMAT: u32 = 1;
}

/// A browser that is signed in.
pub struct BrowserSession {
    pub user_id: String,
    pub username: String,
    pub(in crate::oauth) login: LoginId,
    key: Key,
}

impl BrowserSession {
    /// Names the browser's credential, for work that goes on after the request.
    pub fn credential_ref(&self) -> CredentialRef {
        let LoginId { account, id } = self.login.clone();
        CredentialRef::SignIn { account, id }
    }
}

pub struct Cookies {
    pub session: String,
    pub device: String,
}

pub struct BrowserSessions<'a> {
    pub(in crate::oauth) logins: &'a Logins,
}

impl BrowserSessions<'_> {
    pub(super) async fn create(
        &self,
        user: UserIdentity,
        session: &Session,
    ) -> Result<Cookies, StoreError> {
        let (ports, keys) = (&self.logins.ports, &self.logins.keys);
        let (login, until) = (
            LoginId::new(&user.id, ports.random.id()),
            ports.clock.after(BROWSER_LIFETIME),
        );
        let generation = self.logins.secret_versions().register().await?;
        self.logins
            .create(&login, &user.id, session, until, generation)
            .await?;
        let cookies = Cookies {
            session: keys.sign(SESSION, &[&login.account, &ports.random.id()]),
            device: keys.sign(DEVICE, &[&login.account]),
        };
        let key = session_key(&login.account, &cookies.session);
        let record = SessionRecord {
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

    /// Finds the session for a cookie. [`Self::verify`] checks whether its sign-in is still valid.
    pub async fn find(&self, cookie: &str) -> Result<Option<BrowserSession>, StoreError> {
        let Some([account, _]) = self.logins.keys.verify(SESSION, cookie) else {
            return Ok(None);
        };
        let key = session_key(account, cookie);
        let stored = self
            .logins
            .ports
            .store
            .get_record::<SessionRecord>(&key)
            .await?;
        let generation = self.logins.secret_versions().current().await?;
        let stored = stored.filter(|stored| stored.record.generation == generation);
        Ok(stored.map(|stored| {
            let SessionRecord {
                user_id,
                username,
                login,
                ..
            } = stored.record;
            BrowserSession {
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

    /// Checks the browser's session with Audiobookshelf. `Code::SignedOut` means that it has ended.
    /// Any other error leaves that unknown.
    pub async fn verify(&self, browser: &BrowserSession) -> Result<(), Error> {
        self.credential_of(browser).verify().await
    }

    /// Works like [`Self::verify`], but notices a password change at once.
    pub async fn verify_now(&self, browser: &BrowserSession) -> Result<(), Error> {
        self.credential_of(browser).verify_now().await
    }

    /// Returns an Audiobookshelf client that acts as the browser's user.
    pub fn abs_client(&self, browser: &BrowserSession) -> Client {
        self.logins
            .abs
            .client_with(Rc::new(self.credential_of(browser)))
    }

    fn credential_of(&self, browser: &BrowserSession) -> LoginCredential {
        LoginCredential::new(self.logins.clone(), browser.login.clone(), None)
    }

    /// False once the app that took the browser's login has been disconnected.
    pub async fn has_login(&self, browser: &BrowserSession) -> Result<bool, StoreError> {
        Ok(self.logins.get(&browser.login).await?.is_some())
    }

    /// Signs all of this user's browsers out, and disconnects all their apps.
    pub async fn sign_out_everywhere(&self, browser: &BrowserSession) -> Result<(), StoreError> {
        let (store, account) = (&self.logins.ports.store, &browser.login.account);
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

    /// Signs one browser out. Connected apps stay connected.
    pub async fn sign_out(&self, browser: &BrowserSession) -> Result<(), StoreError> {
        self.logins.ports.store.take(&browser.key).await?;
        self.logins.end_if_unused(&browser.login).await
    }

    /// Returns the token that shows that a form came from our page, in the browser that has
    /// `cookie`.
    pub fn csrf_token(&self, cookie: &str) -> String {
        self.logins.keys.tag(FORM, cookie)
    }

    pub fn is_csrf_token(&self, cookie: &str, token: &str) -> bool {
        self.logins.keys.has_tag(FORM, cookie, token)
    }
}

fn session_key(account: &str, cookie: &str) -> Key {
    Key::new(partition(account), format!("{KEY_PREFIX}{}", hash(cookie)))
}
