//! Counts the changes of `AUTH_SECRET`. A new secret alone would only make old sign-ins unreadable,
//! and restoring the old secret would revive them. So each sign-in records the secret's version, in
//! its field `generation`, and is valid only while that version is current.

use serde::{Deserialize, Serialize};

use crate::oauth::keys::Keys;
use crate::ports::{Key, Ports, StoreError};
use crate::storage::Record;
use crate::strings::digest;

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct SecretVersion(u32);

impl SecretVersion {
    pub(crate) fn is_first(&self) -> bool {
        self.0 == 0
    }
}

#[derive(Serialize, Deserialize)]
struct CurrentSecret {
    fingerprint: String,
    generation: SecretVersion,
}

impl Record for CurrentSecret {
    const FORMAT: u32 = 1;
}

pub(crate) struct SecretVersions<'a> {
    pub ports: &'a Ports,
    pub keys: &'a Keys,
    pub base_url: &'a str,
}

impl SecretVersions<'_> {
    /// Records this server's secret as the current one, which invalidates sign-ins made under any
    /// other.
    pub(crate) async fn register(&self) -> Result<SecretVersion, StoreError> {
        let fingerprint = self.keys.tag("generation", "");
        let update = |record: &mut Option<CurrentSecret>| {
            let generation = match record {
                None => SecretVersion::default(),
                Some(known) if known.fingerprint == fingerprint => known.generation,
                Some(other) => SecretVersion(other.generation.0.wrapping_add(1)),
            };
            *record = Some(CurrentSecret {
                fingerprint: fingerprint.clone(),
                generation,
            });
            Ok(generation)
        };
        self.ports.store.change_record(&self.key(), update).await
    }

    pub(crate) async fn current(&self) -> Result<SecretVersion, StoreError> {
        let stored = self
            .ports
            .store
            .get_record::<CurrentSecret>(&self.key())
            .await?;
        Ok(stored
            .map(|stored| stored.record.generation)
            .unwrap_or_default())
    }

    /// The key includes the base URL, because servers with different secrets may share a store.
    fn key(&self) -> Key {
        Key::new("secrets", digest(&[self.base_url]))
    }
}
