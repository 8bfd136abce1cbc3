//! Creates, reads, updates and ends logins in the store.

use std::cell::Cell;
use std::time::Duration;

use futures_util::future::try_join;
use jiff::Timestamp;

use super::login::{CHECK_INTERVAL, KEY_PREFIX, Login, LoginId, partition};
use super::secret_version::{SecretVersion, SecretVersions};
use crate::abs::api::auth::{AuthClient, Session};
use crate::abs::erase_copies;
use crate::auth::Scopes;
use crate::config::Config;
use crate::oauth::keys::Keys;
use crate::ports::{Ports, StoreError};
use crate::storage::{Stored, retry_on_conflict};

const MAX_PER_ACCOUNT: usize = 50;
const MAX_WITHOUT_GRANTS: usize = 5;
/// A listing allows for concurrent sign-ins that exceed the limit.
const MAX_LISTED: usize = 4 * MAX_PER_ACCOUNT;

#[derive(Clone)]
pub(crate) struct Logins {
    pub ports: Ports,
    pub keys: Keys,
    pub abs: AuthClient,
    pub base_url: String,
}

impl Logins {
    pub(crate) fn new(config: &Config, ports: &Ports) -> Option<Self> {
        let settings = config.sign_in.as_ref()?;
        Some(Self {
            ports: ports.clone(),
            keys: Keys::new(settings),
            base_url: settings.base_url.clone(),
            abs: AuthClient::new(ports.clone(), config.upstream.clone()?),
        })
    }

