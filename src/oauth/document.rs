//! Client ID metadata documents.

use std::time::Duration;

use http::HeaderMap;
use http::header::CACHE_CONTROL;
use url::Url;

use super::clients::{Client, Metadata, PUBLIC};
use super::{Authority, Refusal};
use crate::outbound::untrusted::{self, Fetch};

const DOCUMENT_FRESHNESS: Duration = Duration::from_secs(60 * 60);
const MAX_ID_BYTES: usize = 500;
const DOCUMENT: Fetch = Fetch {
    accept: "application/json",
    max_bytes: 16 * 1024,
    max_redirects: 0,
};

impl Authority<'_> {
    pub(super) async fn fetch_document(&self, url: &Url) -> Result<Client, Refusal> {
        let unusable = |cause: &str| {
            Refusal::invalid_client(format!(
                "The app's metadata document cannot be used. {cause}"
            ))
        };
        let fetched = untrusted::get(&self.server.config, self.ports(), url, DOCUMENT).await;
        let fetched = fetched.map_err(|error| unusable(&error.message))?;
        let metadata: Metadata = serde_json::from_slice(&fetched.body)
            .map_err(|_| unusable("It is not client metadata in JSON."))?;
        if metadata.client_id.as_deref() != Some(url.as_str()) {
            return Err(unusable("Its client_id is not its own address."));
        }
        let mut alternatives = metadata
            .token_endpoint_auth_methods_supported
            .iter()
            .flatten();
        if metadata.auth_method() != PUBLIC && !alternatives.any(|method| method == PUBLIC) {
            return Err(unusable("Its token_endpoint_auth_method must be none."));
        }
        Ok(Client {
            stale_at: Some(self.ports().clock.after(freshness(&fetched.headers))),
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

fn freshness(headers: &HeaderMap) -> Duration {
    let header = headers
        .get(CACHE_CONTROL)
        .and_then(|value| value.to_str().ok());
    let header = header.unwrap_or_default().to_ascii_lowercase();
    let limits = header
        .split(',')
        .filter_map(|directive| match directive.trim() {
            "no-store" | "no-cache" => Some(0),
            directive => directive.strip_prefix("max-age=")?.parse().ok(),
        });
    limits
        .map(Duration::from_secs)
        .fold(DOCUMENT_FRESHNESS, Duration::min)
}
