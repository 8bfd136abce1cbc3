//! Fetches and checks client ID metadata documents.

use std::time::Duration;

use headers::{CacheControl, Header};
use http::header::{AGE, CACHE_CONTROL, EXPIRES};
use http::{HeaderMap, HeaderValue, StatusCode};
use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use url::Url;

use super::client::{Client, ClientMetadata, PUBLIC};
use crate::config::Config;
use crate::oauth::error::OAuthError;
use crate::outbound::untrusted::{self, Fetch};
use crate::ports::Ports;

const MAX_FRESHNESS: Duration = Duration::from_secs(60 * 60);
const DOCUMENT: Fetch = Fetch {
    accept: "application/json",
    max_bytes: 16 * 1024,
    max_redirects: 0,
};

pub(crate) async fn fetch_document(
    config: &Config,
    ports: &Ports,
    url: &Url,
) -> Result<Client, OAuthError> {
    let unusable = |cause: &str| {
        OAuthError::invalid_client(format!(
            "The app's metadata document cannot be used. {cause}"
        ))
    };
    let fetched = untrusted::get(config, ports, url, DOCUMENT).await;
    let fetched = fetched.map_err(|error| unusable(&error.message))?;
    if fetched.status != StatusCode::OK {
        return Err(unusable("It must come with HTTP 200."));
    }
    let metadata: ClientMetadata = serde_json::from_slice(&fetched.body)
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
    let clock = &ports.clock;
    Ok(Client {
        stale_at: Some(clock.after(freshness(&fetched.headers, clock.now()))),
        ..metadata.into_client(url.to_string())?
    })
}

/// Returns how much longer a response may be cached (RFC 9111), up to `MAX_FRESHNESS`.
fn freshness(headers: &HeaderMap, now: Timestamp) -> Duration {
    let values = |name| {
        headers
            .get_all(name)
            .into_iter()
            .filter_map(|value| value.to_str().ok())
    };
    let seconds = |text: &str| text.trim_matches('"').parse().ok().map(Duration::from_secs);
    // `CacheControl` is case-sensitive and rejects a whole header for one bad directive, so each
    // directive is lowercased and parsed alone.
    let max_age = values(CACHE_CONTROL)
        .flat_map(|value| value.split(','))
        .filter_map(|directive| {
            let directive = HeaderValue::try_from(directive.to_ascii_lowercase()).ok()?;
            let control = CacheControl::decode(&mut [&directive].into_iter()).ok()?;
            if control.no_store() || control.no_cache() {
                return Some(Duration::ZERO);
            }
            control.max_age()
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
    left.unwrap_or(Duration::MAX).min(MAX_FRESHNESS)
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
            (&[(CACHE_CONTROL, "s-maxage=x, No-Cache")], 0),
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
