//! The settings for reaching Audiobookshelf.

use std::sync::Arc;

use http::HeaderMap;
use url::Url;

use super::error::ConfigError;
use super::headers;
use super::secret::Secret;
use super::vars::Vars;

#[derive(Clone, Debug)]
pub struct Upstream {
    pub url: Url,
    /// The address that a person's browser uses.
    pub public_url: Url,
    pub headers: HeaderMap,
    /// These are the parts of `headers` that are redacted from results and errors.
    pub header_secrets: Arc<[Secret]>,
    pub insecure_tls: bool,
}

pub(super) fn parse(vars: &Vars) -> Result<Option<Upstream>, ConfigError> {
    let public_url = vars.base_url("AUDIOBOOKSHELF_PUBLIC_URL")?;
    let headers = headers::parse(vars, "AUDIOBOOKSHELF_HEADERS")?;
    let insecure_tls = vars.flag("AUDIOBOOKSHELF_INSECURE_TLS")?.unwrap_or(false);
    Ok(vars.base_url("AUDIOBOOKSHELF_URL")?.map(|url| {
        let public_url = public_url.unwrap_or_else(|| url.clone());
        Upstream {
            header_secrets: headers::secrets(&headers, &[&url, &public_url]).into(),
            url,
            public_url,
            headers,
            insecure_tls,
        }
    }))
}
