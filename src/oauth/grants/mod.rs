//! Granting access to apps: authorization, tokens, revocation and the list of connected apps.

pub(super) mod authorize;
pub(super) mod connected;
pub(super) mod signed_token;
pub(super) mod tokens;
