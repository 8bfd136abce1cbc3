//! Every request that leaves the server names its kind, and the kind decides its limits.
//! No kind follows a redirect by itself.

pub mod untrusted;

use std::time::Duration;

use http::header::RETRY_AFTER;
use http::response::Parts;
use http::{HeaderMap, Request};
use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;

use crate::ports::{Body, BodyError, Ports, TransportError};

const MB: usize = 1024 * 1024;
pub const OUR_USER_AGENT: &str = concat!("audiobookshelf-mcp/", env!("CARGO_PKG_VERSION"));

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Audiobookshelf,
    /// A route that returns every member of a collection, playlist or batch and has no smaller form.
    AudiobookshelfMembers,
    /// Signing in, or renewing a session. The reply has all the user's progress beside the tokens,
    /// and the call that waits for a renewal needs some of its own time left.
    AudiobookshelfSession,
}

impl Kind {
    /// For the whole exchange, a retry included.
    pub fn deadline(self) -> Duration {
        match self {
            Self::Audiobookshelf | Self::AudiobookshelfMembers => Duration::from_secs(15),
            Self::AudiobookshelfSession => Duration::from_secs(10),
        }
    }

    pub fn max_megabytes(self) -> usize {
        match self {
            Self::Audiobookshelf => 5,
            Self::AudiobookshelfMembers | Self::AudiobookshelfSession => 32,
        }
    }
}

pub struct Reply {
    pub head: Parts,
    /// The status may be known although the body is not.
    pub body: Result<Vec<u8>, BodyError>,
}

#[derive(Debug, PartialEq)]
pub enum Failure {
    Transport(TransportError),
    TimedOut,
}

/// Sends a request and reads its reply, within what is left of the deadline that began at `started`.
pub async fn exchange(
    ports: &Ports,
    kind: Kind,
    started: Timestamp,
    request: Request<Body>,
) -> Result<Reply, Failure> {
    let work = async {
        let response = ports.http.send(request).await;
        let (head, body) = response.map_err(Failure::Transport)?.into_parts();
        let body = body.collect(&head.headers, kind.max_megabytes() * MB).await;
        Ok(Reply { head, body })
    };
    let left = kind.deadline().saturating_sub(ports.clock.since(started));
    let finished = ports.clock.timeout(left, work).await;
    finished.unwrap_or(Err(Failure::TimedOut))
}

/// The wait that a `Retry-After` header asks for, in either of its forms.
pub fn retry_after(headers: &HeaderMap, now: Timestamp) -> Option<Duration> {
    let value = headers.get(RETRY_AFTER)?.to_str().ok()?.trim();
    if let Ok(seconds) = value.parse::<u32>() {
        return Some(Duration::from_secs(seconds.into()));
    }
    let moment = DateTimeParser::new().parse_timestamp(value).ok()?;
    Some(moment.duration_since(now).try_into().unwrap_or_default())
}
