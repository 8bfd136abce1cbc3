//! The discovery documents, and the one resource that they describe.

use serde::Serialize;
use url::Url;

use super::clients::client::{AUTH_METHODS, GRANT_TYPES, RESPONSE_TYPES};
use super::error::OAuthError;
use super::params::Params;
use super::paths;
use super::scopes::OFFLINE_ACCESS;
use crate::auth::Scopes;
use crate::config::SignIn;

/// Protected resource metadata (RFC 9728).
#[derive(Serialize)]
pub struct ResourceMetadata<'a> {
    resource: String,
    resource_name: &'a str,
    authorization_servers: Vec<&'a str>,
    bearer_methods_supported: &'a [&'a str],
    #[serde(skip_serializing_if = "Vec::is_empty")]
    scopes_supported: Vec<&'a str>,
}

impl<'a> ResourceMetadata<'a> {
    pub(super) fn new(settings: &'a SignIn, scopes: &Scopes) -> Self {
        Self {
            resource: format!("{}{}", settings.base_url, paths::RESOURCE),
            resource_name: "Audiobookshelf",
            authorization_servers: vec![&settings.base_url],
            bearer_methods_supported: &["header"],
            scopes_supported: scope_names(scopes),
        }
    }
}

/// Authorization server metadata (RFC 8414).
#[derive(Serialize)]
pub struct ServerMetadata<'a> {
    issuer: &'a str,
    authorization_endpoint: String,
    token_endpoint: String,
    revocation_endpoint: String,
    scopes_supported: Vec<&'a str>,
    response_types_supported: &'a [&'a str],
    response_modes_supported: &'a [&'a str],
    grant_types_supported: &'a [&'a str],
    code_challenge_methods_supported: &'a [&'a str],
    token_endpoint_auth_methods_supported: &'a [&'a str],
    revocation_endpoint_auth_methods_supported: &'a [&'a str],
    authorization_response_iss_parameter_supported: bool,
    client_id_metadata_document_supported: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    registration_endpoint: Option<String>,
}

impl<'a> ServerMetadata<'a> {
    pub(super) fn new(settings: &'a SignIn, scopes: &Scopes, can_fetch_any_host: bool) -> Self {
        let url = |path| format!("{}{path}", settings.base_url);
        let mut scopes_supported = scope_names(scopes);
        scopes_supported.push(OFFLINE_ACCESS);
        Self {
            issuer: &settings.base_url,
            authorization_endpoint: url(paths::AUTHORIZE),
            token_endpoint: url(paths::TOKEN),
            revocation_endpoint: url(paths::REVOKE),
            scopes_supported,
            response_types_supported: RESPONSE_TYPES,
            response_modes_supported: &["query"],
            grant_types_supported: GRANT_TYPES,
            code_challenge_methods_supported: &["S256"],
            token_endpoint_auth_methods_supported: AUTH_METHODS,
            revocation_endpoint_auth_methods_supported: AUTH_METHODS,
            authorization_response_iss_parameter_supported: true,
            // Clients prefer a metadata document to registering, so documents are offered only
            // where every client's can be fetched.
            client_id_metadata_document_supported: can_fetch_any_host,
            registration_endpoint: settings.is_registration_open.then(|| url(paths::REGISTER)),
        }
    }
}

fn scope_names(scopes: &Scopes) -> Vec<&'static str> {
    scopes.iter().map(|scope| scope.name()).collect()
}

/// Checks the `resource` parameter (RFC 8707). There is only one resource, so a request that names
/// none, or only this server's origin, is accepted too.
pub(super) fn check_resource(base_url: &str, params: &Params) -> Result<(), OAuthError> {
    let ours = format!("{base_url}{}", paths::RESOURCE);
    let is_ours = |resource| {
        Url::parse(resource)
            .is_ok_and(|url| [&*ours, base_url].contains(&url.as_str().trim_end_matches('/')))
    };
    if params.all("resource").all(is_ours) {
        return Ok(());
    }
    Err(OAuthError::new(
        "invalid_target",
        format!("The only resource here is {ours}."),
    ))
}
