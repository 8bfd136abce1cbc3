//! HTTP: routes, MCP's headers, cookies, forms, and OAuth's parameters, redirects, tokens,
//! registrations and metadata documents.
//!
//! The input is a request. After a form feed comes what any other site answers. `$COOKIE`,
//! `$SIGN_IN`, `$CSRF`, `$CLIENT`, `$CODE`, `$ACCESS` and `$REFRESH` stand for what a person and an
//! app have been given.

use audiobookshelf_mcp::config::is_loopback;
use audiobookshelf_mcp::oauth::Params;
use http::header::{CONTENT_TYPE, LOCATION};
use serde_json::Value;
use url::Url;

use crate::world::{AUTH_TOKEN, BASE_URL, CALLBACK, Visit, Wire, assert_no_secret};

/// In the seeds and the dictionary, and in none of our pages.
const MARKUP: &str = "<blink";

pub(crate) fn check(input: &[u8]) {
    let mut pieces = input.splitn(2, |byte| *byte == b'\x0c');
    let mut message = pieces.next().unwrap_or_default().to_vec();
    let document = Wire::parse(pieces.next().unwrap_or_default());
    let listed: Value = serde_json::from_slice(&document.body).unwrap_or_default();
    let mut visit = Visit::new(document);
    let mut tokens = vec![AUTH_TOKEN.to_owned()];
    if let Ok(text) = str::from_utf8(&message)
        && text.contains('$')
    {
        let given = visit.sign_in_and_connect();
        let fill = |text: String, (name, value): &(&str, String)| text.replace(name, value);
        message = given.iter().fold(text.into(), fill).into();
        tokens.extend(given.map(|(_, value)| value));
    }
    let sent = Wire::parse(&message);
    let Some(request) = sent.request(BASE_URL) else {
        return;
    };
    let route = format!("{} {}", request.method(), request.uri().path());
    let response = visit.send(request);
    let (status, body) = (response.status().as_u16(), response.body());
    let header = |name| response.headers().get(name).map(|v| v.to_str().unwrap());

    assert_ne!(status, 500, "{body}");
    assert_no_secret(&format!("{:?} {body}", response.headers()), input);
    match header(CONTENT_TYPE).unwrap_or_default() {
        kind if kind.starts_with("text/html") => assert!(!body.contains(MARKUP), "{body}"),
        "application/json" => drop(body.parse::<Value>().expect(body)),
        _ => {}
    }
    if let Some(location) = header(LOCATION) {
        assert_is_ours_or_registered(location, &listed["redirect_uris"]);
    }
    let is_given = |offered: &str| tokens.iter().any(|token| token == offered);
    match (route.trim_end_matches('/'), status) {
        ("POST /api/mcp", 200) => {
            let offered = sent.headers["authorization"].to_str().unwrap();
            assert!(offered.split_whitespace().any(is_given), "{offered}");
        }
        ("POST /oauth/token", 200) => {
            let form = Params::parse(&sent.body);
            assert!(
                form.all("code")
                    .chain(form.all("refresh_token"))
                    .any(is_given)
            );
        }
        ("POST /oauth/register", 201) => {
            let client: Value = body.parse().unwrap();
            let redirects = client["redirect_uris"].as_array().unwrap().iter();
            redirects.for_each(|uri| assert_is_safe(&uri.as_str().unwrap().parse().unwrap()));
        }
        _ => {}
    }
}

fn assert_is_ours_or_registered(location: &str, listed: &Value) {
    let base = Url::parse(BASE_URL).unwrap();
    let target = base.join(location).unwrap();
    if target.origin() == base.origin() {
        return;
    }
    assert_is_safe(&target);
    let place = |mut url: Url| {
        url.set_query(None);
        if url.scheme() == "http" {
            url.set_port(None).unwrap();
        }
        url
    };
    let listed = listed.as_array().into_iter().flatten();
    let registered = listed.filter_map(Value::as_str).chain([CALLBACK]);
    let mut registered = registered.flat_map(Url::parse).map(place);
    assert!(
        registered.any(|known| known == place(target.clone())),
        "{target}"
    );
}

fn assert_is_safe(redirect: &Url) {
    let is_run = matches!(redirect.scheme(), "javascript" | "data" | "file");
    let is_exposed = redirect.scheme() == "http" && !is_loopback(redirect);
    assert!(!is_run && !is_exposed, "{redirect}");
    assert!(redirect.fragment().is_none(), "{redirect}");
}
