//! Where the component's requests may go.

use hyper::Uri;
use wasmtime::Result;
use wasmtime::error::Context;

use crate::sandbox::Origin;

/// How a request that is allowed gets sent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Route {
    Verified,
    AnyCertificate,
}

/// The default allows nothing.
#[derive(Default)]
pub struct Policy {
    allowed: Vec<(Endpoint, Route)>,
}

impl Policy {
    pub fn new(origins: Vec<Origin>) -> Result<Self> {
        let mut allowed = Vec::new();
        for origin in origins {
            let endpoint = origin.url.parse().ok().as_ref().and_then(Endpoint::of);
            let endpoint = endpoint.with_context(|| format!("{} is not an origin", origin.url))?;
            let route = if origin.accept_any_certificate {
                Route::AnyCertificate
            } else {
                Route::Verified
            };
            allowed.push((endpoint, route));
        }
        Ok(Self { allowed })
    }

    pub fn route(&self, uri: &Uri) -> Option<Route> {
        let endpoint = Endpoint::of(uri)?;
        let mut allowed = self.allowed.iter();
        allowed.find_map(|(candidate, route)| (*candidate == endpoint).then_some(*route))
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
            ("https://abs.example/api/me", Some(Route::AnyCertificate)),
            ("https://ABS.example:443/", Some(Route::AnyCertificate)),
            ("https://abs.example:8443/", Some(Route::Verified)),
            ("http://[::1]:13378/", Some(Route::Verified)),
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
            assert_eq!(policy.route(&uri), expected, "{uri}");
            assert_eq!(Policy::default().route(&uri), None, "{uri}");
        }
    }
}
