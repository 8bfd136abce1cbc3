//! Signing in and out, and refreshing tokens.

mod active;
mod client;
mod session;

pub use self::client::{AuthClient, UserIdentity};
pub use self::session::Session;
