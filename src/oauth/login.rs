//! A session with Audiobookshelf and the grants that rest on it. They are one record, so that a
//! call reads the store once and every change is atomic.

use std::time::Duration;

use futures_util::future::try_join;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::clients::App;
use super::credential::CHECK_INTERVAL;
use super::generation::Generation;
use super::grant::Grant;
use super::keys::Keys;
use crate::abs::{Session, Sessions};
use crate::config::Config;
use crate::ports::{Key, Ports, StoreError};
use crate::storage::{Record, Stored, retry_on_conflict};
use crate::strings::digest;

const PREFIX: &str = "login-";
const MAX_PER_ACCOUNT: usize = 50;
const MAX_WITHOUT_GRANTS: usize = 5;
/// Room for sign-ins that race past the limit.
const MAX_LISTED: usize = 4 * MAX_PER_ACCOUNT;

#[derive(Clone, PartialEq)]
pub struct LoginId {
    /// Stands for the Audiobookshelf user.
    pub account: String,
    pub id: String,
}

impl LoginId {
    pub fn new(user_id: &str, id: String) -> Self {
        let mut account = digest(&["account", user_id]);
        account.truncate(32);
        Self { account, id }
    }

    fn key(&self) -> Key {
        Key::new(partition(&self.account), format!("{PREFIX}{}", self.id))
    }
}

