//! Cover images.

use crate::abs::client::Client;
use crate::abs::id::Id;
use crate::abs::route::Route;
use crate::error::{Code, Error, Result};

/// Every JPEG file starts and ends with these markers.
const JPEG_START: &[u8] = &[0xff, 0xd8, 0xff];
const JPEG_END: &[u8] = &[0xff, 0xd9];

pub struct Image {
    pub media_type: &'static str,
    pub bytes: Vec<u8>,
}

impl Client {
    /// Reads an item's cover, scaled to `width` pixels. The route needs no key, and so checks no access.
    pub async fn cover(&self, item: &Id, width: u32) -> Result<Image> {
        let route =
            Route::get(format!("/api/items/{item}/cover")).about("cover of library item", item);
        let reply = self
            .read_reply(&route.query("width", width).query("format", "jpeg"))
            .await?;
        match reply.body {
            Ok(bytes) if bytes.starts_with(JPEG_START) && bytes.ends_with(JPEG_END) => Ok(Image {
                media_type: "image/jpeg",
                bytes,
            }),
            _ => Err(Error::new(
                Code::UnexpectedResponse,
                "The answer was not a whole JPEG image.",
            )),
        }
    }
}
