//! Asks whether a library still lists what it did, without moving the lists again.

use http::StatusCode;
use http::header::ETAG;
use sha2::{Digest, Sha256};

use super::{Client, Route};
use crate::error::Result;
use crate::ports::header_text;

impl Client {
    /// A text that changes whenever the reply to `route` does. With the `known` one of an earlier
    /// call, an unchanged reply has no body.
    pub async fn fingerprint(&self, mut route: Route, known: Option<&str>) -> Result<String> {
        route.if_none_match = known.map(String::from);
        let reply = self.read_reply(&route).await?;
        match (known, header_text(&reply.head.headers, ETAG), &reply.body) {
            (Some(known), ..) if reply.head.status == StatusCode::NOT_MODIFIED => Ok(known.into()),
            (_, Some(etag), _) => Ok(etag.into()),
            // Some proxies remove the ETag.
            (_, None, Ok(body)) => Ok(format!("\"{}\"", hex::encode(Sha256::digest(body)))),
            (_, None, Err(_)) => Err(self.diagnosis(&route).unexpected(&reply)),
        }
    }
}
