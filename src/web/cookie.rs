//! The cookies that pages set. No script can read them, and no other site's form sends them.

use std::time::Duration;

use http::header::{COOKIE, SET_COOKIE};
use http::request::Parts;
use http::{HeaderValue, Response};

use crate::oauth::{AuthorizationServer, BROWSER_LIFETIME};
use crate::ports::Body;

#[derive(Clone, Copy)]
pub(super) struct Cookie {
    name: &'static str,
    lifetime: Duration,
}

pub(super) const SESSION: Cookie = Cookie {
    name: "session",
    lifetime: BROWSER_LIFETIME,
};
/// This cookie ties the sign-in form to a browser that has no session yet.
pub(super) const FORM: Cookie = Cookie {
    name: "form",
    lifetime: BROWSER_LIFETIME,
};
/// This cookie marks a browser that has signed in before. It grants no access.
pub(super) const DEVICE: Cookie = Cookie {
    name: "device",
    lifetime: Duration::from_secs(365 * 24 * 60 * 60),
};
/// This cookie names the audiobook whose page should start a download, once.
pub(super) const DOWNLOAD: Cookie = Cookie {
    name: "download",
    lifetime: Duration::from_secs(60),
};

impl Cookie {
    pub(super) fn read<'a>(self, auth: &AuthorizationServer, head: &'a Parts) -> Option<&'a str> {
        let name = self.full_name(auth);
        // Another program's cookie for this host need not be text.
        let pairs = head
            .headers
            .get_all(COOKIE)
            .into_iter()
            .flat_map(|header| header.as_bytes().split(|&byte| byte == b';'));
        let mut pairs = pairs.filter_map(|pair| str::from_utf8(pair).ok());
        pairs.find_map(|pair| pair.trim().strip_prefix(&name)?.strip_prefix('='))
    }

    pub(super) fn set(
        self,
        auth: &AuthorizationServer,
        value: &str,
        mut response: Response<Body>,
    ) -> Response<Body> {
        let (name, seconds) = (self.full_name(auth), self.lifetime.as_secs());
        let secure = if is_secure(auth) { "; Secure" } else { "" };
        let header =
            format!("{name}={value}; Max-Age={seconds}; Path=/; HttpOnly; SameSite=Lax{secure}");
        if let Ok(header) = HeaderValue::try_from(header) {
            response.headers_mut().append(SET_COOKIE, header);
        }
        response
    }

    pub(super) fn clear(
        self,
        auth: &AuthorizationServer,
        response: Response<Body>,
    ) -> Response<Body> {
        Self {
            lifetime: Duration::ZERO,
            ..self
        }
        .set(auth, "", response)
    }

    /// The `__Host-` prefix stops a sibling subdomain from setting the cookie.
    fn full_name(self, auth: &AuthorizationServer) -> String {
        let prefix = if is_secure(auth) { "__Host-" } else { "" };
        format!("{prefix}abs-mcp-{}", self.name)
    }
}

fn is_secure(auth: &AuthorizationServer) -> bool {
    auth.settings.base_url.starts_with("https:")
}
