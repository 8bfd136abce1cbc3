use async_trait::async_trait;
use bytes::Bytes;
use futures_util::stream::{self, LocalBoxStream, StreamExt};
use http::header::{AsHeaderName, CONTENT_LENGTH};
use http::{HeaderMap, Request, Response};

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
    /// Anything after which the request may have arrived.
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

#[derive(Debug, PartialEq)]
pub enum BodyError {
    TooLarge,
    Transport(TransportError),
}

impl Body {
    pub fn empty() -> Self {
        Self::Full(Bytes::new())
    }

    pub fn into_stream(self) -> Chunks {
        match self {
            Self::Full(bytes) => stream::iter([Ok(bytes)]).boxed_local(),
            Self::Stream(chunks) => chunks,
        }
    }

    /// Reads at most `limit` bytes. A larger length declared in `headers` is refused unread.
    pub async fn collect(self, headers: &HeaderMap, limit: usize) -> Result<Vec<u8>, BodyError> {
        let declared = declared_length(headers).unwrap_or(0);
        if declared > limit as u64 {
            return Err(BodyError::TooLarge);
        }
        let mut bytes = Vec::with_capacity(declared as usize);
        let mut chunks = self.into_stream();
        while let Some(chunk) = chunks.next().await {
            let chunk = chunk.map_err(BodyError::Transport)?;
            let needed = bytes.len() + chunk.len();
            if needed > limit {
                return Err(BodyError::TooLarge);
            }
            // Left to itself, a vector can double to twice the limit.
            if needed > bytes.capacity() {
                bytes.reserve_exact(needed.next_power_of_two().min(limit) - bytes.len());
            }
            bytes.extend_from_slice(&chunk);
        }
        Ok(bytes)
    }
}

/// The first header of this name, if it is text.
pub fn header_text(headers: &HeaderMap, name: impl AsHeaderName) -> Option<&str> {
    headers.get(name)?.to_str().ok().map(str::trim)
}

pub fn declared_length(headers: &HeaderMap) -> Option<u64> {
    header_text(headers, CONTENT_LENGTH)?.parse().ok()
}

impl<T: Into<Bytes>> From<T> for Body {
    fn from(bytes: T) -> Self {
        Self::Full(bytes.into())
    }
}
