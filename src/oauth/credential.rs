//! A person's token for Audiobookshelf, which renews itself once however many calls need it to.

use std::cell::RefCell;
use std::time::Duration;

use async_trait::async_trait;

use super::login::{Login, LoginId, Logins};
use crate::abs::{Credential, Session};
use crate::config::Secret;
use crate::error::{Code, Error, Result};
use crate::outbound::Kind;

const PAUSE: Duration = Duration::from_millis(100);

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
                Turn::Wait if is_last_try => {
                    let message = "Audiobookshelf is slow to renew this sign-in. Try again.";
                    return Err(Error::new(Code::Timeout, message).retry_after(lease()));
                }
                Turn::Wait => clock.sleep(PAUSE).await,
            }
        }
    }

    async fn renew(&self, stale: &str, session: &Session) -> Result<Session> {
        let Self { logins, id, .. } = self;
        let outcome = logins.abs.renew(session).await;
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

fn signed_out() -> Error {
    Error::new(
        Code::SignedOut,
        "This sign-in to Audiobookshelf has ended. Connect the app again.",
    )
}
