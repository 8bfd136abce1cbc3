//! What clients discover: RFC 9728 for the endpoint, and RFC 8414 for the authorization server.

use serde_json::{Value, json};
use url::Url;

use super::clients::AUTH_METHODS;
use super::{AuthorizationServer, OFFLINE_ACCESS, Params, Refusal};
use crate::auth::Scope;

pub mod paths {
    pub const RESOURCE: &str = "/api/mcp";
    pub const RESOURCE_METADATA: &str = "/.well-known/oauth-protected-resource/api/mcp";
    /// Clients fall back on this one.
    pub const ROOT_RESOURCE_METADATA: &str = "/.well-known/oauth-protected-resource";
    pub const SERVER_METADATA: &str = "/.well-known/oauth-authorization-server";
    pub const AUTHORIZE: &str = "/oauth/authorize";
    pub const TOKEN: &str = "/oauth/token";
    pub const REGISTER: &str = "/oauth/register";
    pub const REVOKE: &str = "/oauth/revoke";
}

impl AuthorizationServer<'_> {
    pub fn url(&self, path: &str) -> String {
        format!("{}{path}", self.settings.base_url)
    }

    pub fn resource_metadata(&self) -> Value {
        let mut metadata = json!({
            "resource": self.url(paths::RESOURCE),
            "resource_name": "Audiobookshelf",
            "authorization_servers": [self.settings.base_url],
            "bearer_methods_supported": ["header"],
        });
        let scopes = self.scope_names();
        if !scopes.is_empty() {
            metadata["scopes_supported"] = scopes.into();
        }
        metadata
    }

    pub fn server_metadata(&self) -> Value {
        let mut scopes = self.scope_names();
        scopes.push(OFFLINE_ACCESS);
        let mut metadata = json!({
            "issuer": self.settings.base_url,
            "authorization_endpoint": self.url(paths::AUTHORIZE),
            "token_endpoint": self.url(paths::TOKEN),
            "revocation_endpoint": self.url(paths::REVOKE),
            "scopes_supported": scopes,
            "response_types_supported": ["code"],
            "response_modes_supported": ["query"],
            "grant_types_supported": ["authorization_code", "refresh_token"],
            "code_challenge_methods_supported": ["S256"],
            "token_endpoint_auth_methods_supported": AUTH_METHODS,
            "revocation_endpoint_auth_methods_supported": AUTH_METHODS,
            "authorization_response_iss_parameter_supported": true,
            // Clients prefer a document to registering, so it is offered only if any can be fetched.
            "client_id_metadata_document_supported": self.ports().network.checks_addresses,
        });
        if self.settings.is_registration_open {
            metadata["registration_endpoint"] = self.url(paths::REGISTER).into();
        }
        metadata
    }

    fn scope_names(&self) -> Vec<&'static str> {
        self.server.scopes().into_iter().map(Scope::name).collect()
    }

    /// There is one audience, so a request that names none, or only our origin, means it too.
    pub(super) fn check_resource(&self, params: &Params) -> Result<(), Refusal> {
        let ours = self.url(paths::RESOURCE);
        let is_ours = |resource| {
            Url::parse(resource).is_ok_and(|url| {
                [&*ours, &self.settings.base_url].contains(&url.as_str().trim_end_matches('/'))
            })
        };
        if params.all("resource").all(is_ours) {
            return Ok(());
        }
        Err(Refusal::new(
            "invalid_target",
            format!("The only resource here is {ours}."),
        ))
    }
}
