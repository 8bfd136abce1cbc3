//! The stored login: one Audiobookshelf session and the grants that use it.

pub(super) mod grant;
pub(super) mod login;
pub(super) mod secret_version;
pub(super) mod store;
