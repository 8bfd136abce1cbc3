//! A user's credential for Audiobookshelf. It renews itself, and notices when its session has ended.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::Duration;

use async_trait::async_trait;
use futures_util::future::join;
use jiff::Timestamp;

use super::renewal::{LEASE, Renewal, renewal_timeout, signed_out};
use crate::abs::api::auth::Session;
use crate::auth::{ApiKey, Credential, CredentialRef};
use crate::config::{Config, Secret};
use crate::error::{Code, Result};
use crate::oauth::logins::login::{CHECK_INTERVAL, Login, LoginId};
use crate::oauth::logins::store::Logins;
use crate::ports::Ports;
use crate::storage::Stored;

/// Checks pause after a false alarm, because each costs a renewal, which counts against the rate
/// limit that all users share.
const PAUSE_AFTER_FALSE_ALARM: Duration = Duration::from_secs(60 * 60);
/// A token that takes longer than this to get leaves too little time for the request.
const MAX_TOKEN_DELAY: Duration = LEASE.saturating_add(Duration::from_secs(1));

pub(crate) struct LoginCredential {
    logins: Logins,
    id: LoginId,
    /// The session as it was last seen in the store.
    sealed: RefCell<Option<String>>,
    next_check: Cell<Option<Timestamp>>,
}

impl LoginCredential {
    pub(crate) fn new(logins: Logins, id: LoginId, login: Option<&Login>) -> Self {
        let now = logins.ports.clock.now();
        Self {
            logins,
            id,
            sealed: login.map(|login| login.sealed.clone()).into(),
            next_check: login.and_then(|login| login.next_check(now)).into(),
        }
    }

    /// Asks Audiobookshelf whether the user still has access. `Code::SignedOut` is a definite no.
    pub(crate) async fn verify(self) -> Result<()> {
        let (logins, id) = (self.logins.clone(), self.id.clone());
        let client = logins.abs.client_with(Rc::new(self));
        if client.is_switched_off().await? {
            logins.end(&id).await?;
            return Err(signed_out());
        }
        Ok(())
    }

    /// Works like [`Self::verify`], but also checks a session that was checked a moment ago.
    pub(crate) async fn verify_now(self) -> Result<()> {
        self.current().await?;
        self.next_check.set(None);
        self.verify().await
    }

    async fn current(&self) -> Result<(String, Session)> {
        let known = self.sealed.borrow().clone();
        let sealed = match known {
            Some(sealed) => sealed,
            None => {
                let login = self.logins.get(&self.id).await?.ok_or_else(signed_out)?;
                self.next_check
                    .set(login.next_check(self.logins.ports.clock.now()));
                login.sealed
            }
        };
        Ok((sealed.clone(), self.unseal_and_cache(sealed)?))
    }

    async fn renew(&self, stale: &str, session: &Session) -> Result<Session> {
        let renewal = Renewal {
            logins: &self.logins,
            id: &self.id,
        };
        self.unseal_and_cache(renewal.run(stale, session).await?)
    }

    fn unseal_and_cache(&self, sealed: String) -> Result<Session> {
        let session = self
            .logins
            .unseal(&self.id, &sealed)
            .ok_or_else(signed_out)?;
        self.sealed.replace(Some(sealed));
        Ok(session)
    }

    /// Asks Audiobookshelf whether the session has ended, if a check is due.
    async fn seems_ended(&self, session: &Session) -> bool {
        let clock = &self.logins.ports.clock;
        if self.next_check.get() > Some(clock.now()) {
            return false;
        }
        // The time is set first, so that the call's other requests do not check too.
        self.next_check.set(Some(clock.after(CHECK_INTERVAL)));
        // The login is read meanwhile, since the store may be a round trip away too.
        let check = self.logins.abs.seems_ended(session, self.id());
        let (seems_ended, loaded) = join(check, self.logins.load(&self.id)).await;
        if !seems_ended {
            self.check_again_after(CHECK_INTERVAL, loaded.ok().flatten())
                .await;
        }
        seems_ended
    }

    /// Schedules the next check. If that cannot be stored, the next call checks again.
    async fn check_again_after(&self, pause: Duration, loaded: Option<Stored<Login>>) {
        let clock = &self.logins.ports.clock;
        let now = clock.now();
        let next_check = Some(clock.after(pause));
        self.next_check.set(next_check);
        let update = |login: &mut Login| {
            login.next_check = login.next_check(now).max(next_check);
            login.checked_at = Some(now);
        };
        let _ = self.logins.update_loaded(&self.id, loaded, update).await;
    }

    async fn fresh_token(&self) -> Result<Secret> {
        let clock = &self.logins.ports.clock;
        let (sealed, session) = self.current().await?;
        let needs_renewal = session.needs_renewal(clock.now());
        if !needs_renewal && !self.seems_ended(&session).await {
            return Ok(session.token());
        }
        match self.renew(&sealed, &session).await {
            Ok(renewed) => {
                let pause = if needs_renewal {
                    CHECK_INTERVAL
                } else {
                    PAUSE_AFTER_FALSE_ALARM
                };
                self.check_again_after(pause, None).await;
                Ok(renewed.token())
            }
            // Renewal starts early, so the old token may still work when it fails.
            Err(error) if error.code != Code::SignedOut && !session.has_expired(clock.now()) => {
                Ok(session.token())
            }
            Err(error) => Err(error),
        }
    }

    /// Lets `work` finish however long it takes, but fails if its token comes too late to use.
    async fn reject_if_late(&self, work: impl Future<Output = Result<Secret>>) -> Result<Secret> {
        let clock = &self.logins.ports.clock;
        let started = clock.now();
        let token = work.await?;
        if clock.since(started) > MAX_TOKEN_DELAY {
            return Err(renewal_timeout());
        }
        Ok(token)
    }
}

#[async_trait(?Send)]
impl Credential for LoginCredential {
    fn id(&self) -> String {
        self.id.id.clone()
    }

    async fn token(&self) -> Result<Secret> {
        self.reject_if_late(self.fresh_token()).await
    }

    async fn replace_refused(&self, token: &Secret) -> Result<Secret> {
        let (sealed, session) = self.current().await?;
        if !token.matches(session.token().expose()) {
            return Ok(session.token());
        }
        self.reject_if_late(async { Ok(self.renew(&sealed, &session).await?.token()) })
            .await
    }
}

/// Restores a caller's credential for background work. It fails with `Code::SignedOut` once the
/// user has disconnected the app.
pub fn credential(
    config: &Config,
    ports: &Ports,
    reference: &CredentialRef,
) -> Option<Rc<dyn Credential>> {
    Some(match reference.clone() {
        CredentialRef::Operator => Rc::new(ApiKey(config.api_key.clone()?)),
        CredentialRef::SignIn { account, id } => {
            let logins = Logins::new(config, ports)?;
            Rc::new(LoginCredential::new(logins, LoginId { account, id }, None))
        }
    })
}
