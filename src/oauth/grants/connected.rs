//! Lists and disconnects a user's connected apps.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use jiff::Timestamp;

use crate::auth::Scopes;
use crate::oauth::logins::store::Logins;
use crate::oauth::sessions::browser::BrowserSession;
use crate::ports::StoreError;

/// All the grants that one user has given one app.
pub struct ConnectedApp {
    pub id: String,
    pub name: String,
    pub publisher: Option<String>,
    pub scopes: Scopes,
    pub approved_at: Timestamp,
    pub last_used_at: Option<Timestamp>,
    /// False if the app was only connected at an earlier origin of Audiobookshelf.
    pub is_usable: bool,
}

pub struct ConnectedApps<'a> {
    pub(in crate::oauth) logins: &'a Logins,
}

impl ConnectedApps<'_> {
    /// Lists the user's apps, the most recently used first.
    pub async fn list(&self, browser: &BrowserSession) -> Result<Vec<ConnectedApp>, StoreError> {
        let mut apps = BTreeMap::new();
        for (_, login) in self
            .logins
            .list_at_any_origin(&browser.login.account)
            .await?
        {
            let is_usable = self.logins.is_usable(&login);
            let Some(app) = login.app else { continue };
            for grant in login.grants {
                let connected = apps.entry(app.id.clone()).or_insert_with(|| ConnectedApp {
                    id: app.id.clone(),
                    name: app.name.clone(),
                    publisher: app.publisher(),
                    scopes: Scopes::new(),
                    approved_at: grant.approved_at,
                    last_used_at: None,
                    is_usable,
                });
                connected.is_usable |= is_usable;
                connected.scopes.extend(grant.scopes);
                connected.approved_at = connected.approved_at.max(grant.approved_at);
                connected.last_used_at = connected.last_used_at.max(grant.last_used_at);
            }
        }
        let mut apps = Vec::from_iter(apps.into_values());
        apps.sort_by_key(|app| Reverse(app.last_used_at.unwrap_or(app.approved_at)));
        Ok(apps)
    }

    pub async fn disconnect(
        &self,
        browser: &BrowserSession,
        client_id: &str,
    ) -> Result<(), StoreError> {
        let logins = self.logins.list_at_any_origin(&browser.login.account);
        for (id, login) in logins.await? {
            if login.belongs_to(client_id) {
                self.logins.end(&id).await?;
            }
        }
        Ok(())
    }
}
