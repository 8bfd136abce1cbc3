//! Converts between the Fetch API's requests and responses, and the `http` crate's.

use bytes::Bytes;
use futures_util::{AsyncReadExt, StreamExt, TryStreamExt, stream};
use http::header::CONTENT_ENCODING;
use http::{HeaderMap, HeaderName, HeaderValue, Request, Response};
use wasm_bindgen::JsValue;
use web_sys::{Headers, ReadableStream, ResponseInit};
use worker::js_sys::{Array, Promise, Uint8Array};
use worker::wasm_bindgen_futures::JsFuture;
use worker::worker_sys::FixedLengthStream;
use worker::{Error, Result};

use crate::outbound::declared_length;
use crate::ports::{Body, TransportError};

/// Each read costs a promise, and the runtime's own chunks are only a few kilobytes.
const READ_BYTES: usize = 128 * 1024;
/// A body up to this length arrives in one round trip, and is read whole, which costs far less
/// than a stream's reader.
const SHORT_BODY_BYTES: u64 = 12 * 1024;

pub(super) fn request_from_js(request: web_sys::Request) -> Result<Request<Body>> {
    let head = Request::builder()
        .method(request.method().as_str())
        .uri(request.url());
    let headers = headers_from_js(&request.headers());
    let body = match is_short(&headers) {
        true => short_body(move || request.array_buffer()),
        false => body_from_js(request.body())?,
    };
    let mut converted = head.body(body).map_err(invalid)?;
    *converted.headers_mut() = headers;
    Ok(converted)
}

pub(super) fn response_from_js(response: web_sys::Response) -> Result<Response<Body>> {
    let head = Response::builder().status(response.status());
    let headers = headers_from_js(&response.headers());
    let body = match is_short(&headers) {
        true => short_body(move || response.array_buffer()),
        false => body_from_js(response.body())?,
    };
    let mut converted = head.body(body).map_err(invalid)?;
    *converted.headers_mut() = headers;
    Ok(converted)
}

pub(super) fn response_to_js(response: Response<Body>) -> Result<web_sys::Response> {
    let (head, body) = response.into_parts();
    let init = ResponseInit::new();
    init.set_status(head.status.as_u16());
    init.set_headers(&headers_to_js(&head.headers)?.into());
    // The constructor takes any kind of body, though web-sys has a method for each.
    let body = ReadableStream::from(body_to_js(body, &head.headers)?);
    Ok(web_sys::Response::new_with_opt_readable_stream_and_init(
        Some(&body),
        &init,
    )?)
}

pub(super) fn response_of(body: &[u8]) -> Result<web_sys::Response> {
    let body = Uint8Array::from(body);
    Ok(web_sys::Response::new_with_opt_js_u8_array(Some(&body))?)
}

/// Waits for what a request's or a response's `array_buffer` has returned.
pub(super) async fn whole_body(buffer: Result<Promise, JsValue>) -> Result<Vec<u8>> {
    Ok(Uint8Array::new(&JsFuture::from(buffer?).await?).to_vec())
}

pub(super) fn headers_to_js(headers: &HeaderMap) -> Result<Headers> {
    let converted = Headers::new()?;
    for (name, value) in headers {
        converted.append(name.as_str(), &String::from_utf8_lossy(value.as_bytes()))?;
    }
    Ok(converted)
}

fn headers_from_js(headers: &Headers) -> HeaderMap {
    let header = |pair: JsValue| {
        let pair = Array::from(&pair);
        let name = HeaderName::try_from(pair.get(0).as_string()?).ok()?;
        Some((name, HeaderValue::try_from(pair.get(1).as_string()?).ok()?))
    };
    Array::from(headers)
        .into_iter()
        .filter_map(header)
        .collect()
}

pub(super) fn body_to_js(body: Body, headers: &HeaderMap) -> Result<JsValue> {
    let chunks = match body {
        // A GET, or a 204, may not have even an empty body.
        Body::Full(bytes) if bytes.is_empty() => return Ok(JsValue::NULL),
        Body::Full(bytes) => return Ok(Uint8Array::from(&*bytes).into()),
        Body::Stream(chunks) => chunks
            .map_ok(|chunk| Uint8Array::from(&*chunk).into())
            .map_err(|error| error.to_string().into()),
    };
    let stream = wasm_streams::ReadableStream::from_stream(chunks).into_raw();
    let Some(length) = declared_length(headers) else {
        return Ok(stream.into());
    };
    // The runtime drops a stream's Content-Length unless the stream is of this kind.
    let fixed = FixedLengthStream::new_big_int(length.into())?;
    _ = stream.pipe_to(&fixed.writable());
    Ok(fixed.readable().into())
}

/// The length of an encoded body says nothing of what the runtime decodes it to.
fn is_short(headers: &HeaderMap) -> bool {
    !headers.contains_key(CONTENT_ENCODING)
        && declared_length(headers).is_some_and(|length| (1..=SHORT_BODY_BYTES).contains(&length))
}

fn short_body(read: impl FnOnce() -> Result<Promise, JsValue> + 'static) -> Body {
    let chunk = async move {
        let bytes = whole_body(read()).await;
        Ok(bytes.map_err(|_| TransportError::Interrupted)?.into())
    };
    Body::Stream(stream::once(chunk).boxed_local())
}

fn body_from_js(body: Option<ReadableStream>) -> Result<Body> {
    let Some(body) = body else {
        return Ok(Body::empty());
    };
    let reader = wasm_streams::ReadableStream::from_raw(body).try_into_async_read();
    let reader = reader.map_err(|(error, _)| JsValue::from(error))?;
    let state = (reader, vec![0; READ_BYTES]);
    let chunks = stream::try_unfold(state, |(mut reader, mut buffer)| async move {
        let read = reader.read(&mut buffer).await;
        let length = read.map_err(|_| TransportError::Interrupted)?;
        let chunk = Bytes::copy_from_slice(&buffer[..length]);
        Ok((length > 0).then_some((chunk, (reader, buffer))))
    });
    Ok(Body::Stream(chunks.boxed_local()))
}

fn invalid(error: http::Error) -> Error {
    error.to_string().into()
}
