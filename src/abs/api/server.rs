//! The server's own status.

use crate::abs::client::Client;
use crate::abs::records::ServerStatus;
use crate::abs::route::Route;
use crate::error::Result;

impl Client {
    pub async fn status(&self) -> Result<ServerStatus> {
        self.read(Route::get("/status")).await
    }
}
