//! Fetches an address that someone other than the operator chose. Such a request carries no
//! credential, and reaches neither a private network nor a configured server.

use std::time::Duration;

use http::header::{ACCEPT, LOCATION, USER_AGENT};
use http::{HeaderMap, Request, Response, StatusCode};
use url::{Host, Position, Url};

use super::body::BodyError;
use super::exchange::OUR_USER_AGENT;
use crate::config::Config;
use crate::error::{Code, Error, Result};
use crate::ports::{Body, Network, Ports, TransportError};

/// This deadline covers the request and all its redirects.
const DEADLINE: Duration = Duration::from_secs(15);

#[derive(Clone, Copy)]
pub struct Fetch {
    pub accept: &'static str,
    pub max_bytes: usize,
    pub max_redirects: usize,
}

pub struct Fetched {
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

pub async fn get(config: &Config, ports: &Ports, url: &Url, fetch: Fetch) -> Result<Fetched> {
    let finished = ports
        .clock
        .timeout(DEADLINE, follow(config, ports, url.clone(), fetch));
    finished.await.unwrap_or_else(|_| {
        let message = format!(
            "The address did not answer within {} seconds.",
            DEADLINE.as_secs()
        );
        Err(Error::new(Code::Timeout, message))
    })
}

async fn follow(config: &Config, ports: &Ports, mut url: Url, fetch: Fetch) -> Result<Fetched> {
    for _ in 0..=fetch.max_redirects {
        check(config, ports.network, &url)?;
        let (head, body) = send(ports, &url, fetch.accept).await?.into_parts();
        if head.status.is_success() {
            let body = body.collect(&head.headers, fetch.max_bytes).await;
            let body = body.map_err(|error| match error {
                BodyError::Transport(error) => unreachable(error),
                BodyError::TooLarge => Error::new(
                    Code::TooLarge,
                    format!(
                        "The address holds more than the limit of {} KB.",
                        fetch.max_bytes / 1024
                    ),
                ),
            })?;
            return Ok(Fetched {
                status: head.status,
                headers: head.headers,
                body,
            });
        }
        let location = head
            .headers
            .get(LOCATION)
            .filter(|_| head.status.is_redirection());
        let next =
            location.and_then(|location| url.join(str::from_utf8(location.as_bytes()).ok()?).ok());
        url = next.ok_or_else(|| refused(head.status))?;
    }
    Err(Error::new(
        Code::UnexpectedResponse,
        format!(
            "The address redirects, and at most {} redirects are followed.",
            fetch.max_redirects
        ),
    ))
}

/// Applies the SSRF checks that need only the URL. The runtime checks the resolved address.
fn check(config: &Config, network: Network, url: &Url) -> Result<()> {
    if !matches!(url.scheme(), "http" | "https") {
        return Err(Error::invalid(
            "The address must start with https:// or http://.",
        ));
    }
    if !url.username().is_empty() || url.password().is_some() {
        return Err(Error::invalid(
            "The address must not contain a user name or password.",
        ));
    }
    let origins = config.origins();
    let mut configured = origins.iter().flat_map(|origin| Url::parse(&origin.url));
    if configured.any(|configured| server_of(&configured) == server_of(url)) {
        return Err(not_public());
    }
    if config
        .fetch_hosts
        .iter()
        .any(|listed| listed.origin() == url.origin())
    {
        return Ok(());
    }
    if !matches!(url.host(), Some(Host::Domain(name)) if could_be_public(name)) {
        return Err(not_public());
    }
    if network.checks_addresses {
        return Ok(());
    }
    Err(Error::new(
        Code::Forbidden,
        "This runtime cannot tell a public address from a private one, so it fetches only from \
         the hosts that the operator lists in MCP_FETCH_HOSTS.",
    ))
}

/// A name leads to the same server with and without a dot at its end.
fn server_of(url: &Url) -> (Option<&str>, Option<u16>) {
    let name = url.host_str().map(|name| name.trim_end_matches('.'));
    (name, url.port_or_known_default())
}

fn could_be_public(name: &str) -> bool {
    let labels = name.trim_end_matches('.').rsplit_once('.');
    labels.is_some_and(|(_, top)| !matches!(top, "localhost" | "local" | "internal" | "arpa"))
}

async fn send(ports: &Ports, url: &Url, accept: &str) -> Result<Response<Body>> {
    let request = Request::get(&url[..Position::AfterQuery])
        .header(ACCEPT, accept)
        .header(USER_AGENT, OUR_USER_AGENT)
        .body(Body::empty())
        .map_err(|error| Error::invalid(format!("The address cannot be used: {error}.")))?;
    ports.http.send(request).await.map_err(unreachable)
}

fn not_public() -> Error {
    Error::new(
        Code::Forbidden,
        "Only public web sites are fetched, by name: no IP address, private network or server that this one is set up to use.",
    )
}

fn unreachable(error: TransportError) -> Error {
    match error {
        TransportError::Denied => not_public(),
        TransportError::UnsupportedEncoding(_) | TransportError::InvalidGzip => Error::new(
            Code::UnexpectedResponse,
            format!("The address could not be read: {error}."),
        ),
        _ => Error::new(
            Code::Unreachable,
            format!("The address could not be fetched: {error}."),
        ),
    }
}

fn refused(status: StatusCode) -> Error {
    let code = match status.as_u16() {
        404 | 410 => Code::NotFound,
        _ => Code::UpstreamError,
    };
    Error::new(
        code,
        format!("The address answered HTTP {}.", status.as_u16()),
    )
}

#[cfg(test)]
mod tests {
    use futures_executor::block_on;

