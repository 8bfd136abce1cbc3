//! Conditional requests, which show whether a library's lists have changed without sending them.

use http::StatusCode;
use http::header::ETAG;
use sha2::{Digest, Sha256};

use super::authors::authors_by_name;
use super::items::items_by_age;
use crate::abs::client::Client;
use crate::abs::id::Id;
use crate::abs::page::Page;
use crate::error::Result;
use crate::outbound::header_text;

impl Client {
    /// Returns a fingerprint of a page of items, oldest first, or of the authors if `page` is `None`.
    /// It changes whenever that list does. If it is still `known`, the reply has no body.
    pub async fn fingerprint(
        &self,
        library: &Id,
        page: Option<Page>,
        known: Option<&str>,
    ) -> Result<String> {
        let route = match page {
            Some(page) => items_by_age(library, page),
            None => authors_by_name(library),
        };
        let mut route = route.with_all_members();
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
