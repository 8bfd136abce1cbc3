//! Outbound HTTP through `wasi:http`.

use std::time::Duration;

use async_trait::async_trait;
use futures_util::{StreamExt, TryStreamExt, stream};
use http::{Method, Request, Response};
use send_wrapper::SendWrapper;
use wstd::http::{BodyExt, ErrorCode};

use crate::ports::{Body, HttpClient, TransportError};

/// Every request has its own deadline. Left to itself, wasmtime gives up after ten minutes, which is
/// too soon for a slow speech provider.
const HOST_TIMEOUT: Duration = Duration::from_secs(2 * 60 * 60);

pub(super) struct WasiHttp;

#[async_trait(?Send)]
impl HttpClient for WasiHttp {
    async fn send(&self, request: Request<Body>) -> Result<Response<Body>, TransportError> {
        let request = request.map(|body| match body {
            // wstd would write the zero bytes, which fails if the host has already sent the request.
            Body::Full(bytes) if bytes.is_empty() => {
                to_wasi(Body::Stream(stream::empty().boxed_local()))
            }
            body => to_wasi(body),
        });
        let mut client = wstd::http::Client::new();
        // wasmtime keeps a request's options for as long as the instance lives, and speech is a POST.
        if request.method() == Method::POST {
            client.set_first_byte_timeout(HOST_TIMEOUT);
            client.set_between_bytes_timeout(HOST_TIMEOUT);
        }
        let response = client.send(request).await;
        Ok(response.map_err(classify)?.map(from_wasi))
    }
}

pub(super) fn to_wasi(body: Body) -> wstd::http::Body {
    match body {
        Body::Full(bytes) => bytes.into(),
        // wstd asks for `Send`, although a component has one thread.
        Body::Stream(chunks) => wstd::http::Body::from_try_stream(SendWrapper::new(chunks)),
    }
}

pub(super) fn from_wasi(body: wstd::http::Body) -> Body {
    let chunks = body.into_boxed_body().into_data_stream();
    Body::Stream(
        chunks
            .map_err(|_| TransportError::Interrupted)
            .boxed_local(),
    )
}

fn classify(error: wstd::http::Error) -> TransportError {
    use ErrorCode::*;
    match error.downcast_ref() {
        Some(HttpRequestDenied | DestinationIpProhibited) => TransportError::Denied,
        Some(DnsTimeout | DnsError(_) | DestinationNotFound) => TransportError::UnknownHost,
        Some(
            ConnectionRefused
            | ConnectionTimeout
            | DestinationUnavailable
            | DestinationIpUnroutable,
        ) => TransportError::Unreachable,
        Some(TlsProtocolError | TlsCertificateError | TlsAlertReceived(_)) => TransportError::Tls,
        _ => TransportError::Interrupted,
    }
}