    use super::*;
    use crate::config::tests::read;
    use crate::testing::TestPorts;

    fn config() -> Config {
        let hosts = (
            "MCP_FETCH_HOSTS",
            "listed.example abs.example http://127.0.0.1:81",
        );
        read(&[("AUDIOBOOKSHELF_URL", "https://abs.example/books"), hosts]).unwrap()
    }

    #[test]
    fn an_address_is_allowed_by_what_the_runtime_can_check() {
        // Where the runtime checks addresses, and where it does not.
        for (url, expected) in [
            ("https://pages.example/a", [true, false]),
            ("https://LISTED.example:443/a", [true, true]),
            ("http://listed.example/a", [true, true]),
            ("https://listed.example:8443/", [true, false]),
            ("https://sub.listed.example/", [true, false]),
            ("http://127.0.0.1:81/", [true, true]),
            ("http://127.0.0.1:82/", [false, false]),
            ("http://0x7f.1/", [false, false]),
            ("http://[::1]/", [false, false]),
            ("http://localhost./", [false, false]),
            ("http://nas/", [false, false]),
            ("http://nas.local/", [false, false]),
            ("https://ABS.example:443/other", [false, false]),
            ("https://abs.example./other", [false, false]),
            ("http://abs.example:443/", [false, false]),
            ("https://me:pw@listed.example/", [false, false]),
            ("ftp://listed.example/", [false, false]),
        ] {
            let allowed = [true, false].map(|checks_addresses| {
                let network = Network {
                    checks_addresses,
                    ..Network::default()
                };
                check(&config(), network, &url.parse().unwrap()).is_ok()
            });
            assert_eq!(allowed, expected, "{url}");
        }
    }

    #[test]
    fn every_hop_is_checked_counted_and_capped() {
        let test = TestPorts::new(|request| {
            assert_eq!(request.uri().host(), Some("listed.example"));
            assert_eq!(
                Vec::from_iter(request.headers().keys()),
                [ACCEPT, USER_AGENT]
            );
            let redirect = |to| {
                Response::builder()
                    .status(302)
                    .header(LOCATION, to)
                    .body(Body::empty())
            };
            Ok(match request.uri().path() {
                "/moved" => redirect("page#top").unwrap(),
                "/loop" => redirect("/loop").unwrap(),
                "/inward" => redirect("https://abs.example/").unwrap(),
                "/page" => Response::new("text".into()),
                _ => Response::new("too long".into()),
            })
        });
        let fetch = Fetch {
            accept: "*/*",
            max_bytes: 4,
            max_redirects: 1,
        };
        for (path, expected) in [
            ("moved", Ok(b"text".to_vec())),
            ("loop", Err(Code::UnexpectedResponse)),
            ("inward", Err(Code::Forbidden)),
            ("large", Err(Code::TooLarge)),
        ] {
            let url = format!("https://listed.example/{path}").parse().unwrap();
            let outcome = block_on(get(&config(), &test.ports, &url, fetch));
            assert_eq!(
                outcome.map(|page| page.body).map_err(|error| error.code),
                expected,
                "{path}"
            );
        }
    }
}
