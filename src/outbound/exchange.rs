//! Every request to a configured server names its kind, and the kind decides its limits.
//! No kind follows a redirect by itself.

use std::cell::Cell;
use std::pin::pin;
use std::rc::Rc;
use std::time::Duration;

use futures_util::future::select;
use futures_util::{StreamExt, TryStreamExt};
use http::header::{CONTENT_LENGTH, RETRY_AFTER};
use http::response::Parts;
use http::{HeaderMap, Request};
use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;

use super::body::{BodyError, header_text};
use crate::ports::{Body, Chunks, Ports, TransportError};

pub(super) const MB: usize = 1024 * 1024;
/// A transfer's deadline restarts only after this many bytes, so that a trickle cannot hold a call.
const PROGRESS_BYTES: usize = 64 * 1024;
pub const OUR_USER_AGENT: &str = concat!("audiobookshelf-mcp/", env!("CARGO_PKG_VERSION"));

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Audiobookshelf,
    /// A route that returns a whole list, such as a collection's books, and has no smaller form.
    AudiobookshelfMembers,
    /// A route for which Audiobookshelf loads all of a user's listening sessions before it answers.
    AudiobookshelfHistory,
    /// Signing in or out. The reply has all the user's progress beside the tokens.
    AudiobookshelfSession,
    /// Renewing a session. The deadline is long, because before 2.35 an unread reply loses the session.
    AudiobookshelfRenewal,
    /// A file to or from Audiobookshelf. Its deadline starts again with every 64 KB.
    Transfer,
    /// A part of an audiobook. Its deadline follows the speed that the provider has shown.
    Speech(Duration),
    SpeechVoices,
    Transcription,
}

impl Kind {
    /// The deadline covers the whole exchange, including a retry.
    pub fn deadline(self) -> Duration {
        match self {
            Self::Audiobookshelf | Self::AudiobookshelfMembers => Duration::from_secs(15),
            Self::AudiobookshelfHistory => Duration::from_secs(50),
            Self::AudiobookshelfSession => Duration::from_secs(10),
            Self::AudiobookshelfRenewal => Duration::from_secs(45),
            Self::Transfer => Duration::from_secs(60),
            Self::Speech(deadline) => deadline,
            Self::SpeechVoices => Duration::from_secs(5),
            Self::Transcription => Duration::from_secs(300),
        }
    }

    pub fn max_megabytes(self) -> usize {
        match self {
            Self::AudiobookshelfMembers
            | Self::AudiobookshelfHistory
            | Self::AudiobookshelfSession
            | Self::AudiobookshelfRenewal
            | Self::Speech(_) => 32,
            Self::Audiobookshelf | Self::SpeechVoices | Self::Transcription => 5,
            Self::Transfer => 48,
        }
    }
}

pub struct Reply {
    pub head: Parts,
    /// The status may be known although the body is not.
    pub body: Result<Vec<u8>, BodyError>,
    /// True if some of the body arrived, even if the rest did not.
    pub has_bytes: bool,
}

#[derive(Debug, PartialEq)]
pub enum Failure {
    Transport(TransportError),
    TimedOut,
}

/// Makes a body smaller as it arrives. It must bound its own memory.
pub type BodyFilter = dyn Fn(Chunks) -> Chunks;

/// Marks a request whose successful reply passes through a [`BodyFilter`].
#[derive(Clone)]
pub(super) struct Filtered;

/// Sends a request and reads its reply, within what is left of the deadline that began at `started`.
pub async fn exchange(
    ports: &Ports,
    kind: Kind,
    started: Timestamp,
    request: Request<Body>,
) -> Result<Reply, Failure> {
    filtered_exchange(ports, kind, started, request, None).await
}

/// Works like [`exchange`]. The limit on size applies to what `filter` leaves of a successful reply,
/// and the deadline starts again with every 64 KB of it.
pub async fn filtered_exchange(
    ports: &Ports,
    kind: Kind,
    started: Timestamp,
    mut request: Request<Body>,
    filter: Option<&BodyFilter>,
) -> Result<Reply, Failure> {
    if filter.is_some() {
        request.extensions_mut().insert(Filtered);
    }
    let started = Rc::new(Cell::new(started));
    let watched = |body| match body {
        Body::Stream(chunks) if kind == Kind::Transfer || filter.is_some() => {
            let (started, clock) = (started.clone(), ports.clock.clone());
            let mut moved = 0;
            let chunks = chunks.inspect_ok(move |chunk| {
                moved += chunk.len();
                if moved >= PROGRESS_BYTES {
                    moved = 0;
                    started.set(clock.now());
                }
            });
            Body::Stream(chunks.boxed_local())
        }
        body => body,
    };
    let work = async {
        let response = ports.http.send(request.map(watched)).await;
        let (mut head, body) = response.map_err(Failure::Transport)?.into_parts();
        let mut chunks = watched(body).into_stream();
        if let Some(filter) = filter.filter(|_| head.status.is_success()) {
            head.headers.remove(CONTENT_LENGTH);
            chunks = filter(chunks);
        }
        let has_bytes = Rc::new(Cell::new(false));
        let seen = has_bytes.clone();
        let chunks = chunks.inspect_ok(move |chunk| seen.set(seen.get() || !chunk.is_empty()));
        let body = Body::Stream(chunks.boxed_local())
            .collect(&head.headers, kind.max_megabytes() * MB)
            .await;
        Ok(Reply {
            head,
            body,
            has_bytes: has_bytes.get(),
        })
    };
    let deadline = async {
        loop {
            let since = started.get();
            let left = kind.deadline().saturating_sub(ports.clock.since(since));
            ports.clock.sleep(left).await;
            if started.get() == since {
                return Err(Failure::TimedOut);
            }
        }
    };
    select(pin!(work), pin!(deadline)).await.factor_first().0
}

/// Returns the wait that a `Retry-After` header asks for, in either of its forms.
pub fn retry_after(headers: &HeaderMap, now: Timestamp) -> Option<Duration> {
    let value = header_text(headers, RETRY_AFTER)?;
    if let Ok(seconds) = value.parse::<u32>() {
        return Some(Duration::from_secs(seconds.into()));
    }
    let moment = DateTimeParser::new().parse_timestamp(value).ok()?;
    Some(moment.duration_since(now).try_into().unwrap_or_default())
}
