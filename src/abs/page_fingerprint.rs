//! The fingerprint of a page of items, which outlasts an addition to the library.
//!
//! A page ends with the library's total, so one new book changes the ETag of every page. That ETag
//! is the body's length and SHA-1. Keeping the hash's state from just before the total therefore
//! gives the ETag that the same items have with any other total.

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};
use serde::{Deserialize, Serialize};
use sha1::digest::common::hazmat::SerializableState;
use sha1::{Digest, Sha1};

const TOTAL: &[u8] = br#"],"total":"#;
/// Only the request's parameters follow the total.
const MAX_BYTES_AFTER_TOTAL: usize = 1000;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct PageFingerprint {
    received: String,
    /// This is `None` if the ETag was made in another way, as a proxy's may be.
    around_total: Option<AroundTotal>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct AroundTotal {
    hash_state: String,
    bytes_before: usize,
    after: String,
}

impl PageFingerprint {
    pub(super) fn new(received: String, body: &[u8]) -> Self {
        let around_total = AroundTotal::of(body)
            .filter(|(around, total)| around.etag(*total).as_ref() == Some(&received))
            .map(|(around, _)| around);
        Self {
            received,
            around_total,
        }
    }

    /// Returns the `If-None-Match` value that matches these items in a library of `total`.
    pub(super) fn condition(&self, total: usize) -> String {
        let expected = self.around_total.as_ref();
        match expected.and_then(|around| around.etag(total)) {
            // Audiobookshelf caches totals, so a page may still have the old one.
            Some(expected) if expected != self.received => format!("{expected}, {}", self.received),
            _ => self.received.clone(),
        }
    }
}

impl AroundTotal {
    fn of(body: &[u8]) -> Option<(Self, usize)> {
        let (before, rest) = body.split_at(memchr::memmem::rfind(body, TOTAL)? + TOTAL.len());
        let rest = Some(rest).filter(|rest| rest.len() <= MAX_BYTES_AFTER_TOTAL)?;
        let rest = str::from_utf8(rest).ok()?;
        let (total, after) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit())?);
        let around = Self {
            hash_state: hex::encode(Sha1::new_with_prefix(before).serialize()),
            bytes_before: before.len(),
            after: after.into(),
        };
        Some((around, total.parse().ok()?))
    }

    fn etag(&self, total: usize) -> Option<String> {
        let state = hex::decode(&self.hash_state).ok()?;
        let hash = Sha1::deserialize(state.as_slice().try_into().ok()?).ok()?;
        let rest = format!("{total}{}", self.after);
        let length = self.bytes_before.checked_add(rest.len())?;
        let hash = BASE64_STANDARD_NO_PAD.encode(hash.chain_update(rest).finalize());
        Some(format!("W/\"{length:x}-{hash}\""))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Audiobookshelf 2.36.0 sent this ETag with this body, for a total of 5100.
    const ETAG: &str = r#"W/"ac-5z9HwHBK70tJTJ30xxRZTKi5qFE""#;

    fn body(total: usize) -> String {
        format!(
            r#"{{"results":[],"total":{total},"limit":500,"page":20,"sortBy":"addedAt","sortDesc":false,"mediaType":"book","minified":false,"collapseseries":false,"include":"","offset":10000}}"#
        )
    }

    #[test]
    fn the_etag_for_another_total_is_the_one_that_audiobookshelf_sends() {
        let earlier = body(999);
        let etag = AroundTotal::of(earlier.as_bytes())
            .unwrap()
            .0
            .etag(999)
            .unwrap();
        let fingerprint = PageFingerprint::new(etag.clone(), earlier.as_bytes());
        assert_eq!(fingerprint.condition(999), etag);
        assert_eq!(fingerprint.condition(5100), format!("{ETAG}, {etag}"));
    }

    #[test]
    fn an_etag_that_a_proxy_has_changed_is_sent_back_as_it_came() {
        let changed = ETAG.replace("FE\"", "FE-gzip\"");
        let fingerprint = PageFingerprint::new(changed.clone(), body(5100).as_bytes());
        assert_eq!(fingerprint.condition(5101), changed);
    }
}
