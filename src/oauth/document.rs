//! Client ID metadata documents.

use std::time::Duration;

use http::header::{AGE, CACHE_CONTROL, EXPIRES};
use http::{HeaderMap, StatusCode};
use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use url::Url;

use super::clients::{Client, Metadata, PUBLIC};
use super::{AuthorizationServer, Refusal};
use crate::outbound::untrusted::{self, Fetch};

const DOCUMENT_FRESHNESS: Duration = Duration::from_secs(60 * 60);
const MAX_ID_BYTES: usize = 500;
const DOCUMENT: Fetch = Fetch {
    accept: "application/json",
    max_bytes: 16 * 1024,
    max_redirects: 0,
};

impl AuthorizationServer<'_> {
    pub(super) async fn fetch_document(&self, url: &Url) -> Result<Client, Refusal> {
        let unusable = |cause: &str| {
            Refusal::invalid_client(format!(
                "The app's metadata document cannot be used. {cause}"
            ))
        };
        let fetched = untrusted::get(&self.server.config, self.ports(), url, DOCUMENT).await;
        let fetched = fetched.map_err(|error| unusable(&error.message))?;
        if fetched.status != StatusCode::OK {
            return Err(unusable("It must come with HTTP 200."));
        }
        let metadata: Metadata = serde_json::from_slice(&fetched.body)
            .map_err(|_| unusable("It is not client metadata in JSON."))?;
        if metadata.client_id.as_deref() != Some(url.as_str()) {
            return Err(unusable("Its client_id is not its own address."));
        }
        if metadata.client_name.is_none() {
            return Err(unusable("It has no client_name."));
        }
        if metadata.client_secret.is_some() || metadata.auth_method().starts_with("client_secret") {
            return Err(unusable("It is public, and so cannot use a client secret."));
        }
        let mut alternatives = metadata
            .token_endpoint_auth_methods_supported
            .iter()
            .flatten();
        if metadata.auth_method() != PUBLIC && !alternatives.any(|method| method == PUBLIC) {
            return Err(unusable("Its token_endpoint_auth_method must be none."));
        }
        let clock = &self.ports().clock;
        Ok(Client {
            stale_at: Some(clock.after(freshness(&fetched.headers, clock.now()))),
            ..metadata.into_client(url.to_string())?
        })
    }
}

/// Comparing with the parsed form refuses dot segments, among other things.
pub fn document_url(id: &str) -> Option<Url> {
    let url = Url::parse(id)
        .ok()
        .filter(|url| url.as_str() == id && id.len() <= MAX_ID_BYTES)?;
    (url.scheme() == "https" && url.path() != "/" && url.fragment().is_none()).then_some(url)
}

/// How much longer a reply may be used (RFC 9111), up to our own limit.
fn freshness(headers: &HeaderMap, now: Timestamp) -> Duration {
    let values = |name| {
        headers
            .get_all(name)
            .into_iter()
            .filter_map(|value| value.to_str().ok())
    };
    let seconds = |text: &str| text.trim_matches('"').parse().ok().map(Duration::from_secs);
    let max_age = values(CACHE_CONTROL)
        .flat_map(|value| value.split(','))
        .filter_map(|directive| match &*directive.trim().to_ascii_lowercase() {
            "no-store" | "no-cache" => Some(Duration::ZERO),
            directive => seconds(directive.strip_prefix("max-age=")?),
        })
        .min();
    let age = values(AGE).find_map(seconds).unwrap_or_default();
    let until_expiry = values(EXPIRES).next().map(|date| {
        let expiry = DateTimeParser::new().parse_timestamp(date).unwrap_or(now);
        expiry.duration_since(now).try_into().unwrap_or_default()
    });
    let left = max_age
        .map(|max_age| max_age.saturating_sub(age))
        .or(until_expiry);
    left.unwrap_or(Duration::MAX).min(DOCUMENT_FRESHNESS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_document_is_fresh_for_as_long_as_its_headers_say() {
        let in_a_minute = "Thu, 01 Jan 1970 00:01:00 GMT";
        for (fields, seconds) in [
            (&[][..], 3600),
            (&[(CACHE_CONTROL, "public, Max-Age=86400")], 3600),
            (&[(CACHE_CONTROL, "max-age=300"), (AGE, "100")], 200),
            (&[(CACHE_CONTROL, "public"), (CACHE_CONTROL, "no-store")], 0),
            (&[(EXPIRES, in_a_minute)], 60),
            (&[(EXPIRES, "0")], 0),
            (&[(EXPIRES, in_a_minute), (CACHE_CONTROL, "max-age=9")], 9),
        ] {
            let headers = fields
                .iter()
                .map(|(name, value)| (name.clone(), value.parse().unwrap()));
            let left = freshness(&headers.collect(), Timestamp::UNIX_EPOCH);
            assert_eq!(left.as_secs(), seconds, "{fields:?}");
        }
    }
}
