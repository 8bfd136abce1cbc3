//! Counts the changes of `AUTH_SECRET`. A new secret alone would only lock the old sign-ins away,
//! and going back would open them again. So each names its generation, and counts only in that.

use serde::{Deserialize, Serialize};

use super::AuthorizationServer;
use super::login::Logins;
use crate::ports::{Key, StoreError};
use crate::storage::Record;
use crate::strings::digest;

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Generation(u32);

impl Generation {
    pub fn is_first(&self) -> bool {
        self.0 == 0
    }
}

#[derive(Serialize, Deserialize)]
struct SecretInUse {
    fingerprint: String,
    generation: Generation,
}

impl Record for SecretInUse {
    const FORMAT: u32 = 1;
}

impl AuthorizationServer<'_> {
    /// Notes this server's secret as the one in use, which ends all that rests on another.
    pub async fn claim_generation(&self) -> Result<Generation, StoreError> {
        let fingerprint = self.logins.keys.tag("generation", "");
        let claim = |record: &mut Option<SecretInUse>| {
            let generation = match record {
                None => Generation::default(),
                Some(known) if known.fingerprint == fingerprint => known.generation,
                Some(other) => Generation(other.generation.0.wrapping_add(1)),
            };
            *record = Some(SecretInUse {
                fingerprint: fingerprint.clone(),
                generation,
            });
            Ok(generation)
        };
        self.ports()
            .store
            .change_record(&key(&self.logins), claim)
            .await
    }
}

impl Logins {
    pub async fn generation(&self) -> Result<Generation, StoreError> {
        let stored = self
            .ports
            .store
            .get_record::<SecretInUse>(&key(self))
            .await?;
        Ok(stored
            .map(|stored| stored.record.generation)
            .unwrap_or_default())
    }
}

/// Servers at other addresses may share the store, each with its own secret.
fn key(logins: &Logins) -> Key {
    Key::new("secrets", digest(&[&logins.base_url]))
}
