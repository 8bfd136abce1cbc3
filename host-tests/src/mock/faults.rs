//! What can go wrong between a client and Audiobookshelf, and on which requests.

use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use tokio::sync::Barrier;

use super::{Reply, Request};

#[derive(Clone)]
pub enum Fault {
    /// Never answers.
    Stall,
    /// Closes the connection without answering.
    Reset,
    /// Answers this instead.
    Reply(Reply),
    /// Answers properly, late.
    Delay(Duration),
    /// Answers properly, once all the requests that the barrier waits for have arrived.
    Together(Arc<Barrier>),
    /// Sends the proper headers, then a space every 200 ms for ever.
    Trickle,
    /// Sends half of the proper body and closes the connection.
    CutShort,
    /// Sends half of the proper body as if it were all, as a proxy that buffers may.
    Halved,
    /// Pads the proper body with spaces to this size. A chunked one has no `content-length`.
    Oversized { bytes: usize, chunked: bool },
    /// Compresses the proper body, as a proxy may.
    Gzip,
    /// Changes the proper JSON body.
    Edit(fn(&mut Value)),
}

impl Fault {
    pub fn status(status: u16) -> Self {
        Self::Reply(Reply::status(status))
    }

    /// Answers the next `count` requests to `route` together, so that no later one overtakes them.
    pub fn together(count: usize, route: &str) -> Rule {
        let barrier = Arc::new(Barrier::new(count));
        Self::Together(barrier).on(route).times(count)
    }

    pub fn wrong_shape(body: Value) -> Self {
        Self::Reply(Reply::json(body))
    }

    /// A sign-in page in front of the server.
    pub fn portal() -> Self {
        Self::Reply(Reply::html(
            200,
            "<!DOCTYPE html><html><body><form>Welcome back</form></body></html>",
        ))
    }

    pub fn redirect(location: &str) -> Self {
        Self::Reply(Reply::status(302).header("location", location))
    }

    /// Applies to requests whose path contains `route`.
    pub fn on(self, route: &str) -> Rule {
        let reaches_server = !matches!(self, Self::Stall | Self::Reset | Self::Reply(_));
        Rule {
            fault: self,
            route: route.into(),
            target: None,
            writes: None,
            skip: 0,
            awaits_write: false,
            times: usize::MAX,
            reaches_server,
        }
    }

    /// Applies to requests with this [`Request::target`].
    pub fn at(self, target: &str) -> Rule {
        Rule {
            target: Some(target.into()),
            ..self.on("/")
        }
    }
}

#[derive(Clone)]
pub struct Rule {
    pub(super) fault: Fault,
    pub(super) reaches_server: bool,
    route: String,
    target: Option<String>,
    writes: Option<bool>,
    skip: usize,
    awaits_write: bool,
    times: usize,
}

impl Rule {
    pub fn writes(self) -> Self {
        Self {
            writes: Some(true),
            ..self
        }
    }

    pub fn reads(self) -> Self {
        Self {
            writes: Some(false),
            ..self
        }
    }

    /// Lets this many matching requests through first.
    pub fn after(self, skip: usize) -> Self {
        Self { skip, ..self }
    }

    /// Comes into force once any write has been received.
    pub fn after_a_write(self) -> Self {
        Self {
            awaits_write: true,
            ..self
        }
    }

    pub fn times(self, times: usize) -> Self {
        Self { times, ..self }
    }

    /// The server carries the request out, and only the answer is lost.
    pub fn once_applied(self) -> Self {
        Self {
            reaches_server: true,
            ..self
        }
    }

    /// Counts the request against the rule and says whether the fault strikes it.
    pub(super) fn strikes(&mut self, request: &Request) -> bool {
        self.awaits_write &= !request.is_write();
        let matches = !self.awaits_write
            && request.path.contains(&self.route)
            && self
                .target
                .as_ref()
                .is_none_or(|target| *target == request.target())
            && self
                .writes
                .is_none_or(|writes| writes == request.is_write());
        if !matches || self.times == 0 {
            return false;
        }
        if self.skip > 0 {
            self.skip -= 1;
            return false;
        }
        self.times -= 1;
        true
    }
}
