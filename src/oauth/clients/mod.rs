//! OAuth clients: registration, metadata documents, redirect URIs and client authentication.

pub(super) mod client;
pub(super) mod credentials;
pub(super) mod document;
pub(super) mod redirect;
pub(super) mod registry;