    pub(crate) fn secret_versions(&self) -> SecretVersions<'_> {
        SecretVersions {
            ports: &self.ports,
            keys: &self.keys,
            base_url: &self.base_url,
        }
    }

    pub(crate) async fn create(
        &self,
        id: &LoginId,
        user_id: &str,
        session: &Session,
        kept_until: Timestamp,
        generation: SecretVersion,
    ) -> Result<(), StoreError> {
        self.evict_idlest(&id.account).await?;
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
            refused: Scopes::new(),
        };
        self.ports
            .store
            .insert_record(&id.key(), &login, self.expiry(&login))
            .await
            .map(drop)
    }

    pub(crate) async fn get(&self, id: &LoginId) -> Result<Option<Login>, StoreError> {
        Ok(self.load(id).await?.map(|stored| stored.record))
    }

    /// Reads a login in one store operation, without checking its secret version.
    pub(crate) async fn peek(&self, id: &LoginId) -> Result<Option<Login>, StoreError> {
        Ok(self.load_any_version(id).await?.map(|stored| stored.record))
    }

    /// Applies `edit` atomically, which may take several tries. Returns `None` if the login has
    /// ended.
    pub(crate) async fn update<T>(
        &self,
        id: &LoginId,
        edit: impl Fn(&mut Login) -> T,
    ) -> Result<Option<T>, StoreError> {
        self.update_loaded(id, None, edit).await
    }

    /// Works like [`Self::update`], but the first try starts from what [`Self::load`] gave earlier.
    pub(crate) async fn update_loaded<T>(
        &self,
        id: &LoginId,
        loaded: Option<Stored<Login>>,
        edit: impl Fn(&mut Login) -> T,
    ) -> Result<Option<T>, StoreError> {
        let loaded = Cell::new(loaded);
        retry_on_conflict(async || {
            let stored = match loaded.take() {
                None => self.load(id).await?,
                loaded => loaded,
            };
            let Some(Stored { record, revision }) = stored else {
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

    /// Lists an account's logins that are usable at Audiobookshelf's current origin.
    pub(crate) async fn list(&self, account: &str) -> Result<Vec<(LoginId, Login)>, StoreError> {
        let mut logins = self.list_at_any_origin(account).await?;
        logins.retain(|(_, login)| self.is_usable(login));
        Ok(logins)
    }

    /// Lists all of an account's logins, including those made at an earlier origin of
    /// Audiobookshelf. It deletes logins that were made under an earlier secret.
    pub(crate) async fn list_at_any_origin(
        &self,
        account: &str,
    ) -> Result<Vec<(LoginId, Login)>, StoreError> {
        let (store, partition) = (&self.ports.store, partition(account));
        let names = store.list(&partition, KEY_PREFIX, "", MAX_LISTED).await?;
        let (generation, mut logins) = (self.secret_versions().current().await?, Vec::new());
        for name in names
            .iter()
            .filter_map(|name| name.strip_prefix(KEY_PREFIX))
        {
            let id = LoginId {
                account: account.into(),
                id: name.into(),
            };
            let Some(Stored { record: login, .. }) = self.read(&id).await? else {
                continue;
            };
            let can_decrypt = self
                .keys
                .unseal(&associated_data(&login.origin, &id), &login.sealed)
                .is_some();
            if can_decrypt && login.generation == generation {
                logins.push((id, login));
            } else {
                store.take(&id.key()).await?;
            }
        }
        Ok(logins)
    }

    /// True if the login was made at Audiobookshelf's current origin. Two origins cannot be shown
    /// to be one server without sending a credential there.
    pub(crate) fn is_usable(&self, login: &Login) -> bool {
        login.origin == self.abs.origin()
    }

    /// Ends every grant, erases the credential and the replies kept for it, and logs its session out.
    pub(crate) async fn end(&self, id: &LoginId) -> Result<(), StoreError> {
        let login = self.ports.store.take_record::<Login>(&id.key()).await?;
        erase_copies(&self.ports, &id.id).await;
        let Some(session) = login.and_then(|login| self.unseal(id, &login.sealed)) else {
            return Ok(());
        };
        let others = self.list(&id.account).await?;
        let mut others = others
            .iter()
            .filter_map(|(id, login)| self.unseal(id, &login.sealed));
        if !others.any(|other| other.has_same_tokens(&session)) {
            self.abs.log_out(&session).await;
        }
        Ok(())
    }

    /// Lists the logins that one user has given to one app, perhaps on several devices.
    pub(crate) async fn of_app(
        &self,
        account: &str,
        client_id: &str,
    ) -> Result<Vec<(LoginId, Login)>, StoreError> {
        let mut logins = self.list(account).await?;
        logins.retain(|(_, login)| login.belongs_to(client_id));
        Ok(logins)
    }

    /// Ends the idlest logins, with and without grants, so that one more fits within the limits.
    async fn evict_idlest(&self, account: &str) -> Result<(), StoreError> {
        let mut logins = self.list_at_any_origin(account).await?;
        // An expiry depends on the clock, and a key that changes during a sort can make it panic.
        logins.sort_by_cached_key(|(_, login)| std::cmp::Reverse(self.expiry(login)));
        let (unused, used): (Vec<_>, Vec<_>) = logins
            .iter()
            .partition(|(_, login)| login.grants.is_empty());
        let unused = unused.iter().skip(MAX_WITHOUT_GRANTS - 1);
        for (id, _) in unused.chain(used.iter().skip(MAX_PER_ACCOUNT)) {
            self.end(id).await?;
        }
        Ok(())
    }

    pub(crate) async fn end_if_unused(&self, id: &LoginId) -> Result<(), StoreError> {
        match self.get(id).await? {
            Some(login) if login.grants.is_empty() => self.end(id).await,
            _ => Ok(()),
        }
    }

    pub(crate) fn seal(&self, id: &LoginId, session: &Session) -> Result<String, StoreError> {
        let plain = serde_json::to_vec(session).ok();
        let sealed = plain.and_then(|plain| {
            self.keys.seal(
                &*self.ports.random,
                &associated_data(&self.abs.origin(), id),
                &plain,
            )
        });
        sealed.ok_or_else(|| StoreError::Failed("a credential cannot be encrypted".into()))
    }

    pub(crate) fn unseal(&self, id: &LoginId, sealed: &str) -> Option<Session> {
        serde_json::from_slice(
            &self
                .keys
                .unseal(&associated_data(&self.abs.origin(), id), sealed)?,
        )
        .ok()
    }

    /// Returns when the record expires. A login that has just lost its last grant is kept for a
    /// minute, so that its session can be logged out.
    fn expiry(&self, login: &Login) -> Option<Timestamp> {
        let grant_expiries = login.grants.iter().map(|grant| grant.expires_at);
        let soon = self.ports.clock.after(Duration::from_secs(60));
        grant_expiries.chain([login.kept_until, soon]).max()
    }

    pub(crate) async fn load(&self, id: &LoginId) -> Result<Option<Stored<Login>>, StoreError> {
        let versions = self.secret_versions();
        let (stored, generation) = try_join(self.load_any_version(id), versions.current()).await?;
        Ok(stored.filter(|stored| stored.record.generation == generation))
    }

    async fn load_any_version(&self, id: &LoginId) -> Result<Option<Stored<Login>>, StoreError> {
        let stored = self.read(id).await?;
        Ok(stored.filter(|stored| self.is_usable(&stored.record)))
    }

    /// Reads the record and drops its expired grants.
    async fn read(&self, id: &LoginId) -> Result<Option<Stored<Login>>, StoreError> {
        let mut stored = self.ports.store.get_record::<Login>(&id.key()).await?;
        if let Some(Stored { record, .. }) = &mut stored {
            let now = self.ports.clock.now();
            record.grants.retain(|grant| now < grant.expires_at);
        }
        Ok(stored)
    }
}

/// Binds an encrypted session to its login and to Audiobookshelf's origin.
fn associated_data(origin: &str, id: &LoginId) -> String {
    format!("{origin} {} {}", id.account, id.id)
}

#[cfg(test)]
mod tests {
    use futures_executor::block_on;

    use super::*;
    use crate::config::tests::read;
    use crate::ports::TransportError;
    use crate::testing::TestPorts;

    #[test]
    fn an_update_from_an_earlier_reading_undoes_no_later_change() {
        let config = read(&[
            ("AUDIOBOOKSHELF_URL", "https://abs.example"),
            ("BASE_URL", "https://mcp.example"),
            ("AUTH_SECRET", "a secret of thirty-two characters"),
        ]);
        let test = TestPorts::new(|_| Err(TransportError::Unreachable));
        let logins = Logins::new(&config.unwrap(), &test.ports).unwrap();
        let (id, now) = (LoginId::new("ann", "login".into()), test.ports.clock.now());
        let session = serde_json::from_str(r#"{"token":"key"}"#).unwrap();
        let load = || block_on(logins.load(&id)).unwrap();
        let pause = |loaded| {
            let edit = |login: &mut Login| login.paused_until = Some(now);
            block_on(logins.update_loaded(&id, loaded, edit)).unwrap()
        };
        block_on(logins.create(&id, "ann", &session, now, SecretVersion::default())).unwrap();

        let (before_change, before_end) = (load(), load());
        block_on(logins.update(&id, |login| login.next_check = None)).unwrap();
        assert_eq!(pause(before_change), Some(()));
        let login = load().unwrap().record;
        assert_eq!((login.next_check, login.paused_until), (None, Some(now)));

        block_on(logins.end(&id)).unwrap();
        assert_eq!(pause(before_end), None);
        assert!(load().is_none());
    }
}
