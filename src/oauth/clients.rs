//! The apps that may ask for access: those that registered (RFC 7591), and those whose id is the
//! address of a metadata document.

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::document::document_url;
use super::keys::hash;
use super::throttle::Throttle;
use super::{AuthorizationServer, Redirect, Refusal, Stranger};
use crate::ports::{Key, StoreError};
use crate::storage::{Record, Stored};
use crate::strings::{clip, collapse_spaces, digest};

pub const AUTH_METHODS: [&str; 3] = [PUBLIC, "client_secret_basic", "client_secret_post"];
pub const PUBLIC: &str = "none";

const DAY: Duration = Duration::from_secs(24 * 60 * 60);
const UNUSED_LIFETIME: Duration = DAY;
const USED_LIFETIME: Duration = DAY.saturating_mul(90);
const NEW_CLIENTS_PER_WINDOW: usize = 30;
const MAX_REDIRECTS: usize = 10;
const MAX_NAME_CHARS: usize = 60;

/// What a login keeps of the client that it belongs to.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct App {
    pub id: String,
    pub name: String,
    pub secret_hash: Option<String>,
}

impl App {
    /// The host that vouches for the name. A registered client has none.
    pub fn publisher(&self) -> Option<String> {
        Some(document_url(&self.id)?.host_str()?.into())
    }
}

#[derive(Serialize, Deserialize)]
pub struct Client {
    pub app: App,
    pub redirect_uris: Vec<String>,
    /// Its `grant_types` say so, which is how MCP has a client ask. `offline_access` is optional.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub uses_refresh_tokens: bool,
    /// When it last got a token, to the day.
    pub used_at: Option<Timestamp>,
    /// When its metadata document must be fetched again.
    pub stale_at: Option<Timestamp>,
}

impl Record for Client {
    const FORMAT: u32 = 1;
}

/// What a client says of itself.
#[derive(Deserialize)]
pub struct Metadata {
    pub client_id: Option<String>,
    pub client_name: Option<String>,
    pub client_secret: Option<Value>,
    #[serde(default)]
    grant_types: Value,
    redirect_uris: Option<Vec<String>>,
    token_endpoint_auth_method: Option<String>,
    pub token_endpoint_auth_methods_supported: Option<Vec<String>>,
}

impl Metadata {
    pub fn into_client(self, id: String) -> Result<Client, Refusal> {
        let redirect_uris = self.redirect_uris.unwrap_or_default();
        if !(1..=MAX_REDIRECTS).contains(&redirect_uris.len())
            || !redirect_uris
                .iter()
                .all(|uri| Redirect::parse(uri).is_some())
        {
            return Err(Refusal::new(
                "invalid_redirect_uri",
                format!(
                    "redirect_uris must hold 1 to {MAX_REDIRECTS} addresses, each with https, http on localhost or an app's own scheme, and no fragment."
                ),
            ));
        }
        let name = readable(&self.client_name.unwrap_or_default());
        Ok(Client {
            app: App {
                id,
                name,
                secret_hash: None,
            },
            redirect_uris,
            uses_refresh_tokens: self
                .grant_types
                .as_array()
                .is_some_and(|types| types.iter().any(|name| name == "refresh_token")),
            used_at: None,
            stale_at: None,
        })
    }

    pub fn auth_method(&self) -> &str {
        self.token_endpoint_auth_method.as_deref().unwrap_or(PUBLIC)
    }
}

