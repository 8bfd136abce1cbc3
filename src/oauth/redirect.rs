//! Where a browser may be sent with a code.

use url::Url;

use crate::config::is_loopback;

const MAX_BYTES: usize = 500;
/// Schemes that a browser would run, or show, rather than hand to an app.
const BROWSER_SCHEMES: &[&str] = &[
    "about",
    "blob",
    "data",
    "file",
    "filesystem",
    "ftp",
    "javascript",
    "vbscript",
    "view-source",
    "ws",
    "wss",
];

#[derive(Clone, Debug, PartialEq)]
pub struct Redirect(Url);

impl Redirect {
    /// Takes HTTPS, HTTP on loopback, and an app's own scheme.
    pub(super) fn parse(text: &str) -> Option<Self> {
        let url = Url::parse(text).ok().filter(|_| text.len() <= MAX_BYTES)?;
        let is_safe = match url.scheme() {
            "http" => is_loopback(&url),
            scheme => !BROWSER_SCHEMES.contains(&scheme),
        };
        let is_plain =
            url.fragment().is_none() && url.username().is_empty() && url.password().is_none();
        (is_safe && is_plain).then_some(Self(url))
    }

    /// Native apps listen on whatever loopback port is free.
    pub(super) fn is_registered_as(&self, registered: &str) -> bool {
        Url::parse(registered).is_ok_and(|mut registered| {
            if registered.scheme() == "http" {
                let _ = registered.set_port(self.0.port());
            }
            registered == self.0
        })
    }

    pub fn as_str(&self) -> &str {
        self.0.as_str()
    }

    /// It leads to a program on the person's own device, which nothing can vouch for.
    pub fn is_local(&self) -> bool {
        self.0.scheme() != "https" || is_loopback(&self.0)
    }

    pub fn is_loopback(&self) -> bool {
        self.0.scheme() == "http"
    }

    /// What a person should check. A look-alike name shows as punycode.
    pub fn destination(&self) -> String {
        let host = self.0.host_str().unwrap_or_default();
        match self.0.scheme() {
            "http" | "https" => host.into(),
            scheme => format!("{scheme}://{host}"),
        }
    }

    pub(super) fn with_query<'a>(
        &self,
        fields: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> String {
        let mut url = self.0.clone();
        url.query_pairs_mut().extend_pairs(fields);
        url.into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_https_loopback_and_app_schemes_are_redirects() {
        for text in [
            "https://app.example/cb?a=1",
            "http://[::1]:9/cb",
            "cursor://mcp/cb",
            "com.example.app:/cb",
        ] {
            assert!(Redirect::parse(text).is_some(), "{text}");
        }
        for text in [
            "http://app.example/cb",
            "http://localhost.app.example/",
            " Java\tScript:alert(1)",
            "data:text/html,x",
            "file:///cb",
            "https://app.example/cb#x",
            "https://good.example@app.example/",
            "/cb",
        ] {
            assert_eq!(Redirect::parse(text), None, "{text}");
        }
    }

    #[test]
    fn only_a_loopback_port_may_differ() {
        for (registered, used, expected) in [
            ("http://127.0.0.1:1/cb", "http://127.0.0.1:2/cb", true),
            ("http://localhost/cb", "http://localhost:2/cb", true),
            (
                "http://127.0.0.1:1/cb",
                "http://127.0.0.1:1/cb/other",
                false,
            ),
            ("http://127.0.0.1:1/cb", "http://127.0.0.1:1/cb?x", false),
            (
                "https://app.example/cb",
                "https://app.example:8443/cb",
                false,
            ),
        ] {
            let used = Redirect::parse(used).unwrap();
            assert_eq!(used.is_registered_as(registered), expected, "{used:?}");
        }
    }
}
