//! The component's `wasi:http` client.

mod address;
mod policy;
mod pool;
mod proxy;
mod tls;

use std::sync::{Arc, OnceLock};

use hyper::http::uri::Scheme;
use hyper::{Request, Response};
use wasmtime_wasi_http::{Error, RequestOptions, WasiBody, WasiHttpHooks};

pub(crate) use self::policy::Policy;
use self::policy::TlsMode;
use self::pool::Pool;
pub(crate) use self::proxy::Proxy;

/// Clones share their connections. The default allows no request.
#[derive(Clone, Default)]
pub(crate) struct Outbound(Arc<Shared>);

#[derive(Default)]
struct Shared {
    policy: Policy,
    proxy: Option<Proxy>,
    plain: OnceLock<Pool>,
    verified: OnceLock<Pool>,
    any_certificate: OnceLock<Pool>,
    public_web: OnceLock<Pool>,
}

impl Outbound {
    pub(crate) fn new(policy: Policy, proxy: Option<Proxy>) -> Self {
        Self(Arc::new(Shared {
            policy,
            proxy,
            ..Shared::default()
        }))
    }

    async fn send(&self, request: Request<WasiBody>) -> Result<Response<WasiBody>, Error> {
        let shared = &*self.0;
        let new_pool = |tls| Pool::new(tls, shared.proxy.clone());
        let pool = match shared.policy.tls_mode(request.uri()) {
            None if shared.policy.allows_if_public(&request) => shared
                .public_web
                .get_or_init(|| Pool::limited_to(address::is_external, tls::verified())),
            None => return Err(Error::HttpRequestDenied),
            Some(_) if request.uri().scheme() == Some(&Scheme::HTTP) => {
                shared.plain.get_or_init(|| new_pool(tls::unused()))
            }
            Some(TlsMode::Verified) => shared.verified.get_or_init(|| new_pool(tls::verified())),
            Some(TlsMode::AnyCertificate) => shared
                .any_certificate
                .get_or_init(|| new_pool(tls::any_certificate())),
        };
        pool.send(request).await
    }
}

type Completion = Box<dyn Future<Output = Result<(), Error>> + Send>;

impl WasiHttpHooks for Outbound {
    // The options are timeouts. The component keeps its own deadline, by dropping the request.
    fn send_request(
        &mut self,
        request: Request<WasiBody>,
        _: Option<RequestOptions>,
        _: Completion,
    ) -> Box<dyn Future<Output = Result<(Response<WasiBody>, Completion), Error>> + Send> {
        let outbound = self.clone();
        Box::new(async move {
            let response = outbound.send(request).await?;
            Ok((response, Box::new(async { Ok(()) }) as Completion))
        })
    }
}

#[cfg(test)]
mod tests {
    use std::io::ErrorKind;
    use std::net::TcpListener;

    use super::*;

    #[tokio::test]
    async fn a_request_outside_the_policy_opens_no_connection() {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        let request = Request::get(format!("http://{}/", listener.local_addr().unwrap()));
        let request = request.body(WasiBody::default()).unwrap();
        let outcome = Outbound::default().send(request).await;
        assert!(matches!(outcome, Err(Error::HttpRequestDenied)));
        assert_eq!(listener.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
    }

    #[tokio::test]
    async fn a_name_that_leads_to_a_private_address_opens_no_connection_even_to_a_proxy() {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        let address = listener.local_addr().unwrap();
        // The listener is both the page and a proxy that makes no exception for localhost.
        let mut proxy = Proxy::new(&address.to_string(), "").unwrap();
        proxy.exceptions = Arc::default();
        let policy = Policy::default().with_public_web(true);
        let outbound = Outbound::new(policy, Some(proxy));
        for scheme in ["http", "https"] {
            let request = Request::get(format!("{scheme}://localhost:{}/", address.port()));
            let request = request.body(WasiBody::default()).unwrap();
            let outcome = outbound.send(request).await;
            assert!(matches!(outcome, Err(Error::DestinationIpProhibited)));
            assert_eq!(listener.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
        }
    }
}
