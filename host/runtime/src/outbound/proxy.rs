//! Connects to the configured servers through the proxy that `HTTPS_PROXY` names.

use std::error::Error;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use hyper::Uri;
use hyper::header::HeaderValue;
use hyper::http::uri::Scheme;
use hyper_util::client::legacy::connect::proxy::Tunnel;
use hyper_util::rt::TokioIo;
use percent_encoding::percent_decode_str;
use tokio::net::TcpStream;
use tower_service::Service;
use url::{Host, Position, Url};

/// This is shorter than the component's deadline, so that it learns that nothing was sent.
const TUNNEL_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub(crate) struct Proxy {
    address: Uri,
    authorization: Option<HeaderValue>,
    /// These names and their subdomains are reached directly. `*` stands for every name.
    pub(super) exceptions: Arc<[String]>,
}

impl Proxy {
    /// Takes the values of `HTTPS_PROXY` and `NO_PROXY`. Returns `None` unless it is an HTTP proxy.
    pub(crate) fn new(address: &str, exceptions: &str) -> Option<Self> {
        let scheme = if address.contains("://") {
            ""
        } else {
            "http://"
        };
        let url = Url::parse(&format!("{scheme}{address}")).ok();
        let url = url.filter(|url| url.scheme() == "http")?;
        let credentials = format!("{}:{}", url.username(), url.password().unwrap_or_default());
        let credentials = BASE64_STANDARD.encode(Vec::from_iter(percent_decode_str(&credentials)));
        let authorization = format!("Basic {credentials}").parse().ok();
        let exceptions = exceptions.split([',', ' ']).chain(["localhost"]);
        let exceptions = exceptions.map(|name| name.trim_start_matches("*.").trim_matches('.'));
        Some(Self {
            address: format!("http://{}", &url[Position::BeforeHost..Position::AfterPort])
                .parse()
                .ok()?,
            authorization: authorization.filter(|_| !url.username().is_empty()),
            exceptions: exceptions.map(str::to_lowercase).collect(),
        })
    }

    /// `localhost` and IP addresses are always reached directly. They are the only hosts that
    /// `MCP_FETCH_HOSTS` adds to the policy, so no untrusted URL is left to the proxy.
    fn applies_to(&self, uri: &Uri) -> bool {
        let Some(Ok(Host::Domain(name))) = uri.host().map(Host::parse) else {
            return false;
        };
        let covers = |exception: &String| {
            let subdomain = name.trim_end_matches('.').strip_suffix(exception);
            exception == "*" || subdomain.is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
        };
        uri.scheme() == Some(&Scheme::HTTPS) && !self.exceptions.iter().any(covers)
    }
}

/// Opens a TCP connection, or a `CONNECT` tunnel where the proxy applies.
#[derive(Clone)]
pub(super) struct ProxyConnector<C> {
    pub tcp: C,
    pub proxy: Option<Proxy>,
}

type BoxError = Box<dyn Error + Send + Sync>;

impl<C> Service<Uri> for ProxyConnector<C>
where
    C: Service<Uri, Response = TokioIo<TcpStream>> + Clone,
    C::Error: Into<BoxError>,
    C::Future: Send + 'static,
{
    type Response = C::Response;
    type Error = BoxError;
    type Future = Pin<Box<dyn Future<Output = Result<Self::Response, BoxError>> + Send>>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), BoxError>> {
        self.tcp.poll_ready(context).map_err(Into::into)
    }

    fn call(&mut self, uri: Uri) -> Self::Future {
        let Some(proxy) = self.proxy.as_ref().filter(|proxy| proxy.applies_to(&uri)) else {
            let connecting = self.tcp.call(uri);
            return Box::pin(async { connecting.await.map_err(Into::into) });
        };
        let mut tunnel = Tunnel::new(proxy.address.clone(), self.tcp.clone());
        if let Some(authorization) = &proxy.authorization {
            tunnel = tunnel.with_auth(authorization.clone());
        }
        let connecting = tokio::time::timeout(TUNNEL_TIMEOUT, tunnel.call(uri));
        Box::pin(async {
            let cause = match connecting.await {
                Ok(Ok(connection)) => return Ok(connection),
                Ok(Err(error)) => error.to_string(),
                Err(_) => "no answer".into(),
            };
            // `wasi:http` has no error code that would tell the component about a proxy.
            eprintln!(
                "audiobookshelf-mcp: the proxy in HTTPS_PROXY gave no connection ({cause}). \
                 To connect directly, add the server's name to NO_PROXY."
            );
            Err(cause.into())
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_https_to_a_name_that_is_not_excepted_uses_the_proxy() {
        let proxy = Proxy::new("proxy.example:3128", "Other.example, .lan,*.home").unwrap();
        for (uri, expected) in [
            ("https://abs.example", true),
            ("https://another.example", true),
            ("https://nas.home", false),
            ("https://abs.other.example", false),
            ("https://nas.lan:8443", false),
            ("http://abs.example", false),
            ("https://localhost", false),
            ("https://192.168.1.2", false),
            ("https://[fd00::2]", false),
        ] {
            let is_proxied = proxy.applies_to(&uri.parse().unwrap());
            assert_eq!(is_proxied, expected, "{uri}");
        }
        let unused = Proxy::new("proxy.example", "*").unwrap();
        assert!(!unused.applies_to(&Uri::from_static("https://abs.example")));
    }

    #[test]
    fn only_an_http_proxy_is_accepted() {
        for address in ["socks5://proxy.example", "https://proxy.example", "a b"] {
            assert!(Proxy::new(address, "").is_none(), "{address}");
        }
    }
}
