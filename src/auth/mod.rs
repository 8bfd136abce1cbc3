//! The caller of a tool, their credential for Audiobookshelf, and the scopes that they were granted.

mod caller;
mod credential;
mod scope;

pub use self::caller::Caller;
pub use self::credential::{ApiKey, Credential, CredentialRef};
pub use self::scope::{Scope, Scopes};
