//! A paid podcast puts its subscriber's key into addresses: those of the feed, the audio and the
//! cover, and links in descriptions. The key can stand anywhere after the host.

use std::borrow::Cow;

/// Returns `text` with each web address in it cut down to its scheme, host and port.
pub fn redact_links(text: &str) -> Cow<'_, str> {
    let ends_address = |c: char| c.is_whitespace() || matches!(c, '"' | '<' | '>');
    let (mut redacted, mut copied) = (String::new(), 0);
    for (at, slashes) in text.match_indices("//") {
        // An attribute may hold an address without a scheme.
        if at < copied || !text[..at].ends_with([':', '"', '\'']) {
            continue;
        }
        let start = at + slashes.len();
        let address = text[start..].split(ends_address).next().unwrap_or_default();
        let authority = address.split(['/', '?', '#']).next().unwrap_or_default();
        let host = authority.rsplit('@').next().unwrap_or_default();
        if address.trim_end_matches('/') != host {
            redacted.extend([&text[copied..start], host, "/[redacted]"]);
            copied = start + address.len();
        }
    }
    match copied {
        0 => text.into(),
        _ => (redacted + &text[copied..]).into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_keeps_only_its_origin_wherever_it_stands() {
        for (text, expected) in [
            (
                "https://me:pw@a.example:8/k3y?a=b",
                "https://a.example:8/[redacted]",
            ),
            ("https://a.example?k3y", "https://a.example/[redacted]"),
            (
                r#"<a href="HTTP://a.example/r?to=http://b.example/k3y">go</a> <img src="//c.example/k3y">"#,
                r#"<a href="HTTP://a.example/[redacted]">go</a> <img src="//c.example/[redacted]">"#,
            ),
            (
                "Feed: pcast://é.example/k3y now",
                "Feed: pcast://é.example/[redacted] now",
            ),
            (
                "See https://a.example/ and/or // this",
                "See https://a.example/ and/or // this",
            ),
        ] {
            assert_eq!(redact_links(text), expected);
        }
    }
}
