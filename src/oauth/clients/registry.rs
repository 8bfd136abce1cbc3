//! Stores clients: those that registered (RFC 7591), and those whose id is the URL of a metadata
//! document.

use std::time::Duration;

use serde::Serialize;

use super::client::{
    AUTH_METHODS, Client, ClientMetadata, GRANT_TYPES, PUBLIC, RESPONSE_TYPES, document_url,
};
use super::document::fetch_document;
use crate::config::{Config, SignIn};
use crate::oauth::client_info::ClientInfo;
use crate::oauth::error::OAuthError;
use crate::oauth::keys::{Keys, hash};
use crate::oauth::throttle::Throttle;
use crate::ports::{Key, Ports, StoreError};
use crate::storage::Stored;
use crate::strings::digest;

const DAY: Duration = Duration::from_secs(24 * 60 * 60);
const UNUSED_LIFETIME: Duration = DAY;
const USED_LIFETIME: Duration = DAY.saturating_mul(90);
const NEW_CLIENTS_PER_WINDOW: usize = 30;

/// The client information response of RFC 7591.
#[derive(Serialize)]
pub struct Registration {
    client_id: String,
    client_id_issued_at: i64,
    client_name: String,
    redirect_uris: Vec<String>,
    token_endpoint_auth_method: &'static str,
    grant_types: &'static [&'static str],
    response_types: &'static [&'static str],
    #[serde(skip_serializing_if = "Option::is_none")]
    client_secret: Option<String>,
    /// Zero means that the secret never expires.
    #[serde(skip_serializing_if = "Option::is_none")]
    client_secret_expires_at: Option<i64>,
}

pub struct ClientRegistry<'a> {
    pub(in crate::oauth) config: &'a Config,
    pub(in crate::oauth) settings: &'a SignIn,
    pub(in crate::oauth) ports: &'a Ports,
    pub(in crate::oauth) keys: &'a Keys,
}

impl ClientRegistry<'_> {
    pub async fn register(
        &self,
        body: &[u8],
        client_info: &ClientInfo,
    ) -> Result<Registration, OAuthError> {
        self.require_open_registration()?;
        let invalid = |description| OAuthError::new("invalid_client_metadata", description);
        let metadata: ClientMetadata = serde_json::from_slice(body)
            .map_err(|_| invalid("The body must be a JSON object of client metadata."))?;
        let method = AUTH_METHODS
            .iter()
            .copied()
            .find(|method| *method == metadata.auth_method());
        let method =
            method.ok_or_else(|| invalid("That token_endpoint_auth_method is not supported."))?;
        let ports = self.ports;
        let mut client = metadata.into_client(ports.random.id())?;
        self.check_rate_limit("registrations", client_info).await?;

        let secret = (method != PUBLIC).then(|| ports.random.id() + &ports.random.id());
        client.app.secret_hash = secret.as_deref().map(hash);
        self.save(&client, None).await?;
        Ok(Registration {
            client_id: client.app.id,
            client_id_issued_at: ports.clock.now().as_second(),
            client_name: client.app.name,
            redirect_uris: client.redirect_uris,
            token_endpoint_auth_method: method,
            grant_types: GRANT_TYPES,
            response_types: RESPONSE_TYPES,
            client_secret_expires_at: secret.is_some().then_some(0),
            client_secret: secret,
        })
    }

    /// Looks a client up, and fetches its metadata document if the stored copy is missing or stale.
    pub async fn find(&self, id: &str, client_info: &ClientInfo) -> Result<Client, OAuthError> {
        let now = self.ports.clock.now();
        let stored = match self.load(id).await? {
            Some(Stored { record, .. })
                if record.stale_at.is_none_or(|stale_at| now < stale_at) =>
            {
                if record.stale_at.is_some() && record.used_at.is_none() {
                    self.require_open_registration()?;
                }
                return Ok(record);
            }
            stored => stored,
        };
        let url = document_url(id).ok_or_else(unknown_client)?;
        let used_at = stored.as_ref().and_then(|stored| stored.record.used_at);
        if used_at.is_none() {
            self.require_open_registration()?;
            self.check_rate_limit("documents", client_info).await?;
        }
        let client = Client {
            used_at,
            ..fetch_document(self.config, self.ports, &url).await?
        };
        self.save(&client, stored.map(|stored| stored.revision))
            .await?;
        Ok(client)
    }

    /// Extends the registration of a client that has just been given a token.
    pub async fn mark_used(&self, id: &str) -> Result<(), StoreError> {
        let clock = &self.ports.clock;
        match self.load(id).await? {
            Some(Stored {
                mut record,
                revision,
            }) if record
                .used_at
                .is_none_or(|used_at| clock.since(used_at) >= DAY) =>
            {
                record.used_at = Some(clock.now());
                self.save(&record, Some(revision)).await
            }
            _ => Ok(()),
        }
    }

    /// Fails with `invalid_client` if the registration has expired, so that the client registers
    /// again.
    pub async fn require_registered(&self, id: &str) -> Result<(), OAuthError> {
        if document_url(id).is_none() && self.load(id).await?.is_none() {
            return Err(unknown_client());
        }
        Ok(())
    }

    fn require_open_registration(&self) -> Result<(), OAuthError> {
        if self.settings.is_registration_open {
            return Ok(());
        }
        Err(OAuthError::new(
            OAuthError::ACCESS_DENIED,
            "This server takes no new apps. Its operator can allow them with OAUTH_OPEN_REGISTRATION.",
        ))
    }

    async fn check_rate_limit(
        &self,
        kind: &str,
        client_info: &ClientInfo,
    ) -> Result<(), OAuthError> {
        let throttle = Throttle::new(
            self.ports,
            kind,
            NEW_CLIENTS_PER_WINDOW,
            client_info.address_hash(self.keys),
        );
        throttle
            .try_acquire()
            .await?
            .map_err(OAuthError::too_many_clients)
    }

    async fn load(&self, id: &str) -> Result<Option<Stored<Client>>, StoreError> {
        self.ports.store.get_record(&key(id)).await
    }

    /// Saves a client. A write conflict is ignored, because the other writer stored much the same.
    async fn save(&self, client: &Client, revision: Option<String>) -> Result<(), StoreError> {
        let (store, key) = (&self.ports.store, key(&client.app.id));
        let expires = match client.used_at {
            Some(used_at) => used_at.checked_add(USED_LIFETIME).ok(),
            None => Some(self.ports.clock.after(UNUSED_LIFETIME)),
        };
        store
            .write_record(&key, revision.as_deref(), client, expires)
            .await
            .map(drop)
    }
}

fn key(id: &str) -> Key {
    Key::new("clients", digest(&[id]))
}

fn unknown_client() -> OAuthError {
    OAuthError::invalid_client(
        "This app is not registered here, or its registration has expired. Remove this server from the app, and add it again.",
    )
}
