//! Turns a failed exchange into an error that names its likely cause.

use std::time::Duration;

use http::header::{CONTENT_TYPE, LOCATION};
use url::{Host, Url};

use super::redactor::Redactor;
use super::route::Route;
use crate::config::Upstream;
use crate::error::{Code, Error};
use crate::outbound;
use crate::outbound::{BodyError, Failure, Reply, header_text};
use crate::ports::{Ports, TransportError};
use crate::strings::{clip, plain_text};

const MAX_QUOTED_CHARS: usize = 2000;
/// A longer body is no message, and is not quoted at all.
const MAX_MESSAGE_BYTES: usize = 256 * 1024;
const SHORTEST_SECRET: usize = 4;
const DEFAULT_WAIT: Duration = Duration::from_secs(5);

const PROXY_ADVICE: &str = "A sign-in portal or access proxy may stand in front of Audiobookshelf: give \
    it what it needs in AUDIOBOOKSHELF_HEADERS, or set AUDIOBOOKSHELF_URL to an address behind it.";
const TUNNEL_ADVICE: &str = "A Cloudflare Worker cannot reach a home network address or a bare IP address \
    by itself. Bind a Workers VPC service as AUDIOBOOKSHELF_VPC, or give Audiobookshelf a public host name, \
    for example through a Cloudflare Tunnel.";

pub(super) struct Diagnosis<'a> {
    pub(super) ports: &'a Ports,
    pub(super) upstream: &'a Upstream,
    pub(super) redactor: &'a Redactor,
    pub(super) route: &'a Route,
}

