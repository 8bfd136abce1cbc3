//! The signed-in user.

use crate::abs::client::Client;
use crate::abs::lenient::{Lenient, Sourced};
use crate::abs::records::User;
use crate::abs::route::Route;
use crate::error::Result;

impl Client {
    /// Reads the user as they are now, with every progress record and bookmark.
    pub async fn me(&self) -> Result<User> {
        let user: User = self.me_as().await?;
        if user.is_active {
            self.active_user.get_or_init(|| user.id.clone());
        }
        Ok(user)
    }

    /// Reads the user as `T`, which must need no field that [`User`] lacks.
    pub(super) async fn me_as<T: Lenient>(&self) -> Result<T> {
        self.read_revalidated(route(), Some(&User::FIELDS)).await
    }

    pub async fn sourced_me(&self) -> Result<Sourced<User>> {
        self.read(route()).await
    }
}

fn route() -> Route {
    Route::get("/api/me").with_all_members()
}
