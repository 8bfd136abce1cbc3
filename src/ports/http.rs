use async_trait::async_trait;
use bytes::Bytes;
use futures_util::stream::LocalBoxStream;
use http::{Request, Response};

/// Sends one request. It follows no redirect and sets no deadline; dropping the future or the
/// response's body abandons the exchange.
#[async_trait(?Send)]
pub trait HttpClient {
    async fn send(&self, request: Request<Body>) -> Result<Response<Body>, TransportError>;
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum TransportError {
    #[error("the host that runs this server does not allow that address")]
    Denied,
    #[error("the host name could not be resolved")]
    UnknownHost,
    #[error("no connection could be made")]
    Unreachable,
    #[error("the TLS handshake failed")]
    Tls,
    #[error("this call has sent as many requests as its Cloudflare plan allows")]
    OverQuota,
    /// The exchange failed at a point where the request may already have arrived.
    #[error("the connection broke")]
    Interrupted,
    #[error("the reply has the Content-Encoding {0}, and only gzip was asked for")]
    UnsupportedEncoding(String),
    #[error("the reply is labelled as gzip, and is damaged or cut short")]
    InvalidGzip,
}

pub type Chunks = LocalBoxStream<'static, Result<Bytes, TransportError>>;

pub enum Body {
    Full(Bytes),
    Stream(Chunks),
}

impl Body {
    pub fn empty() -> Self {
        Self::Full(Bytes::new())
    }
}

impl<T: Into<Bytes>> From<T> for Body {
    fn from(bytes: T) -> Self {
        Self::Full(bytes.into())
    }
}