impl Diagnosis<'_> {
    /// Explains an exchange in which no reply came.
    pub(super) fn failure(&self, failure: &Failure) -> Error {
        let tunnel = self.needs_tunnel().then_some(TUNNEL_ADVICE);
        let tls_advice = self.tls_advice();
        let (code, cause, advice) = match failure {
            Failure::TimedOut => {
                let seconds = self.route.kind.deadline().as_secs();
                let cause = format!("Audiobookshelf did not answer within {seconds} seconds");
                (Code::Timeout, cause, tunnel.unwrap_or("It may be busy."))
            }
            Failure::Transport(error) => {
                let advice = match error {
                    TransportError::Tls => &tls_advice,
                    TransportError::Denied => {
                        "Add AUDIOBOOKSHELF_URL to the addresses that the host's policy allows."
                    }
                    TransportError::OverQuota => {
                        "Repeat it, ask for less at once, or use the paid plan."
                    }
                    _ => "Check that it is running, and that AUDIOBOOKSHELF_URL is right.",
                };
                let cause = format!("Audiobookshelf could not be reached: {error}");
                (Code::Unreachable, cause, tunnel.unwrap_or(advice))
            }
        };
        Error::new(code, format!("{cause}. {advice}"))
    }

    /// Explains a reply whose status is not a success.
    pub(super) fn refusal(&self, reply: &Reply) -> Error {
        let status = reply.head.status.as_u16();
        let is_page = is_web_page(reply);
        let body = if is_page {
            "".into()
        } else {
            self.quote(reply)
        };
        let subject = self.route.subject.as_deref().unwrap_or("such record");
        let answered = format!("Audiobookshelf answered HTTP {status}{body}.");
        let wait = || {
            let now = self.ports.clock.now();
            outbound::retry_after(&reply.head.headers, now).unwrap_or(DEFAULT_WAIT)
        };
        match status {
            300..=399 => self.redirect(reply),
            // Cloudflare's own answers for an address that it will not or cannot connect to.
            403 | 520..=530
                if self.needs_tunnel() && (status != 403 || body.contains("error code")) =>
            {
                Error::new(Code::Unreachable, format!("{answered} {TUNNEL_ADVICE}"))
            }
            401 | 403 | 407 if is_page => Error::new(
                Code::UnexpectedResponse,
                format!("The answer was a web page with HTTP {status}. {PROXY_ADVICE}"),
            ),
            401 => Error::new(Code::Unauthorized, answered),
            403 => Error::new(
                Code::Forbidden,
                format!(
                    "{answered} This user may not see or change {}. An Audiobookshelf \
                     administrator sets permissions under Settings → Users.",
                    self.route.subject.as_deref().unwrap_or("that")
                ),
            ),
            404 if is_page => Error::new(
                Code::UnexpectedResponse,
                "The server has no such route (HTTP 404). Check the path in AUDIOBOOKSHELF_URL, \
                 and that Audiobookshelf is version 2.26.0 or later.",
            ),
            404 => Error::not_found(format!(
                "Audiobookshelf has no {subject} that this user can see (HTTP 404{body}). \
                 Take the id from a list or a search."
            )),
            429 => Error::new(
                Code::RateLimited,
                format!("{answered} It is limiting requests."),
            )
            .retry_after(wait()),
            400..=499 => Error::invalid(answered),
            502..=504 => Error::new(
                Code::UpstreamError,
                format!("{answered} It may be restarting."),
            )
            .retry_after(wait()),
            _ => Error::new(
                Code::UpstreamError,
                format!("{answered} Its log may say why."),
            ),
        }
    }

    /// Explains a successful reply whose body is not what this route returns.
    pub(super) fn unexpected(&self, reply: &Reply) -> Error {
        let what = match &reply.body {
            Err(BodyError::TooLarge) => {
                let megabytes = self.route.kind.max_megabytes();
                return Error::new(
                    Code::TooLarge,
                    format!(
                        "Audiobookshelf's answer is over the limit of {megabytes} MB. \
                         For a list, ask for less, with a smaller limit or one library."
                    ),
                );
            }
            Err(BodyError::Transport(
                error @ (TransportError::UnsupportedEncoding(_) | TransportError::InvalidGzip),
            )) => {
                let message = format!(
                    "Audiobookshelf's answer could not be read: {error}. Check the compression settings of any proxy in front of it."
                );
                return Error::new(Code::UnexpectedResponse, message);
            }
            Err(BodyError::Transport(_)) => {
                let message = "The connection broke before Audiobookshelf's answer was complete.";
                return Error::new(Code::Unreachable, message);
            }
            Ok(_) if is_web_page(reply) => "a web page",
            Ok(_) => "something else",
        };
        Error::new(
            Code::UnexpectedResponse,
            format!("The answer was {what} in place of Audiobookshelf's JSON. {PROXY_ADVICE}"),
        )
    }

    fn redirect(&self, reply: &Reply) -> Error {
        // The rest of the address may carry a token.
        let location = header_text(&reply.head.headers, LOCATION);
        let target = location.and_then(|value| Url::parse(value).ok());
        let target = target.map(|url| format!(" to {}", url.origin().ascii_serialization()));
        Error::new(
            Code::UnexpectedResponse,
            format!(
                "The answer was a redirect{}, which is never followed. If Audiobookshelf has \
                 moved, or needs https, correct AUDIOBOOKSHELF_URL. {PROXY_ADVICE}",
                target.unwrap_or_default()
            ),
        )
    }

    /// A handshake also fails on a port that speaks plain HTTP, as Audiobookshelf's own does.
    fn tls_advice(&self) -> String {
        let certificate = if !self.ports.network.can_skip_certificate_check {
            " This runtime trusts public certificates only and cannot honour \
             AUDIOBOOKSHELF_INSECURE_TLS. For a self-signed one, use the audiobookshelf-mcp program."
        } else if self.upstream.insecure_tls {
            ""
        } else {
            " If its certificate is self-signed, set AUDIOBOOKSHELF_INSECURE_TLS=true."
        };
        format!(
            "If that port does not use HTTPS, write http:// in AUDIOBOOKSHELF_URL.{certificate}"
        )
    }

    fn needs_tunnel(&self) -> bool {
        const HOME_SUFFIXES: &[&str] = &[".local", ".lan", ".home", ".internal", ".home.arpa"];
        let is_private = match self.upstream.url.host() {
            Some(Host::Domain(name)) => {
                !name.contains('.') || HOME_SUFFIXES.iter().any(|end| name.ends_with(end))
            }
            _ => true,
        };
        is_private && self.ports.network.reaches_public_names_only
    }

    /// Formats the body as `: "words"`, without markup or credentials.
    fn quote(&self, reply: &Reply) -> String {
        let body = reply.body.as_deref().ok();
        let body = body.filter(|body| body.len() <= MAX_MESSAGE_BYTES);
        let body = String::from_utf8_lossy(body.unwrap_or_default());
        let text = plain_text(&body);
        let text = self.redactor.redact(&text, SHORTEST_SECRET).unwrap_or(text);
        if text.is_empty() {
            return text;
        }
        format!(": \"{}\"", clip(&text, MAX_QUOTED_CHARS))
    }
}

/// Returns the error for a write that may have been carried out although no reply confirms it.
pub(super) fn outcome_unknown(cause: Error) -> Error {
    Error::new(
        Code::OutcomeUnknown,
        format!(
            "It is unknown whether the change was made: read the current state before trying again. {}",
            cause.message
        ),
    )
}

/// Returns the error for an empty reply whose `X-Accel-Redirect` no proxy has replaced with the file.
pub(super) fn x_accel_redirect_error() -> Error {
    let message = "Audiobookshelf runs with USE_X_ACCEL, and so leaves covers and ebooks to its \
        nginx. Set AUDIOBOOKSHELF_URL to the address of that nginx.";
    Error::new(Code::UnexpectedResponse, message)
}

pub(super) fn has_content_type(reply: &Reply, media_type: &str) -> bool {
    let value = header_text(&reply.head.headers, CONTENT_TYPE);
    value.is_some_and(|value| value.to_ascii_lowercase().starts_with(media_type))
}

/// True if the body is HTML. The header is no help, since Express labels its plain-text errors `text/html`.
pub(super) fn is_web_page(reply: &Reply) -> bool {
    let body = reply.body.as_deref().unwrap_or_default();
    let body = body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body);
    body.trim_ascii_start().starts_with(b"<")
}
