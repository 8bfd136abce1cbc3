//! Builds the parts of the authorization server from the settings.

use std::rc::Rc;

use super::clients::registry::ClientRegistry;
use super::grants::authorize::AuthorizationEndpoint;
use super::grants::connected::ConnectedApps;
use super::grants::tokens::TokenService;
use super::logins::store::Logins;
use super::metadata::{ResourceMetadata, ServerMetadata};
use super::sessions::browser::BrowserSessions;
use super::sessions::sign_in::Authenticator;
use crate::auth::Scopes;
use crate::config::{Config, SignIn};
use crate::ports::{Ports, StoreError};

pub struct AuthorizationServer<'a> {
    pub config: &'a Rc<Config>,
    pub ports: &'a Ports,
    pub settings: &'a SignIn,
    /// The scopes that the enabled tools need. No others are granted.
    pub scopes: Scopes,
    logins: Logins,
}

impl<'a> AuthorizationServer<'a> {
    /// Returns `None` if sign-in is not configured.
    pub fn new(config: &'a Rc<Config>, ports: &'a Ports, scopes: Scopes) -> Option<Self> {
        Some(Self {
            config,
            ports,
            settings: config.sign_in.as_ref()?,
            scopes,
            logins: Logins::new(config, ports)?,
        })
    }

    pub fn url(&self, path: &str) -> String {
        format!("{}{path}", self.settings.base_url)
    }

    pub fn resource_metadata(&self) -> ResourceMetadata<'a> {
        ResourceMetadata::new(self.settings, &self.scopes)
    }

    pub fn server_metadata(&self) -> ServerMetadata<'a> {
        ServerMetadata::new(
            self.settings,
            &self.scopes,
            self.ports.network.checks_addresses,
        )
    }

    pub fn clients(&self) -> ClientRegistry<'_> {
        ClientRegistry {
            config: self.config,
            settings: self.settings,
            ports: self.ports,
            keys: &self.logins.keys,
        }
    }

    pub fn authenticator(&self) -> Authenticator<'_> {
        Authenticator {
            logins: &self.logins,
        }
    }

    pub fn browsers(&self) -> BrowserSessions<'_> {
        BrowserSessions {
            logins: &self.logins,
        }
    }

    pub fn authorization(&self) -> AuthorizationEndpoint<'_> {
        AuthorizationEndpoint {
            clients: self.clients(),
            logins: &self.logins,
            scopes: &self.scopes,
        }
    }

    pub fn tokens(&self) -> TokenService<'_> {
        TokenService {
            clients: self.clients(),
            logins: &self.logins,
        }
    }

    pub fn connected_apps(&self) -> ConnectedApps<'_> {
        ConnectedApps {
            logins: &self.logins,
        }
    }

    /// Records the current `AUTH_SECRET`, which ends every sign-in made under another one.
    pub async fn register_secret(&self) -> Result<(), StoreError> {
        self.logins.secret_versions().register().await.map(drop)
    }
}
