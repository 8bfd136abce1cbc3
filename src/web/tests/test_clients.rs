//! A test browser and a test OAuth client.

use std::cell::RefCell;
use std::collections::BTreeMap;

use url::form_urlencoded::Serializer;

use super::test_site::{CALLBACK, Fields, Reply, TestSite};

/// The example of RFC 7636.
const VERIFIER: &str = "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk";
const CHALLENGE: &str = "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM";

fn encode(fields: Fields) -> String {
    Serializer::new(String::new()).extend_pairs(fields).finish()
}

/// Encodes `defaults`, with `changes` replacing those of the same name.
fn encode_with(defaults: Fields, changes: Fields) -> String {
    encode(&Vec::from_iter(BTreeMap::from_iter(
        defaults.iter().chain(changes).copied(),
    )))
}

pub(super) struct Browser<'a> {
    pub site: &'a TestSite,
    pub cookies: RefCell<BTreeMap<String, String>>,
    pub headers: Vec<(&'a str, &'a str)>,
}

impl Browser<'_> {
    pub(super) fn get(&self, target: &str) -> Reply {
        self.send("GET", target, String::new())
    }

    pub(super) fn post(&self, target: &str, fields: Fields) -> Reply {
        self.send("POST", target, encode(fields))
    }

    /// Posts `fields` to `action`, with the token of the form on `page`.
    pub(super) fn submit(&self, page: &str, action: &str, fields: Fields) -> Reply {
        self.post(
            action,
            &[&[("csrf", self.get(page).field("csrf"))], fields].concat(),
        )
    }

    pub(super) fn sign_in(&self, username: &str, password: &str) -> Reply {
        self.submit(
            "/sign-in",
            "/sign-in",
            &[("username", username), ("password", password)],
        )
    }

    pub(super) fn approve(&self, request: &str) -> Reply {
        let fields = [
            ("decision", "allow"),
            ("scope", "library:read"),
            ("scope", "library:write"),
        ];
        self.submit(request, request, &fields)
    }

    fn send(&self, method: &str, target: &str, body: String) -> Reply {
        let mut cookies = self.cookies.borrow_mut();
        let header = Vec::from_iter(
            cookies
                .iter()
                .map(|(name, value)| format!("{name}={value}")),
        )
        .join("; ");
        let reply = self.site.send(
            method,
            target,
            &[&self.headers[..], &[("cookie", &header)]].concat(),
            body,
        );
        for cookie in reply.headers.get_all("set-cookie") {
            let (name, rest) = cookie.to_str().unwrap().split_once('=').unwrap();
            cookies.insert(name.into(), rest.split(';').next().unwrap().into());
        }
        reply
    }
}

pub(super) struct App<'a> {
    pub site: &'a TestSite,
    pub id: String,
}

impl App<'_> {
    /// Returns the URL of the app's authorization request.
    pub(super) fn request(&self, changes: Fields) -> String {
        let defaults = [
            ("client_id", &*self.id),
            ("redirect_uri", CALLBACK),
            ("response_type", "code"),
            ("code_challenge", CHALLENGE),
            ("code_challenge_method", "S256"),
            ("scope", "library:read offline_access"),
            ("state", "a&b"),
        ];
        format!("/oauth/authorize?{}", encode_with(&defaults, changes))
    }

    pub(super) fn code(&self, browser: &Browser) -> String {
        browser.approve(&self.request(&[])).redirect_param("code")
    }

    pub(super) fn redeem(&self, code: &str, changes: Fields) -> Reply {
        let fields = [
            ("grant_type", "authorization_code"),
            ("code", code),
            ("code_verifier", VERIFIER),
            ("redirect_uri", CALLBACK),
        ];
        self.post("/oauth/token", &[&fields, changes].concat())
    }

    /// Connects the app, and returns its access and refresh tokens.
    pub(super) fn connect(&self, browser: &Browser) -> (String, String) {
        tokens(&self.redeem(&self.code(browser), &[]))
    }

    pub(super) fn refresh(&self, token: &str) -> Reply {
        self.post(
            "/oauth/token",
            &[("grant_type", "refresh_token"), ("refresh_token", token)],
        )
    }

    pub(super) fn post(&self, path: &str, fields: Fields) -> Reply {
        self.site.send(
            "POST",
            path,
            &[],
            encode_with(&[("client_id", &self.id)], fields),
        )
    }
}

pub(super) fn tokens(reply: &Reply) -> (String, String) {
    assert_eq!(reply.status, 200, "{}", reply.body);
    (reply.text("access_token"), reply.text("refresh_token"))
}