pub fn partition(account: &str) -> String {
    format!("account-{account}")
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Login {
    pub user_id: String,
    /// The Audiobookshelf that the session is with. No other is ever sent its tokens.
    origin: String,
    #[serde(default, skip_serializing_if = "Generation::is_first")]
    generation: Generation,
    /// A [`Session`], encrypted.
    pub sealed: String,
    /// Until then, one caller is renewing the session and the others wait.
    pub renewing_until: Option<Timestamp>,
    /// Audiobookshelf has asked for no renewal until then.
    pub paused_until: Option<Timestamp>,
    /// When to ask Audiobookshelf again whether it still has the session.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_check: Option<Timestamp>,
    /// When `next_check` was set.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub checked_at: Option<Timestamp>,
    /// The browser that signed in may approve an app until then.
    kept_until: Timestamp,
    pub app: Option<App>,
    pub grants: Vec<Grant>,
}

impl Record for Login {
    const FORMAT: u32 = 1;
}

impl Login {
    /// `None` if the clock has stepped back since it was set, which must not postpone the check.
    pub fn next_check(&self, now: Timestamp) -> Option<Timestamp> {
        self.next_check.filter(|_| self.checked_at <= Some(now))
    }

    pub fn grant(&mut self, id: &str) -> Option<&mut Grant> {
        self.grants.iter_mut().find(|grant| grant.id == id)
    }

    pub fn drop_grant(&mut self, id: &str) {
        self.grants.retain(|grant| grant.id != id);
    }

    pub fn belongs_to(&self, client_id: &str) -> bool {
        self.app.as_ref().is_some_and(|app| app.id == client_id)
    }

    pub fn can_serve(&self, client_id: &str) -> bool {
        self.grants.is_empty() || self.belongs_to(client_id)
    }
}

#[derive(Clone)]
pub struct Logins {
    pub ports: Ports,
    pub keys: Keys,
    pub abs: Sessions,
    pub base_url: String,
}

impl Logins {
    pub fn new(config: &Config, ports: &Ports) -> Option<Self> {
        let settings = config.sign_in.as_ref()?;
        Some(Self {
            ports: ports.clone(),
            keys: Keys::new(settings),
            base_url: settings.base_url.clone(),
            abs: Sessions::new(ports.clone(), config.upstream.clone()?),
        })
    }

    pub async fn create(
        &self,
        id: &LoginId,
        user_id: &str,
        session: &Session,
        kept_until: Timestamp,
        generation: Generation,
    ) -> Result<(), StoreError> {
        self.make_room(&id.account).await?;
        let login = Login {
            user_id: user_id.into(),
            sealed: self.seal(id, session)?,
            origin: self.abs.origin(),
            renewing_until: None,
            paused_until: None,
            next_check: Some(self.ports.clock.after(CHECK_INTERVAL)),
            checked_at: Some(self.ports.clock.now()),
            generation,
            kept_until,
            app: None,
            grants: Vec::new(),
        };
        self.ports
            .store
            .insert_record(&id.key(), &login, self.expiry(&login))
            .await
            .map(drop)
    }

    pub async fn get(&self, id: &LoginId) -> Result<Option<Login>, StoreError> {
        Ok(self.stored(id).await?.map(|stored| stored.record))
    }

    /// In one read, and so without a look at its generation.
    pub async fn peek(&self, id: &LoginId) -> Result<Option<Login>, StoreError> {
        Ok(self
            .of_any_generation(id)
            .await?
            .map(|stored| stored.record))
    }

    /// Applies `edit` atomically, which may take several tries. `None` if the login has ended.
    pub async fn update<T>(
        &self,
        id: &LoginId,
        edit: impl Fn(&mut Login) -> T,
    ) -> Result<Option<T>, StoreError> {
        retry_on_conflict(async || {
            let Some(Stored { record, revision }) = self.stored(id).await? else {
                return Ok(Some(None));
            };
            let (key, store, mut login) = (id.key(), &self.ports.store, record.clone());
            let outcome = Some(edit(&mut login));
            if login == record {
                return Ok(Some(outcome));
            }
            let written = store.write_record(&key, Some(&revision), &login, self.expiry(&login));
            Ok(written.await?.map(|_| outcome))
        })
        .await
    }

    /// An account's logins that can be used at Audiobookshelf's present address.
    pub async fn list(&self, account: &str) -> Result<Vec<(LoginId, Login)>, StoreError> {
        let mut logins = self.list_at_any_origin(account).await?;
        logins.retain(|(_, login)| self.is_usable(login));
        Ok(logins)
    }

    /// Also those that would work again if the address were changed back. Logins from before a
    /// change of keys are removed on the way.
    pub async fn list_at_any_origin(
        &self,
        account: &str,
    ) -> Result<Vec<(LoginId, Login)>, StoreError> {
        let (store, partition) = (&self.ports.store, partition(account));
        let names = store.list(&partition, PREFIX, "", MAX_LISTED).await?;
        let (generation, mut logins) = (self.generation().await?, Vec::new());
        for name in names.iter().filter_map(|name| name.strip_prefix(PREFIX)) {
            let id = LoginId {
                account: account.into(),
                id: name.into(),
            };
            let Some(Stored { record: login, .. }) = self.read(&id).await? else {
                continue;
            };
            let opens = self
                .keys
                .unseal(&place(&login.origin, &id), &login.sealed)
                .is_some();
            if opens && login.generation == generation {
                logins.push((id, login));
            } else {
                store.take(&id.key()).await?;
            }
        }
        Ok(logins)
    }

    /// Whether the login was made at Audiobookshelf's present origin. Nothing shows that two
    /// origins are one server without sending it a credential.
    pub fn is_usable(&self, login: &Login) -> bool {
        login.origin == self.abs.origin()
    }

    /// Ends every grant, erases the credential and logs its session out.
    pub async fn end(&self, id: &LoginId) -> Result<(), StoreError> {
        let login = self.ports.store.take_record::<Login>(&id.key()).await?;
        let Some(session) = login.and_then(|login| self.unseal(id, &login.sealed)) else {
            return Ok(());
        };
        let others = self.list(&id.account).await?;
        let mut others = others
            .iter()
            .filter_map(|(id, login)| self.unseal(id, &login.sealed));
        if !others.any(|other| other.is_twin_of(&session)) {
            self.abs.log_out(&session).await;
        }
        Ok(())
    }

    /// The logins that one person has given to one app, perhaps on several devices.
    pub async fn of_app(
        &self,
        account: &str,
        client_id: &str,
    ) -> Result<Vec<(LoginId, Login)>, StoreError> {
        let mut logins = self.list(account).await?;
        logins.retain(|(_, login)| login.belongs_to(client_id));
        Ok(logins)
    }

    /// Ends the idlest logins of each kind, so that one more stays within the limits.
    async fn make_room(&self, account: &str) -> Result<(), StoreError> {
        let mut logins = self.list_at_any_origin(account).await?;
        logins.sort_by_key(|(_, login)| std::cmp::Reverse(self.expiry(login)));
        let (unused, used): (Vec<_>, Vec<_>) = logins
            .iter()
            .partition(|(_, login)| login.grants.is_empty());
        let unused = unused.iter().skip(MAX_WITHOUT_GRANTS - 1);
        for (id, _) in unused.chain(used.iter().skip(MAX_PER_ACCOUNT)) {
            self.end(id).await?;
        }
        Ok(())
    }

    pub async fn end_if_unused(&self, id: &LoginId) -> Result<(), StoreError> {
        match self.get(id).await? {
            Some(login) if login.grants.is_empty() => self.end(id).await,
            _ => Ok(()),
        }
    }

    pub fn seal(&self, id: &LoginId, session: &Session) -> Result<String, StoreError> {
        let plain = serde_json::to_vec(session).ok();
        let sealed = plain.and_then(|plain| {
            self.keys
                .seal(&*self.ports.random, &place(&self.abs.origin(), id), &plain)
        });
        sealed.ok_or_else(|| StoreError::Failed("a credential cannot be encrypted".into()))
    }

    pub fn unseal(&self, id: &LoginId, sealed: &str) -> Option<Session> {
        serde_json::from_slice(&self.keys.unseal(&place(&self.abs.origin(), id), sealed)?).ok()
    }

    /// A login that has just lost its last grant stays for a moment, so that it can be logged out.
    fn expiry(&self, login: &Login) -> Option<Timestamp> {
        let of_grants = login.grants.iter().map(|grant| grant.expires_at);
        let soon = self.ports.clock.after(Duration::from_secs(60));
        of_grants.chain([login.kept_until, soon]).max()
    }

    async fn stored(&self, id: &LoginId) -> Result<Option<Stored<Login>>, StoreError> {
        let (stored, generation) = try_join(self.of_any_generation(id), self.generation()).await?;
        Ok(stored.filter(|stored| stored.record.generation == generation))
    }

    async fn of_any_generation(&self, id: &LoginId) -> Result<Option<Stored<Login>>, StoreError> {
        let stored = self.read(id).await?;
        Ok(stored.filter(|stored| self.is_usable(&stored.record)))
    }

    /// The record without its expired grants.
    async fn read(&self, id: &LoginId) -> Result<Option<Stored<Login>>, StoreError> {
        let mut stored = self.ports.store.get_record::<Login>(&id.key()).await?;
        if let Some(Stored { record, .. }) = &mut stored {
            let now = self.ports.clock.now();
            record.grants.retain(|grant| now < grant.expires_at);
        }
        Ok(stored)
    }
}

/// What a sealed session is bound to.
fn place(origin: &str, id: &LoginId) -> String {
    format!("{origin} {} {}", id.account, id.id)
}
