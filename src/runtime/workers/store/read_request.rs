//! A read of the store as a GET request. The message travels in the URL and a short reply in a
//! header, because each body costs about as much as the request itself, and every signed-in call
//! makes one read.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD as BASE64, Engine};
use web_sys::Response;
use worker::Result;

use crate::runtime::workers::convert::{response_of, whole_body};

/// Cloudflare allows 16 KB in a URL, and a read's message has a few hundred bytes.
const URL_PREFIX: &str = "https://partition.invalid/read/";
/// This header holds the reply. Without it, the body does.
const REPLY_HEADER: &str = "reply";
/// A sign-in's record fits in this. Cloudflare allows 128 KB of headers.
const MAX_BYTES_IN_HEADER: usize = 8 * 1024;

pub(super) fn url_for(message: &[u8]) -> String {
    format!("{URL_PREFIX}{}", BASE64.encode(message))
}

/// Returns `None` unless `url` came from [`url_for`].
pub(crate) fn message_in(url: &str) -> Option<Vec<u8>> {
    BASE64.decode(url.strip_prefix(URL_PREFIX)?).ok()
}

pub(crate) fn response_for(reply: &[u8]) -> Result<Response> {
    if reply.len() > MAX_BYTES_IN_HEADER {
        return response_of(reply);
    }
    let response = Response::new()?;
    response
        .headers()
        .set(REPLY_HEADER, &BASE64.encode(reply))?;
    Ok(response)
}

pub(super) async fn reply_in(response: &Response) -> Result<Vec<u8>> {
    match response.headers().get(REPLY_HEADER)? {
        Some(reply) => Ok(BASE64.decode(reply).map_err(|error| error.to_string())?),
        None => whole_body(response.array_buffer()).await,
    }
}
