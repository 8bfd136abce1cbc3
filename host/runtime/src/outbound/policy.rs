//! Decides which of the component's outbound requests are allowed.

use hyper::header::{AUTHORIZATION, COOKIE};
use hyper::{Method, Request, Uri};
use wasmtime::Result;
use wasmtime::error::Context;

use crate::bindings::exports::audiobookshelf::mcp::handler::Origin;

/// The certificate check for an allowed origin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum TlsMode {
    Verified,
    AnyCertificate,
}

/// The default policy allows nothing.
#[derive(Default)]
pub(crate) struct Policy {
    allowed: Vec<(Endpoint, TlsMode)>,
    allows_public_web: bool,
}

impl Policy {
    pub(crate) fn new(origins: Vec<Origin>) -> Result<Self> {
        let mut allowed = Vec::new();
        for origin in origins {
            let endpoint = origin.url.parse().ok().as_ref().and_then(Endpoint::of);
            let endpoint = endpoint.with_context(|| format!("{} is not an origin", origin.url))?;
            let tls_mode = if origin.accept_any_certificate {
                TlsMode::AnyCertificate
            } else {
                TlsMode::Verified
            };
            allowed.push((endpoint, tls_mode));
        }
        Ok(Self {
            allowed,
            allows_public_web: false,
        })
    }

    pub(crate) fn with_public_web(mut self, is_allowed: bool) -> Self {
        self.allows_public_web = is_allowed;
        self
    }

    /// True if a request to an unlisted origin is allowed, provided that its address is public.
    pub(crate) fn allows_if_public<B>(&self, request: &Request<B>) -> bool {
        // An address in place of a name would never meet the resolver, which does the checking.
        let is_name = |host: &str| {
            host.rsplit('.')
                .next()
                .is_some_and(|top| top.starts_with(char::is_alphabetic))
                && !host.starts_with('[')
        };
        self.allows_public_web
            && request.method() == Method::GET
            && ![AUTHORIZATION, COOKIE]
                .iter()
                .any(|name| request.headers().contains_key(name))
            && Endpoint::of(request.uri())
                .is_some_and(|endpoint| is_name(endpoint.host.trim_end_matches('.')))
    }

    pub(crate) fn tls_mode(&self, uri: &Uri) -> Option<TlsMode> {
        let endpoint = Endpoint::of(uri)?;
        let mut allowed = self.allowed.iter();
        allowed.find_map(|(candidate, tls_mode)| (*candidate == endpoint).then_some(*tls_mode))
    }
}

#[derive(PartialEq)]
struct Endpoint {
    is_tls: bool,
    host: String,
    port: u16,
}

impl Endpoint {
    fn of(uri: &Uri) -> Option<Self> {
        let (is_tls, default_port) = match uri.scheme_str()? {
            "http" => (false, 80),
            "https" => (true, 443),
            _ => return None,
        };
        if uri.authority()?.as_str().contains('@') {
            return None;
        }
        Some(Self {
            is_tls,
            host: uri.host()?.to_ascii_lowercase(),
            port: uri.port_u16().unwrap_or(default_port),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_named_origins_are_allowed_and_only_one_skips_the_certificate_check() {
        let origin = |url: &str, accept_any_certificate| Origin {
            url: url.into(),
            accept_any_certificate,
        };
        let policy = Policy::new(vec![
            origin("https://abs.example", true),
            origin("https://abs.example:8443", false),
            origin("http://[::1]:13378", false),
        ])
        .unwrap();
        for (uri, expected) in [
            ("https://abs.example/api/me", Some(TlsMode::AnyCertificate)),
            ("https://ABS.example:443/", Some(TlsMode::AnyCertificate)),
            ("https://abs.example:8443/", Some(TlsMode::Verified)),
            ("http://[::1]:13378/", Some(TlsMode::Verified)),
            ("http://abs.example/", None),
            ("http://abs.example:443/", None),
            ("https://abs.example:444/", None),
            ("https://abs.example.other.example/", None),
            ("https://abs.example@other.example/", None),
            ("https://user@abs.example/", None),
            ("ftp://abs.example:443/", None),
            ("/api/me", None),
        ] {
            let uri = uri.parse().unwrap();
            assert_eq!(policy.tls_mode(&uri), expected, "{uri}");
            assert_eq!(Policy::default().tls_mode(&uri), None, "{uri}");
        }
    }

    #[test]
    fn the_public_web_takes_only_a_bare_get_of_a_name() {
        let get = |uri| Request::get(uri);
        for (request, expected) in [
            (get("https://pages.example/"), true),
            (get("http://pages.example.:8080/"), true),
            (get("http://10.0.0.1/"), false),
            (get("http://[::1]/"), false),
            (get("http://[::ffff:10.0.0.1]/"), false),
            (
                get("https://pages.example/").header(AUTHORIZATION, "x"),
                false,
            ),
            (get("https://pages.example/").header(COOKIE, "x"), false),
            (Request::post("https://pages.example/"), false),
        ] {
            let request = request.body(()).unwrap();
            let open = Policy::default().with_public_web(true);
            assert_eq!(open.allows_if_public(&request), expected, "{request:?}");
            assert!(!Policy::default().allows_if_public(&request));
        }
    }
}