impl AuthorizationServer<'_> {
    pub async fn register(&self, body: &[u8], stranger: &Stranger) -> Result<Value, Refusal> {
        self.require_open_registration()?;
        let invalid = |description| Refusal::new("invalid_client_metadata", description);
        let metadata: Metadata = serde_json::from_slice(body)
            .map_err(|_| invalid("The body must be a JSON object of client metadata."))?;
        let method = AUTH_METHODS
            .into_iter()
            .find(|method| *method == metadata.auth_method());
        let method =
            method.ok_or_else(|| invalid("That token_endpoint_auth_method is not supported."))?;
        let ports = self.ports();
        let mut client = metadata.into_client(ports.random.id())?;
        self.admit("registrations", stranger).await?;

        let mut registration = json!({
            "client_id": client.app.id,
            "client_id_issued_at": ports.clock.now().as_second(),
            "client_name": client.app.name,
            "redirect_uris": client.redirect_uris,
            "token_endpoint_auth_method": method,
            "grant_types": ["authorization_code", "refresh_token"],
            "response_types": ["code"],
        });
        if method != PUBLIC {
            let secret = ports.random.id() + &ports.random.id();
            client.app.secret_hash = Some(hash(&secret));
            registration["client_secret"] = secret.into();
            registration["client_secret_expires_at"] = 0.into();
        }
        self.save_client(&client, None).await?;
        Ok(registration)
    }

    pub(super) async fn client(&self, id: &str, stranger: &Stranger) -> Result<Client, Refusal> {
        let now = self.ports().clock.now();
        let stored = match self.stored_client(id).await? {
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
            self.admit("documents", stranger).await?;
        }
        let client = Client {
            used_at,
            ..self.fetch_document(&url).await?
        };
        self.save_client(&client, stored.map(|stored| stored.revision))
            .await?;
        Ok(client)
    }

    /// Keeps the record of a client that has just been given a token.
    pub(super) async fn keep_client(&self, id: &str) -> Result<(), StoreError> {
        let clock = &self.ports().clock;
        match self.stored_client(id).await? {
            Some(Stored {
                mut record,
                revision,
            }) if record
                .used_at
                .is_none_or(|used_at| clock.since(used_at) >= DAY) =>
            {
                record.used_at = Some(clock.now());
                self.save_client(&record, Some(revision)).await
            }
            _ => Ok(()),
        }
    }

    /// Tells a client whose registration has expired so, since it then registers again.
    pub(super) async fn require_registered(&self, id: &str) -> Result<(), Refusal> {
        if document_url(id).is_none() && self.stored_client(id).await?.is_none() {
            return Err(unknown_client());
        }
        Ok(())
    }

    fn require_open_registration(&self) -> Result<(), Refusal> {
        if self.settings.is_registration_open {
            return Ok(());
        }
        Err(Refusal::new(
            Refusal::ACCESS_DENIED,
            "This server takes no new apps. Its operator can allow them with OAUTH_OPEN_REGISTRATION.",
        ))
    }

    async fn admit(&self, kind: &str, stranger: &Stranger) -> Result<(), Refusal> {
        let throttle = Throttle::new(
            self.ports(),
            kind,
            NEW_CLIENTS_PER_WINDOW,
            self.source(stranger),
        );
        throttle.spend().await?.map_err(Refusal::too_many_clients)
    }

    async fn stored_client(&self, id: &str) -> Result<Option<Stored<Client>>, StoreError> {
        self.ports().store.get_record(&key(id)).await
    }

    /// Losing a race is harmless: the winner wrote much the same.
    async fn save_client(
        &self,
        client: &Client,
        revision: Option<String>,
    ) -> Result<(), StoreError> {
        let (store, key) = (&self.ports().store, key(&client.app.id));
        let expires = match client.used_at {
            Some(used_at) => used_at.checked_add(USED_LIFETIME).ok(),
            None => Some(self.ports().clock.after(UNUSED_LIFETIME)),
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

fn unknown_client() -> Refusal {
    Refusal::invalid_client(
        "This app is not registered here, or its registration has expired. Remove this server from the app, and add it again.",
    )
}

/// One short line, with no character that could hide or reorder the text around it.
fn readable(name: &str) -> String {
    let is_invisible = |c: char| {
        c.is_control()
            || matches!(c, '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}')
    };
    match collapse_spaces(&name.replace(is_invisible, " ")) {
        name if name.is_empty() => "An unnamed app".into(),
        name => clip(&name, MAX_NAME_CHARS),
    }
}
