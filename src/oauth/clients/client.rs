//! A client's stored record, and the metadata that it is built from.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use super::redirect::RedirectUri;
use crate::oauth::error::OAuthError;
use crate::storage::Record;
use crate::strings::{clip, collapse_spaces};

/// The `token_endpoint_auth_method` of a public client.
pub(crate) const PUBLIC: &str = "none";
pub(crate) const AUTH_METHODS: &[&str] = &[PUBLIC, "client_secret_basic", "client_secret_post"];
pub(crate) const GRANT_TYPES: &[&str] = &["authorization_code", "refresh_token"];
pub(crate) const RESPONSE_TYPES: &[&str] = &["code"];

const MAX_ID_BYTES: usize = 500;
const MAX_REDIRECTS: usize = 10;
const MAX_NAME_CHARS: usize = 60;

/// The part of a client that is copied into its logins.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct App {
    pub id: String,
    pub name: String,
    pub secret_hash: Option<String>,
}

impl App {
    /// Returns the host that serves the client's metadata document. A registered client has none.
    pub fn publisher(&self) -> Option<String> {
        Some(document_url(&self.id)?.host_str()?.into())
    }
}

#[derive(Serialize, Deserialize)]
pub struct Client {
    pub app: App,
    pub redirect_uris: Vec<String>,
    /// True if the client's `grant_types` include `refresh_token`. In MCP that is how a client asks
    /// for one, and `offline_access` is optional.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub uses_refresh_tokens: bool,
    /// When the client last got a token, to the nearest day.
    pub used_at: Option<Timestamp>,
    /// When the client's metadata document must be fetched again.
    pub stale_at: Option<Timestamp>,
}

impl Record for Client {
    const FORMAT: u32 = 1;
}

/// Client metadata (RFC 7591), from a registration request or a metadata document.
#[derive(Deserialize)]
pub(crate) struct ClientMetadata {
    pub client_id: Option<String>,
    pub client_name: Option<String>,
    pub client_secret: Option<Value>,
    #[serde(default)]
    grant_types: Value,
    redirect_uris: Option<Vec<String>>,
    token_endpoint_auth_method: Option<String>,
    pub token_endpoint_auth_methods_supported: Option<Vec<String>>,
}

impl ClientMetadata {
    pub(crate) fn into_client(self, id: String) -> Result<Client, OAuthError> {
        let redirect_uris = self.redirect_uris.unwrap_or_default();
        if !(1..=MAX_REDIRECTS).contains(&redirect_uris.len())
            || !redirect_uris
                .iter()
                .all(|uri| RedirectUri::parse(uri).is_some())
        {
            return Err(OAuthError::new(
                "invalid_redirect_uri",
                format!(
                    "redirect_uris must hold 1 to {MAX_REDIRECTS} addresses, each with https, http on localhost or an app's own scheme, and no fragment."
                ),
            ));
        }
        let name = display_name(&self.client_name.unwrap_or_default());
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

    pub(crate) fn auth_method(&self) -> &str {
        self.token_endpoint_auth_method.as_deref().unwrap_or(PUBLIC)
    }
}

/// Parses a client id that is the URL of a metadata document. The id must equal its parsed form,
/// which rules out dot segments, among other things.
pub(crate) fn document_url(id: &str) -> Option<Url> {
    let url = Url::parse(id)
        .ok()
        .filter(|url| url.as_str() == id && id.len() <= MAX_ID_BYTES)?;
    (url.scheme() == "https" && url.path() != "/" && url.fragment().is_none()).then_some(url)
}

/// Reduces a name to one short line, with no character that could hide or reorder the text around
/// it.
fn display_name(name: &str) -> String {
    let is_invisible = |c: char| {
        c.is_control()
            || matches!(c, '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}')
    };
    match collapse_spaces(&name.replace(is_invisible, " ")) {
        name if name.is_empty() => "An unnamed app".into(),
        name => clip(&name, MAX_NAME_CHARS),
    }
}
