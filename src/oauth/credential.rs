//! A person's token for Audiobookshelf, which renews itself, and notices when its session has ended.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::Duration;

use async_trait::async_trait;
use jiff::Timestamp;

use super::login::{Login, LoginId, Logins};
use super::renewal::{LEASE, slow};
use crate::abs::Session;
use crate::auth::Credential;
use crate::config::Secret;
use crate::error::{Code, Error, Result};

/// How long calls can go on after a new password has ended the session, or on 2.26.0 after a key's
/// user was switched off.
pub const CHECK_INTERVAL: Duration = Duration::from_secs(60);
/// A false alarm costs a renewal, which counts against the limit that the household shares.
const PAUSE_AFTER_FALSE_ALARM: Duration = Duration::from_secs(60 * 60);
/// After this, too little of a request's time is left to begin it.
const LONGEST_DELAY: Duration = LEASE.saturating_add(Duration::from_secs(1));

pub struct LoginCredential {
    pub(super) logins: Logins,
    pub(super) id: LoginId,
    /// The session as it was last seen in the store.
    sealed: RefCell<Option<String>>,
    next_check: Cell<Option<Timestamp>>,
}

impl LoginCredential {
    pub fn new(logins: Logins, id: LoginId, login: Option<&Login>) -> Self {
        let now = logins.ports.clock.now();
        Self {
            logins,
            id,
            sealed: login.map(|login| login.sealed.clone()).into(),
            next_check: login.and_then(|login| login.next_check(now)).into(),
        }
    }

    /// Asks Audiobookshelf whether the user may still use it. `Code::SignedOut` is a definite no.
    pub async fn verify(self) -> Result<()> {
        let (logins, id) = (self.logins.clone(), self.id.clone());
        let client = logins.abs.client_with(Rc::new(self));
        if client.is_switched_off().await? {
            logins.end(&id).await?;
            return Err(signed_out());
        }
        Ok(())
    }

    /// Like [`Self::verify`], but also checks a session that was checked a moment ago.
    pub async fn verify_now(self) -> Result<()> {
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
        Ok((sealed.clone(), self.adopt(sealed)?))
    }

    pub(super) fn adopt(&self, sealed: String) -> Result<Session> {
        let session = self
            .logins
            .unseal(&self.id, &sealed)
            .ok_or_else(signed_out)?;
        self.sealed.replace(Some(sealed));
        Ok(session)
    }

    /// Asks Audiobookshelf, if it is time to.
    async fn seems_ended(&self, session: &Session) -> bool {
        let clock = &self.logins.ports.clock;
        if self.next_check.get() > Some(clock.now()) {
            return false;
        }
        // At once, so that a call's other requests do not ask too.
        self.next_check.set(Some(clock.after(CHECK_INTERVAL)));
        let seems_ended = self.logins.abs.seems_ended(session).await;
        if !seems_ended {
            self.check_again_after(CHECK_INTERVAL).await;
        }
        seems_ended
    }

    /// If this cannot be stored, the next call checks again.
    async fn check_again_after(&self, pause: Duration) {
        let clock = &self.logins.ports.clock;
        let now = clock.now();
        let next_check = Some(clock.after(pause));
        self.next_check.set(next_check);
        let note = |login: &mut Login| {
            login.next_check = login.next_check(now).max(next_check);
            login.checked_at = Some(now);
        };
        let _ = self.logins.update(&self.id, note).await;
    }

    async fn fresh_token(&self) -> Result<Secret> {
        let clock = &self.logins.ports.clock;
        let (sealed, session) = self.current().await?;
        let is_due = session.is_due(clock.now());
        if !is_due && !self.seems_ended(&session).await {
            return Ok(session.token());
        }
        match self.successor(&sealed, &session).await {
            Ok(renewed) => {
                let pause = if is_due {
                    CHECK_INTERVAL
                } else {
                    PAUSE_AFTER_FALSE_ALARM
                };
                self.check_again_after(pause).await;
                Ok(renewed.token())
            }
            // Renewal is early, so the old token may outlast a refusal to serve.
            Err(error) if error.code != Code::SignedOut && !session.has_expired(clock.now()) => {
                Ok(session.token())
            }
            Err(error) => Err(error),
        }
    }

    /// Lets `work` finish however long it takes, but gives no token that comes too late to use.
    async fn in_time(&self, work: impl Future<Output = Result<Secret>>) -> Result<Secret> {
        let clock = &self.logins.ports.clock;
        let started = clock.now();
        let token = work.await?;
        if clock.since(started) > LONGEST_DELAY {
            return Err(slow());
        }
        Ok(token)
    }
}

#[async_trait(?Send)]
impl Credential for LoginCredential {
    async fn token(&self) -> Result<Secret> {
        self.in_time(self.fresh_token()).await
    }

    async fn replace_refused(&self, token: &Secret) -> Result<Secret> {
        let (sealed, session) = self.current().await?;
        if !token.matches(session.token().expose()) {
            return Ok(session.token());
        }
        self.in_time(async { Ok(self.successor(&sealed, &session).await?.token()) })
            .await
    }
}

pub fn signed_out() -> Error {
    Error::new(
        Code::SignedOut,
        "This sign-in to Audiobookshelf has ended. Connect the app again.",
    )
}
