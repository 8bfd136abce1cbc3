//! Signing in and out, and refreshing tokens.

mod active;
mod client;
mod openid;
mod session;

pub use self::client::{AuthClient, UserIdentity};
pub use self::openid::SignInMethods;
pub use self::session::Session;
