//! Outbound HTTP through `fetch`.

use async_trait::async_trait;
use futures_util::StreamExt;
use http::header::{CONTENT_ENCODING, CONTENT_LENGTH, CONTENT_TYPE};
use http::{HeaderValue, Method, Request, Response};
use web_sys::{RequestCache, RequestInit, RequestRedirect};
use worker::wasm_bindgen_futures::JsFuture;

use super::abort::AbortOnDrop;
use super::convert;
use super::system::global_scope;
use super::vpc::Vpc;
use crate::ports::{Body, HttpClient, TransportError};

pub(super) struct FetchClient(pub Option<Vpc>);

#[async_trait(?Send)]
impl HttpClient for FetchClient {
    async fn send(&self, request: Request<Body>) -> Result<Response<Body>, TransportError> {
        let response = fetch(request, self.0.as_ref()).await;
        response.map_err(|error| {
            if error.to_string().contains("Too many subrequests") {
                return TransportError::OverQuota;
            }
            // No other exception says whether the request was sent, so assume that it was.
            TransportError::Interrupted
        })
    }
}

async fn fetch(request: Request<Body>, vpc: Option<&Vpc>) -> worker::Result<Response<Body>> {
    let (mut head, mut body) = request.into_parts();
    // If a kept connection breaks, the runtime sends a DELETE again, unless it has a body.
    if head.method == Method::DELETE && matches!(&body, Body::Full(bytes) if bytes.is_empty()) {
        body = "{}".into();
        let json = HeaderValue::from_static("application/json");
        head.headers.insert(CONTENT_TYPE, json);
    }
    let exchange = AbortOnDrop::new()?;
    let init = RequestInit::new();
    init.set_method(head.method.as_str());
    init.set_headers(&convert::headers_to_js(&head.headers)?.into());
    init.set_body(&convert::body_to_js(body, &head.headers)?);
    init.set_redirect(RequestRedirect::Manual);
    // A cache rule on the zone must not keep one user's answer, or serve a stale position.
    init.set_cache(RequestCache::NoStore);
    init.set_signal(Some(&exchange.signal()));

    let url = head.uri.to_string();
    let response = match vpc.and_then(|vpc| vpc.fetcher_for(&head.uri)) {
        Some(binding) => binding.fetch_with_str_and_init(&url, &init)?,
        None => global_scope().fetch_with_str_and_init(&url, &init),
    };
    let mut response = convert::response_from_js(JsFuture::from(response).await?.into())?;
    // The runtime decodes these two encodings, spelled exactly so, and leaves their headers in place.
    let headers = response.headers_mut();
    if headers
        .get(CONTENT_ENCODING)
        .is_some_and(|name| name == "gzip" || name == "br")
    {
        headers.remove(CONTENT_ENCODING);
        headers.remove(CONTENT_LENGTH);
    }
    Ok(response.map(|body| {
        // The exchange lasts for as long as the body is kept.
        let chunks = body.into_stream().inspect(move |_| _ = &exchange);
        Body::Stream(chunks.boxed_local())
    }))
}
