//! Renews a session with Audiobookshelf once, however many calls need it to.

use std::pin::pin;
use std::time::Duration;

use futures_util::future::{Either, select};

use super::credential::{LoginCredential, signed_out};
use super::login::{Login, Logins};
use super::throttle::{Throttle, WINDOW};
use crate::abs::{Session, Sessions};
use crate::error::{Code, Error, Result};

/// Its holder extends it, so that only a dead instance loses it.
pub const LEASE: Duration = Duration::from_secs(11);
const LEASE_EXTENSION_INTERVAL: Duration = Duration::from_secs(4);
const PAUSE: Duration = Duration::from_millis(100);
/// Renewals in ten minutes that fail, or that replace a token which should still be good. Each
/// counts against the limit that the household shares.
const IRREGULAR_RENEWALS: usize = 4;

enum Turn {
    Ours,
    Wait,
    Paused(Duration),
    Renewed(String),
}

impl LoginCredential {
    /// The session that follows `stale`, from this call's renewal or from another's.
    pub(super) async fn successor(&self, stale: &str, session: &Session) -> Result<Session> {
        let clock = &self.logins.ports.clock;
        let started = clock.now();
        let take_turn = |login: &mut Login| {
            if login.sealed != stale {
                return Turn::Renewed(login.sealed.clone());
            }
            if let Some(until) = login
                .paused_until
                .filter(|until| clock.is_waiting(*until, WINDOW))
            {
                return Turn::Paused(until.duration_since(clock.now()).unsigned_abs());
            }
            if login
                .renewing_until
                .is_some_and(|until| clock.is_waiting(until, LEASE))
            {
                return Turn::Wait;
            }
            login.renewing_until = Some(clock.after(LEASE));
            Turn::Ours
        };
        loop {
            let is_last_try = clock.since(started) >= LEASE;
            match self
                .logins
                .update(&self.id, take_turn)
                .await?
                .ok_or_else(signed_out)?
            {
                Turn::Renewed(sealed) => return self.adopt(sealed),
                Turn::Ours => return self.renew(stale, session).await,
                Turn::Paused(wait) => return Err(held_back(wait)),
                Turn::Wait if is_last_try => return Err(slow()),
                Turn::Wait => clock.sleep(PAUSE).await,
            }
        }
    }

    async fn holding_lease<T>(&self, stale: &str, work: impl Future<Output = T>) -> T {
        let (clock, mut work) = (&self.logins.ports.clock, pin!(work));
        let extend = |login: &mut Login| {
            if login.sealed == stale {
                login.renewing_until = Some(clock.after(LEASE));
            }
        };
        loop {
            match select(work.as_mut(), clock.sleep(LEASE_EXTENSION_INTERVAL)).await {
                Either::Left((outcome, _)) => return outcome,
                // Whatever becomes of the lease, the reply must still be read.
                Either::Right(_) => drop(self.logins.update(&self.id, extend).await),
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
        let outcome = self
            .holding_lease(stale, self.renew_within_limit(session))
            .await;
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

fn held_back(wait: Duration) -> Error {
    let message = "Renewing this sign-in is held back, to stay within Audiobookshelf's limit. If that \
        goes on, a proxy in front of it may be refusing requests, and need AUDIOBOOKSHELF_HEADERS.";
    Error::new(Code::RateLimited, message).retry_after(wait)
}

pub fn slow() -> Error {
    let message = "Audiobookshelf is slow to renew this sign-in. Try again.";
    Error::new(Code::Timeout, message).retry_after(LEASE)
}
