//! The OAuth authorization server: users sign in with their Audiobookshelf accounts and approve apps.
//!
//! Each sign-in creates one login, which holds one session with Audiobookshelf. The first app that
//! the user approves takes that login, so that disconnecting the app can end the session.
//!
//! Each folder imports only from those before it: `clients`, `logins`, `sessions`, `grants`.

mod client_info;
mod clients;
mod error;
mod grants;
mod keys;
mod logins;
mod metadata;
mod params;
pub mod paths;
mod scopes;
mod server;
mod sessions;
mod throttle;

pub use self::client_info::ClientInfo;
pub use self::clients::credentials::ClientCredentials;
pub use self::error::OAuthError;
pub use self::grants::authorize::{AuthorizationRequest, AuthorizeError};
pub use self::grants::connected::ConnectedApp;
pub use self::params::Params;
pub use self::scopes::scope_text;
pub use self::server::AuthorizationServer;
pub use self::sessions::browser::{BROWSER_LIFETIME, BrowserSession, Cookies};
pub use self::sessions::credential::credential;
pub use self::sessions::sign_in::{SignInError, UserCredentials};
