//! Redirect URIs: where a browser may be sent with an authorization code.

use url::Url;

use crate::config::is_loopback;

const MAX_BYTES: usize = 500;
/// A browser would run or show these schemes itself, rather than hand them to an app.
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
pub struct RedirectUri(Url);

impl RedirectUri {
    /// Accepts HTTPS, HTTP on loopback, and an app's own scheme.
    pub fn parse(text: &str) -> Option<Self> {
        let url = Url::parse(text).ok().filter(|_| text.len() <= MAX_BYTES)?;
        let is_safe = match url.scheme() {
            "http" => is_loopback(&url),
            scheme => !BROWSER_SCHEMES.contains(&scheme),
        };
        let is_plain =
            url.fragment().is_none() && url.username().is_empty() && url.password().is_none();
        (is_safe && is_plain).then_some(Self(url))
    }

    /// Parses `text` if it matches one of the client's `registered` URIs.
    pub fn parse_registered(text: &str, registered: &[String]) -> Option<Self> {
        let is_registered = registered
            .iter()
            .any(|uri| comparison_key(uri) == comparison_key(text));
        Self::parse(text).filter(|_| is_registered)
    }

    pub fn as_str(&self) -> &str {
        self.0.as_str()
    }

    /// True if the URI leads to a program on the user's device, whose identity cannot be verified.
    pub fn is_local(&self) -> bool {
        self.0.scheme() != "https" || is_loopback(&self.0)
    }

    pub fn is_plain_http(&self) -> bool {
        self.0.scheme() == "http"
    }

    /// Returns the host for the user to check. A look-alike name shows as punycode.
    pub fn destination(&self) -> String {
        let host = self.0.host_str().unwrap_or_default();
        match self.0.scheme() {
            "http" | "https" => host.into(),
            scheme => format!("{scheme}://{host}"),
        }
    }

    pub fn with_query<'a>(&self, fields: impl IntoIterator<Item = (&'a str, &'a str)>) -> String {
        let mut url = self.0.clone();
        url.query_pairs_mut().extend_pairs(fields);
        url.into()
    }
}

/// Returns the parts of a URI that must match exactly. They leave out an HTTP port, because a
/// native app listens on any free one, and the slash that URL libraries add to a bare host.
fn comparison_key(text: &str) -> (&str, &str) {
    let Some((scheme, rest)) = text.split_once("://") else {
        return (text, "");
    };
    let authority_length = rest.find(['/', '?']).unwrap_or(rest.len());
    let (origin, rest) = text.split_at(scheme.len() + "://".len() + authority_length);
    let without_port = origin
        .rsplit_once(':')
        .filter(|(_, port)| scheme.eq_ignore_ascii_case("http") && port.parse::<u16>().is_ok());
    (
        without_port.map_or(origin, |(host, _)| host),
        rest.strip_prefix('/')
            .filter(|path| path.is_empty())
            .unwrap_or(rest),
    )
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
            assert!(RedirectUri::parse(text).is_some(), "{text}");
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
            assert_eq!(RedirectUri::parse(text), None, "{text}");
        }
    }

    #[test]
    fn only_a_loopback_port_or_the_slash_after_a_bare_host_may_differ() {
        for (registered, used, expected) in [
            ("http://127.0.0.1:1/cb", "http://127.0.0.1:2/cb", true),
            ("http://localhost/cb", "http://localhost:2/cb", true),
            ("http://[::1]/cb", "http://[::1]:2/cb", true),
            ("http://127.0.0.1:1", "http://127.0.0.1:2/", true),
            ("com.example.app:/cb", "com.example.app:/cb", true),
            ("com.example.app:/cb", "com.example.app:/other", false),
            ("http://127.0.0.1/cb", "http://127.1/cb", false),
            ("https://app.example/cb", "https://APP.example/cb", false),
            (
                "https://app.example/cb",
                "https://app.example/a/../cb",
                false,
            ),
            ("https://app.example/cb", "https://app.example/cb/", false),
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
            let redirect = RedirectUri::parse_registered(used, &[registered.into()]);
            assert_eq!(redirect.is_some(), expected, "{used}");
        }
    }
}
