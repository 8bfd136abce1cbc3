//! The connection pool, and the mapping of its errors to `wasi:http` error codes.

use std::error::Error as StdError;
use std::io::{self, ErrorKind};
use std::net::{IpAddr, SocketAddr};
use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;
use std::{fmt, iter, vec};

use http_body_util::BodyExt;
use hyper::header::CONTENT_LENGTH;
use hyper::{Method, Request, Response};
use hyper_rustls::HttpsConnector;
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::client::legacy::connect::dns::Name;
use hyper_util::client::legacy::{self, Client};
use hyper_util::rt::{TokioExecutor, TokioTimer};
use rustls::ClientConfig;
use tower_service::Service;
use wasmtime_wasi_http::{Error, WasiBody};

use super::proxy::{Proxy, ProxyConnector};

/// This is shorter than the minute or more after which proxies and routers forget a quiet connection.
const IDLE_TIMEOUT: Duration = Duration::from_secs(50);
/// This is shorter than the component's deadline, so that it learns that nothing was sent.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// A pool follows no redirect.
pub(super) struct Pool {
    client: Client<HttpsConnector<ProxyConnector<HttpConnector<Resolver>>>, WasiBody>,
}

impl Pool {
    pub(super) fn new(tls: ClientConfig, proxy: Option<Proxy>) -> Self {
        Self::build(|_| true, tls, proxy)
    }

    /// Connects to a name only if all its addresses are allowed, and then to those very addresses.
    /// It uses no proxy, which would resolve the name again.
    pub(super) fn limited_to(is_allowed: fn(IpAddr) -> bool, tls: ClientConfig) -> Self {
        Self::build(is_allowed, tls, None)
    }

    fn build(is_allowed: fn(IpAddr) -> bool, tls: ClientConfig, proxy: Option<Proxy>) -> Self {
        let mut tcp = HttpConnector::new_with_resolver(Resolver { is_allowed });
        tcp.enforce_http(false);
        tcp.set_nodelay(true);
        tcp.set_connect_timeout(Some(CONNECT_TIMEOUT));
        let connector = HttpsConnector::from((ProxyConnector { tcp, proxy }, tls));
        let client = Client::builder(TokioExecutor::new())
            .pool_timer(TokioTimer::new())
            .pool_idle_timeout(IDLE_TIMEOUT)
            .build(connector);
        Self { client }
    }

    /// A server may close a kept connection just as a request goes out on it. So a GET that loses its
    /// connection is sent once more. Nothing else is, since it may have arrived.
    pub(super) async fn send(
        &self,
        request: Request<WasiBody>,
    ) -> Result<Response<WasiBody>, Error> {
        let (head, body) = request.into_parts();
        let is_plain_get = head.method == Method::GET && !head.headers.contains_key(CONTENT_LENGTH);
        let response = if is_plain_get {
            let get = || Request::from_parts(head.clone(), WasiBody::default());
            match self.client.request(get()).await {
                Err(error) if !error.is_connect() => self.client.request(get()).await,
                outcome => outcome,
            }
        } else {
            self.client.request(Request::from_parts(head, body)).await
        };
        let response = response.map_err(|error| classify(&error))?;
        Ok(response.map(|body| body.map_err(Error::from).boxed_unsync()))
    }
}

/// Every code but `ConnectionTerminated` promises that the request was not sent.
fn classify(error: &legacy::Error) -> Error {
    if !error.is_connect() {
        return Error::ConnectionTerminated;
    }
    match causes(error).find_map(|cause| cause.downcast_ref()) {
        Some(Unresolved::UnknownHost) => {
            return Error::DnsError {
                rcode: None,
                info_code: None,
            };
        }
        Some(Unresolved::Prohibited) => return Error::DestinationIpProhibited,
        None => {}
    }
    match causes(error).find_map(|cause| cause.downcast_ref()) {
        Some(rustls::Error::InvalidCertificate(_)) => return Error::TlsCertificateError,
        Some(_) => return Error::TlsProtocolError,
        None => {}
    }
    let io_errors = causes(error).filter_map(|cause| cause.downcast_ref::<io::Error>());
    match io_errors.last().map(io::Error::kind) {
        Some(ErrorKind::ConnectionRefused) => Error::ConnectionRefused,
        Some(ErrorKind::TimedOut) => Error::ConnectionTimeout,
        Some(ErrorKind::HostUnreachable | ErrorKind::NetworkUnreachable) => {
            Error::DestinationIpUnroutable
        }
        // The server accepted the connection and hung up during the handshake.
        Some(ErrorKind::UnexpectedEof | ErrorKind::ConnectionReset) => Error::TlsProtocolError,
        _ => Error::DestinationUnavailable,
    }
}

fn causes(error: &legacy::Error) -> impl Iterator<Item = &(dyn StdError + 'static)> {
    // `io::Error::source` skips the error that it wraps.
    iter::successors(error.source(), |cause| {
        match cause.downcast_ref::<io::Error>() {
            Some(wrapper) => wrapper.get_ref().map(|inner| inner as _),
            None => (*cause).source(),
        }
    })
}

/// The system's resolver, with an error that can be told from the others.
#[derive(Clone)]
struct Resolver {
    is_allowed: fn(IpAddr) -> bool,
}

#[derive(Debug)]
enum Unresolved {
    UnknownHost,
    Prohibited,
}

impl fmt::Display for Unresolved {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("the host name does not lead to an address that can be used")
    }
}

impl StdError for Unresolved {}

impl Service<Name> for Resolver {
    type Response = vec::IntoIter<SocketAddr>;
    type Error = Unresolved;
    type Future = Pin<Box<dyn Future<Output = Result<Self::Response, Unresolved>> + Send>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Unresolved>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, name: Name) -> Self::Future {
        let is_allowed = self.is_allowed;
        Box::pin(async move {
            let addresses = tokio::net::lookup_host((name.as_str(), 0)).await;
            let addresses = Vec::from_iter(addresses.map_err(|_| Unresolved::UnknownHost)?);
            if !addresses.iter().all(|address| is_allowed(address.ip())) {
                return Err(Unresolved::Prohibited);
            }
            Ok(addresses.into_iter())
        })
    }
}

#[cfg(test)]
mod tests;
