//! Renews a session with Audiobookshelf once, however many concurrent calls need it.

use std::pin::pin;
use std::time::Duration;

use futures_util::future::{Either, select};

use crate::abs::api::auth::{AuthClient, Session};
use crate::error::{Code, Error, Result};
use crate::oauth::logins::login::{Login, LoginId};
use crate::oauth::logins::store::Logins;
use crate::oauth::throttle::{Throttle, WINDOW};

/// The holder keeps extending the renewal lease, so only a dead instance loses it.
pub(crate) const LEASE: Duration = Duration::from_secs(11);
const LEASE_EXTENSION_INTERVAL: Duration = Duration::from_secs(4);
const POLL_INTERVAL: Duration = Duration::from_millis(100);
/// The limit, per ten minutes, on renewals that fail or that replace a token which should still be
/// good. Each counts against Audiobookshelf's rate limit, which all users share.
const MAX_IRREGULAR_RENEWALS: usize = 4;

enum LeaseState {
    Acquired,
    HeldByOther,
    Paused(Duration),
    Renewed(String),
}

pub(crate) struct Renewal<'a> {
    pub logins: &'a Logins,
    pub id: &'a LoginId,
}

impl Renewal<'_> {
    /// Returns the encrypted session that replaces `stale`, whether this call renews it or another
    /// does.
    pub(crate) async fn run(&self, stale: &str, session: &Session) -> Result<String> {
        let clock = &self.logins.ports.clock;
        let started = clock.now();
        let try_acquire = |login: &mut Login| {
            if login.sealed != stale {
                return LeaseState::Renewed(login.sealed.clone());
            }
            if let Some(until) = login
                .paused_until
                .filter(|until| clock.is_waiting(*until, WINDOW))
            {
                return LeaseState::Paused(until.duration_since(clock.now()).unsigned_abs());
            }
            if login
                .renewing_until
                .is_some_and(|until| clock.is_waiting(until, LEASE))
            {
                return LeaseState::HeldByOther;
            }
            login.renewing_until = Some(clock.after(LEASE));
            LeaseState::Acquired
        };
        loop {
            let is_last_try = clock.since(started) >= LEASE;
            match self
                .logins
                .update(self.id, try_acquire)
                .await?
                .ok_or_else(signed_out)?
            {
                LeaseState::Renewed(sealed) => return Ok(sealed),
                LeaseState::Acquired => return self.renew(stale, session).await,
                LeaseState::Paused(wait) => return Err(rate_limited(wait)),
                LeaseState::HeldByOther if is_last_try => return Err(renewal_timeout()),
                LeaseState::HeldByOther => clock.sleep(POLL_INTERVAL).await,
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
                // The response must be read even if the lease cannot be extended.
                Either::Right(_) => drop(self.logins.update(self.id, extend).await),
            }
        }
    }

    async fn renew_within_limit(&self, session: &Session) -> Result<Option<Session>> {
        let Logins { ports, abs, .. } = self.logins;
        if session.is_api_key() {
            return abs.renew(session).await;
        }
        let throttle = Throttle::new(
            ports,
            &format!("renewals-{}", self.id.id),
            MAX_IRREGULAR_RENEWALS,
            None,
        );
        throttle.try_acquire().await?.map_err(rate_limited)?;
        let outcome = abs.renew(session).await;
        if outcome
            .as_ref()
            .map_or_else(AuthClient::never_reached_login, |_| {
                session.needs_renewal(ports.clock.now())
            })
        {
            throttle.release().await;
        }
        outcome
    }

    async fn renew(&self, stale: &str, session: &Session) -> Result<String> {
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
            (Some(sealed), _) => Ok(sealed),
            (None, renewed) => {
                // The app was disconnected during the renewal, and the logout used the replaced
                // token.
                if let Some(renewed) = renewed {
                    logins.abs.log_out(&renewed).await;
                }
                Err(signed_out())
            }
        }
    }
}

fn rate_limited(wait: Duration) -> Error {
    let message = "Renewing this sign-in is held back, to stay within Audiobookshelf's limit. If that \
        goes on, a proxy in front of it may be refusing requests, and need AUDIOBOOKSHELF_HEADERS.";
    Error::new(Code::RateLimited, message).retry_after(wait)
}

pub(crate) fn renewal_timeout() -> Error {
    let message = "Audiobookshelf is slow to renew this sign-in. Try again.";
    Error::new(Code::Timeout, message).retry_after(LEASE)
}

pub(crate) fn signed_out() -> Error {
    Error::new(
        Code::SignedOut,
        "This sign-in to Audiobookshelf has ended. Connect the app again.",
    )
}
