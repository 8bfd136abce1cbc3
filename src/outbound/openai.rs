//! What the requests and errors of OpenAI-style speech and transcription providers have in common.

use http::Request;
use http::header::{AUTHORIZATION, USER_AGENT};
use http::request::Builder;
use serde_json::Value;
use url::Url;

use super::exchange::{OUR_USER_AGENT, Reply};
use crate::config::Secret;
use crate::strings::{clip, collapse_spaces};

const MAX_QUOTED_CHARS: usize = 300;
/// A shorter key is a placeholder for a provider that checks none, and could be any word.
const MIN_SECRET_BYTES: usize = 8;

/// Starts a GET of `target`, which may have a query, below the provider's address.
pub fn request(base: &Url, key: Option<&Secret>, target: &str) -> Builder {
    let (path, query) = target.split_once('?').unzip();
    let (mut url, base) = (base.clone(), base.path().trim_end_matches('/'));
    url.set_path(&format!("{base}/{}", path.unwrap_or(target)));
    url.set_query(query);
    let request = Request::get(url.as_str()).header(USER_AGENT, OUR_USER_AGENT);
    match key {
        Some(key) => request.header(AUTHORIZATION, format!("Bearer {}", key.expose())),
        None => request,
    }
}

/// Returns the provider's own words about a failure, or nothing.
pub fn explanation(reply: &Reply, secrets: &[Secret]) -> String {
    let body = json_of(reply);
    let (error, detail) = (&body["error"], &body["detail"]);
    // FastAPI's validation error names the field apart from the message.
    let field = detail[0]["loc"].as_array().and_then(|path| path.last());
    let places = [
        &error["message"],
        error,
        &body["details"],
        &body["message"],
        &detail["message"],
        &detail["error"]["message"],
        detail,
        field.unwrap_or(&Value::Null),
        &detail[0]["msg"],
    ];
    let said = Vec::from_iter(places.into_iter().filter_map(Value::as_str)).join(": ");
    let said = collapse_spaces(&redacted(secrets, &said));
    clip(&said, MAX_QUOTED_CHARS)
}

pub fn is_out_of_credit(reply: &Reply) -> bool {
    let body = json_of(reply);
    let says_so = |field| body["error"][field] == "insufficient_quota";
    reply.head.status == 402 || says_so("code") || says_so("type")
}

pub fn json_of(reply: &Reply) -> Value {
    crate::json::tree(reply.body.as_deref().unwrap_or_default()).unwrap_or_default()
}

pub fn redacted(secrets: &[Secret], text: &str) -> String {
    let secrets = secrets.iter().map(Secret::expose);
    secrets
        .filter(|secret| secret.len() >= MIN_SECRET_BYTES)
        .fold(text.into(), |text, secret| {
            text.replace(secret, "[redacted]")
        })
}
