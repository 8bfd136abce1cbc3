//! Asks Audiobookshelf whether a credential's user may still use it.

use serde::Deserialize;

use crate::abs::client::Client;
use crate::abs::id::Id;
use crate::abs::lenient::{Object, field};
use crate::error::{Code, Error, Result};

#[serde_with::apply(_ => #[serde(deserialize_with = "field")])]
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Account {
    id: Id,
    username: String,
    is_active: Option<bool>,
}

impl Account {
    /// 2.26.0 honours the API key of such a user. Otherwise Audiobookshelf answers them with 401.
    fn is_switched_off(&self) -> bool {
        self.is_active == Some(false)
    }
}

impl Object for Account {
    fn is_recognizable(&self) -> bool {
        !self.id.is_empty() && !self.username.is_empty()
    }
}

impl Client {
    /// Returns the user's id, for work that would otherwise never contact Audiobookshelf. One client
    /// asks only once.
    /// `SignedOut` or `Unauthorized` means that the user was deactivated or deleted, or that the
    /// session or key has ended. Any other error says nothing about the user.
    pub async fn active_user_id(&self) -> Result<&Id> {
        if let Some(id) = self.active_user.get() {
            return Ok(id);
        }
        let account: Account = self.me_as().await?;
        if account.is_switched_off() {
            let message = "This API key's user has been switched off in Audiobookshelf. An \
                administrator can switch them on again under Settings → Users.";
            return Err(Error::new(Code::Unauthorized, message));
        }
        Ok(self.active_user.get_or_init(|| account.id))
    }

    pub async fn is_switched_off(&self) -> Result<bool> {
        Ok(self.me_as::<Account>().await?.is_switched_off())
    }
}
