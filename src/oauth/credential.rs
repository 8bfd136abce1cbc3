//! A person's token for Audiobookshelf, which renews itself once however many calls need it to.

use std::cell::RefCell;
use std::time::Duration;

use async_trait::async_trait;

use super::login::{Login, LoginId, Logins};
use super::throttle::{Throttle, WINDOW};
use crate::abs::{Credential, Session, Sessions};
use crate::config::Secret;
use crate::error::{Code, Error, Result};
use crate::outbound::Kind;

const PAUSE: Duration = Duration::from_millis(100);
/// Renewals in ten minutes that fail, or that replace a token which should still be good. Each
/// counts against the limit that the household shares.
const IRREGULAR_RENEWALS: usize = 4;

/// Outlasts a renewal, so that only a dead instance loses its lease.
fn lease() -> Duration {
    Kind::AudiobookshelfSession.deadline() + Duration::from_secs(1)
}

pub struct LoginCredential {
    logins: Logins,
    id: LoginId,
    /// The session as it was last seen in the store.
    sealed: RefCell<Option<String>>,
}

enum Turn {
    Ours,
    Wait,
    Paused(Duration),
    Renewed(String),
}

impl LoginCredential {
    pub fn new(logins: Logins, id: LoginId, sealed: Option<String>) -> Self {
        Self {
            logins,
            id,
            sealed: sealed.into(),
        }
    }

    async fn current(&self) -> Result<(String, Session)> {
        let known = self.sealed.borrow().clone();
        let sealed = match known {
            Some(sealed) => sealed,
            None => {
                self.logins
                    .get(&self.id)
                    .await?
                    .ok_or_else(signed_out)?
                    .sealed
            }
        };
        Ok((sealed.clone(), self.adopt(sealed)?))
    }

    fn adopt(&self, sealed: String) -> Result<Session> {
        let session = self
            .logins
            .unseal(&self.id, &sealed)
            .ok_or_else(signed_out)?;
        self.sealed.replace(Some(sealed));
        Ok(session)
    }

    /// The session that follows `stale`, from this call's renewal or from another's.
    async fn successor(&self, stale: &str, session: &Session) -> Result<Session> {
        let clock = &self.logins.ports.clock;
        let started = clock.now();
        let take_turn = |login: &mut Login| {
            if login.sealed != stale {
                return Turn::Renewed(login.sealed.clone());
            }
            if let Some(until) = login.paused_until.filter(|until| clock.now() < *until) {
                return Turn::Paused(until.duration_since(clock.now()).unsigned_abs());
            }
            if login
                .renewing_until
                .is_some_and(|until| clock.now() < until)
            {
                return Turn::Wait;
            }
            login.renewing_until = Some(clock.after(lease()));
            Turn::Ours
        };
        loop {
            let is_last_try = clock.since(started) >= lease();
            match self
                .logins
                .update(&self.id, take_turn)
                .await?
                .ok_or_else(signed_out)?
            {
                Turn::Renewed(sealed) => return self.adopt(sealed),
                Turn::Ours => return self.renew(stale, session).await,
                Turn::Paused(wait) => return Err(held_back(wait)),
                Turn::Wait if is_last_try => {
                    let message = "Audiobookshelf is slow to renew this sign-in. Try again.";
                    return Err(Error::new(Code::Timeout, message).retry_after(lease()));
                }
                Turn::Wait => clock.sleep(PAUSE).await,
            }
        }
    }

    async fn renew_within_limit(&self, session: &Session) -> Result<Option<Session>> {
        let Logins { ports, abs, .. } = &self.logins;
        if session.is_key() {
            return abs.renew(session).await;
        }
        let throttle = Throttle::new(
            ports,
            &format!("renewals-{}", self.id.id),
            IRREGULAR_RENEWALS,
            None,
        );
        throttle.spend().await?.map_err(held_back)?;
        let outcome = abs.renew(session).await;
        if outcome
            .as_ref()
            .map_or_else(Sessions::was_turned_away, |_| {
                session.is_due(ports.clock.now())
            })
        {
            throttle.refund().await;
        }
        outcome
    }

    async fn renew(&self, stale: &str, session: &Session) -> Result<Session> {
        let Self { logins, id, .. } = self;
        let outcome = self.renew_within_limit(session).await;
        let asked_wait = outcome
            .as_ref()
            .err()
            .filter(|error| error.code == Code::RateLimited);
        let asked_wait =
            asked_wait.and_then(|error| error.retry_after_ms.map(Duration::from_millis));
        let paused_until = asked_wait.map(|wait| logins.ports.clock.after(wait.min(WINDOW)));
        let sealed = match &outcome {
            Ok(Some(renewed)) => logins.seal(id, renewed)?,
            _ => stale.to_owned(),
        };
        if let Ok(None) = outcome {
            logins.end(id).await?;
            return Err(signed_out());
        }
        let release = |login: &mut Login| {
            if login.sealed == stale {
                (login.sealed, login.renewing_until) = (sealed.clone(), None);
                login.paused_until = paused_until;
            }
            login.sealed.clone()
        };
        match (logins.update(id, release).await?, outcome?) {
            (Some(sealed), _) => self.adopt(sealed),
            (None, renewed) => {
                // Disconnected meanwhile, with a token that had just been replaced.
                if let Some(renewed) = renewed {
                    logins.abs.log_out(&renewed).await;
                }
                Err(signed_out())
            }
        }
    }
}

#[async_trait(?Send)]
impl Credential for LoginCredential {
    async fn token(&self) -> Result<Secret> {
        let (sealed, session) = self.current().await?;
        if !session.is_due(self.logins.ports.clock.now()) {
            return Ok(session.token());
        }
        match self.successor(&sealed, &session).await {
            Ok(renewed) => Ok(renewed.token()),
            // Renewal is early, so the old token may outlast a refusal to serve.
            Err(error)
                if error.code != Code::SignedOut
                    && !session.has_expired(self.logins.ports.clock.now()) =>
            {
                Ok(session.token())
            }
            Err(error) => Err(error),
        }
    }

    async fn replace_refused(&self, token: &Secret) -> Result<Secret> {
        let (sealed, session) = self.current().await?;
        if !token.matches(session.token().expose()) {
            return Ok(session.token());
        }
        Ok(self.successor(&sealed, &session).await?.token())
    }
}

fn held_back(wait: Duration) -> Error {
    let message = "Renewing this sign-in is held back, to stay within Audiobookshelf's limit. If that \
        goes on, a proxy in front of it may be refusing requests, and need AUDIOBOOKSHELF_HEADERS.";
    Error::new(Code::RateLimited, message).retry_after(wait)
}

fn signed_out() -> Error {
    Error::new(
        Code::SignedOut,
        "This sign-in to Audiobookshelf has ended. Connect the app again.",
    )
}
