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

    /// `text`, if it is spelled as one of the app's `registered` addresses is.
    pub(super) fn among(text: &str, registered: &[String]) -> Option<Self> {
        let is_registered = registered.iter().any(|uri| spelling(uri) == spelling(text));
        Self::parse(text).filter(|_| is_registered)
    }

    pub fn as_str(&self) -> &str {
        self.0.as_str()
    }

    /// It leads to a program on the person's own device, which nothing can vouch for.
    pub fn is_local(&self) -> bool {
        self.0.scheme() != "https" || is_loopback(&self.0)
    }

    pub fn is_plain_http(&self) -> bool {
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

/// What must be the same, letter for letter. A native app listens on whatever loopback port is
/// free, and URL libraries add a slash to a bare host.
fn spelling(text: &str) -> (&str, &str) {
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
            let redirect = Redirect::among(used, &[registered.into()]);
            assert_eq!(redirect.is_some(), expected, "{used}");
        }
    }
}
