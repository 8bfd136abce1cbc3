//! A grant: one approval, from its authorization code through every token that follows. Only the
//! hashes of tokens are stored.

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::auth::Scopes;

pub(crate) const ACCESS_LIFETIME: Duration = Duration::from_secs(15 * 60);
pub(crate) const CODE_LIFETIME: Duration = Duration::from_secs(2 * 60);
const IDLE_LIFETIME: Duration = Duration::from_secs(30 * 24 * 60 * 60);
/// How long two copies of a client may both present the same refresh token.
const REUSE_GRACE_PERIOD: Duration = Duration::from_secs(60);
/// The last use is recorded no more precisely than this, so that most calls write nothing.
const LAST_USE_PRECISION: Duration = Duration::from_secs(5 * 60);
const MAX_ACCESS_TOKENS: usize = 5;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Grant {
    pub id: String,
    pub scopes: Scopes,
    pub is_offline: bool,
    pub code_challenge: String,
    pub redirect_uri: String,
    pub approved_at: Timestamp,
    pub expires_at: Timestamp,
    pub last_used_at: Option<Timestamp>,
    /// The tokens are `None` until the code has been redeemed.
    pub tokens: Option<Tokens>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Tokens {
    /// The access tokens, newest first.
    access: Vec<AccessToken>,
    refresh_hash: Option<String>,
    rotation: Option<Rotation>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct AccessToken {
    hash: String,
    pub scopes: Scopes,
    expires_at: Timestamp,
}

/// The most recent rotation of the refresh token.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Rotation {
    spent_hash: String,
    at: Timestamp,
    /// True once the client has used the new access token, which proves that the response arrived.
    is_delivered: bool,
}

impl Grant {
    /// Adds an access token, and makes `refresh_hash` the current refresh token.
    pub(crate) fn issue(
        &mut self,
        now: Timestamp,
        hash: String,
        scopes: Scopes,
        refresh_hash: Option<String>,
    ) {
        self.expires_at = now
            + if self.is_offline {
                IDLE_LIFETIME
            } else {
                ACCESS_LIFETIME
            };
        let tokens = self.tokens.get_or_insert_default();
        tokens
            .access
            .retain(|token| token.hash != hash && now < token.expires_at);
        let expires_at = now + ACCESS_LIFETIME;
        tokens.access.insert(
            0,
            AccessToken {
                hash,
                scopes,
                expires_at,
            },
        );
        tokens.access.truncate(MAX_ACCESS_TOKENS);
        tokens.refresh_hash = refresh_hash;
    }

    /// Uses a refresh token. Returns true for the current token, and for the previous one if the
    /// request can only be a retry. Any other use means that someone has a copy.
    pub(crate) fn use_refresh_token(&mut self, now: Timestamp, hash: &str) -> bool {
        let Some(tokens) = &mut self.tokens else {
            return false;
        };
        if tokens.refresh_hash.as_deref() == Some(hash) {
            tokens.rotation = Some(Rotation {
                spent_hash: hash.into(),
                at: now,
                is_delivered: false,
            });
            return true;
        }
        tokens.rotation.as_ref().is_some_and(|last| {
            last.spent_hash == hash && (!last.is_delivered || now < last.at + REUSE_GRACE_PERIOD)
        })
    }

    pub(crate) fn access_token(&self, now: Timestamp, hash: &str) -> Option<&AccessToken> {
        let mut tokens = self.tokens.as_ref()?.access.iter();
        tokens.find(|token| token.hash == hash && now < token.expires_at)
    }

    /// Records a call with an access token. Returns true if the grant changed and must be saved.
    pub(crate) fn record_use(&mut self, now: Timestamp, hash: &str) -> bool {
        let is_outdated = self
            .last_used_at
            .is_none_or(|at| at + LAST_USE_PRECISION <= now);
        let confirms_delivery = self.tokens.as_mut().is_some_and(|tokens| {
            let is_newest = tokens
                .access
                .first()
                .is_some_and(|token| token.hash == hash);
            let rotation = tokens.rotation.as_mut().filter(|_| is_newest);
            rotation.is_some_and(|last| !std::mem::replace(&mut last.is_delivered, true))
        });
        if is_outdated || confirms_delivery {
            self.last_used_at = Some(now);
        }
        is_outdated || confirms_delivery
    }
}
