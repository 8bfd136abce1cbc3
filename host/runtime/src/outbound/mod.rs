//! The component's `wasi:http` client.

mod address;
mod policy;
mod pool;
mod tls;

use std::sync::{Arc, LazyLock};

use hyper::http::uri::Scheme;
use hyper::{Request, Response};
use wasmtime_wasi_http::{Error, RequestOptions, WasiBody, WasiHttpHooks};

pub(crate) use self::policy::Policy;
use self::policy::TlsMode;
use self::pool::Pool;

/// Clones share their connections.
#[derive(Clone)]
pub(crate) struct Outbound(Arc<Shared>);

struct Shared {
    policy: Policy,
    plain: LazyLock<Pool>,
    verified: LazyLock<Pool>,
    any_certificate: LazyLock<Pool>,
    public_web: LazyLock<Pool>,
}

impl Outbound {
    pub(crate) fn new(policy: Policy) -> Self {
        Self(Arc::new(Shared {
            policy,
            plain: LazyLock::new(|| Pool::new(tls::unused())),
            verified: LazyLock::new(|| Pool::new(tls::verified())),
            any_certificate: LazyLock::new(|| Pool::new(tls::any_certificate())),
            public_web: LazyLock::new(|| Pool::limited_to(address::is_external, tls::verified())),
        }))
    }

    async fn send(&self, request: Request<WasiBody>) -> Result<Response<WasiBody>, Error> {
        let pool = match self.0.policy.tls_mode(request.uri()) {
            None if self.0.policy.allows_if_public(&request) => &self.0.public_web,
            None => return Err(Error::HttpRequestDenied),
            Some(_) if request.uri().scheme() == Some(&Scheme::HTTP) => &self.0.plain,
            Some(TlsMode::Verified) => &self.0.verified,
            Some(TlsMode::AnyCertificate) => &self.0.any_certificate,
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
        let outcome = Outbound::new(Policy::default()).send(request).await;
        assert!(matches!(outcome, Err(Error::HttpRequestDenied)));
        assert_eq!(listener.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
    }

    #[tokio::test]
    async fn a_name_that_leads_to_a_private_address_opens_no_connection() {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        let port = listener.local_addr().unwrap().port();
        let request = Request::get(format!("http://localhost:{port}/"));
        let outbound = Outbound::new(Policy::default().with_public_web(true));
        let outcome = outbound
            .send(request.body(WasiBody::default()).unwrap())
            .await;
        assert!(matches!(outcome, Err(Error::DestinationIpProhibited)));
        assert_eq!(listener.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
    }
}
