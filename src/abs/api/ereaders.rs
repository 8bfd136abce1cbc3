//! The e-readers to which Audiobookshelf can email an ebook.

use std::time::Duration;

use serde::Deserialize;
use serde_json::json;

use crate::abs::client::Client;
use crate::abs::id::Id;
use crate::abs::lenient::{Object, field};
use crate::abs::records::{Named, User};
use crate::abs::route::Route;
use crate::error::{Code, Error, Result};
use crate::outbound::Kind;
use crate::ports::Key;
use crate::strings::digest;

/// An email cannot be taken back or looked up, so a repeat within this time counts as a retry.
const RETRY_WINDOW: Duration = Duration::from_secs(5 * 60);

/// The user and the e-readers that they may use. The addresses are not read.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Ereaders {
    #[serde(default, deserialize_with = "field")]
    user: Option<User>,
    #[serde(default, deserialize_with = "field")]
    ereader_devices: Option<Vec<Named>>,
}

impl Object for Ereaders {
    fn is_recognizable(&self) -> bool {
        self.user.is_some() && self.ereader_devices.is_some()
    }
}

impl Ereaders {
    pub fn names(&self) -> Vec<String> {
        let devices = self.ereader_devices.iter().flatten();
        devices.map(|device| device.name.clone()).collect()
    }
}

impl Client {
    pub async fn ereaders(&self) -> Result<Ereaders> {
        self.read(Route::post("/api/authorize", json!({})).with_all_members())
            .await
    }

    /// Emails an item's main ebook to `device`, one of `ereaders`. Returns false, and sends nothing,
    /// if the same email has just been sent or may have been.
    pub async fn send_ebook(&self, item: &Id, ereaders: &Ereaders, device: &str) -> Result<bool> {
        // A handler may start again until it has the write lock, and must not meet its own record.
        self.write_barrier.pass().await;
        let ports = self.ports();
        let user = ereaders.user.as_ref().map_or("", |user| &user.id);
        let key = Key::new("ebooks", digest(&[user, item, device]));
        let expires = Some(ports.clock.after(RETRY_WINDOW));
        // A host without a store cannot recognize a retry, and can still send.
        if let Ok(None) = ports.store.insert(&key, b"sent", expires).await {
            return Ok(false);
        }
        let body = json!({"libraryItemId": item, "deviceName": device});
        let mut route = Route::post("/api/emails/send-ebook-to-device", body).about("ebook", item);
        // Audiobookshelf answers only when the mail server has taken the whole file.
        route.kind = Kind::Transfer;
        let Err(error) = self.write_without_result(route).await else {
            return Ok(true);
        };
        if error.code == Code::OutcomeUnknown {
            let message = format!(
                "The ebook may have been sent. Do not send it again until the user has checked the device. {}",
                error.message
            );
            return Err(Error::new(error.code, message));
        }
        let _ = ports.store.take(&key).await;
        // The route answers 400 only when the mail server fails.
        if error.code == Code::InvalidArgument {
            let message = format!(
                "Audiobookshelf could not email the ebook. An administrator can test the mail server under Settings → Email. {}",
                error.message
            );
            return Err(Error::new(Code::UpstreamError, message));
        }
        Err(error)
    }
}
