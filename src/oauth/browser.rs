//! A browser that is signed in, until it signs out.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Authority;
use super::generation::Generation;
use super::keys::hash;
use super::login::{LoginId, partition};
use crate::abs::{Person, Session};
use crate::ports::{Key, Record, StoreError};

pub const BROWSER_LIFETIME: Duration = Duration::from_secs(12 * 60 * 60);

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

impl Authority<'_> {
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
