//! The signed-in user.

use crate::abs::client::Client;
use crate::abs::lenient::Lenient;
use crate::abs::records::User;
use crate::abs::route::Route;
use crate::error::Result;

impl Client {
    /// Reads the user, with every progress record and bookmark. The reply is never cached.
    pub async fn me(&self) -> Result<User> {
        self.me_as().await
    }

    /// Reads the user as `T`, which may keep the JSON.
    pub async fn me_as<T: Lenient>(&self) -> Result<T> {
        self.read(Route::get("/api/me").with_all_members()).await
    }
}
