//! Conditional requests, which show whether a reply has changed without sending it again.

use http::StatusCode;
use http::header::ETAG;
use sha2::{Digest, Sha256};

use super::client::Client;
use super::route::Route;
use crate::error::Result;
use crate::outbound::{Reply, header_text};

#[derive(Default)]
pub struct Fingerprinted<T> {
    pub record: T,
    /// The fingerprint changes whenever the reply does.
    pub fingerprint: String,
}

impl Client {
    /// Returns a reply's fingerprint without parsing the reply.
    pub(super) async fn fingerprint(
        &self,
        mut route: Route,
        known: Option<&str>,
    ) -> Result<String> {
        Ok(match self.reply_if_changed(&mut route, known).await? {
            Some(changed) => changed.fingerprint,
            None => known.unwrap_or_default().into(),
        })
    }

    /// Returns the reply, unless its fingerprint is still `known`.
    pub(super) async fn reply_if_changed(
        &self,
        route: &mut Route,
        known: Option<&str>,
    ) -> Result<Option<Fingerprinted<Reply>>> {
        route.if_none_match = known.map(String::from);
        let reply = self.read_reply(route).await?;
        if reply.head.status == StatusCode::NOT_MODIFIED {
            return Ok(None);
        }
        let fingerprint = fingerprint_of(&reply);
        let fingerprint = fingerprint.ok_or_else(|| self.diagnosis(route).unexpected(&reply))?;
        Ok((known != Some(&fingerprint)).then_some(Fingerprinted {
            record: reply,
            fingerprint,
        }))
    }
}

fn fingerprint_of(reply: &Reply) -> Option<String> {
    Some(match header_text(&reply.head.headers, ETAG) {
        Some(etag) => etag.into(),
        // Some proxies remove the ETag.
        None => format!(
            "\"{}\"",
            hex::encode(Sha256::digest(reply.body.as_ref().ok()?))
        ),
    })
}
