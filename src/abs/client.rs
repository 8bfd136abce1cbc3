//! Sends a [`Route`] as one user, and decides what its reply means.

use std::cell::{Cell, OnceCell};
use std::rc::Rc;
use std::time::Duration;

use headers::{Authorization, ContentType, HeaderMapExt};
use http::header::{
    ACCEPT, CACHE_CONTROL, CONTENT_LENGTH, CONTENT_TYPE, IF_NONE_MATCH, RANGE, USER_AGENT,
};
use http::request::Builder;
use http::{Request, StatusCode};
use jiff::Timestamp;

use super::diagnosis::{
    Diagnosis, has_content_type, is_web_page, outcome_unknown, x_accel_redirect_error,
};
use super::id::Id;
use super::lenient::{self, Lenient, Sourced};
use super::records::Library;
use super::redactor::Redactor;
use super::route::Route;
use super::surrogates::well_formed;
use super::write_barrier::WriteBarrier;
use crate::auth::Credential;
use crate::config::{Secret, Upstream};
use crate::error::{Error, Result};
use crate::outbound;
use crate::outbound::{BodyError, CopySize, Failure, Reply};
use crate::ports::{Body, Ports, TransportError};

const DEFAULT_RETRY_WAIT: Duration = Duration::from_millis(250);
/// A retry needs time for its own answer.
const TIME_FOR_RETRY: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub struct Client {
    ports: Ports,
    upstream: Upstream,
    credential: Rc<dyn Credential>,
    redactor: Redactor,
    requests_sent: Cell<usize>,
    /// The id under which copies of replies are kept, or `None` to keep none.
    pub(super) copies_owner: Option<String>,
    /// This is set once Audiobookshelf has told this client that its user is active.
    pub(super) active_user: OnceCell<Id>,
    pub(super) libraries: OnceCell<Vec<Sourced<Library>>>,
    /// Every write request waits here for the write lock.
    pub write_barrier: Rc<WriteBarrier>,
}

impl Client {
    pub fn new(ports: Ports, upstream: Upstream, credential: Rc<dyn Credential>) -> Self {
        Self {
            redactor: Redactor::new(&upstream),
            copies_owner: Some(credential.id()),
            ports,
            upstream,
            credential,
            requests_sent: Cell::default(),
            active_user: OnceCell::new(),
            libraries: OnceCell::new(),
            write_barrier: Rc::default(),
        }
    }

    /// Sends a request that changes nothing, and so may be retried.
    pub(super) async fn read<T: Lenient>(&self, route: Route) -> Result<T> {
        let reply = self.read_reply(&route).await?;
        self.record_of(&route, &reply)
    }

    pub(super) fn record_of<T: Lenient>(&self, route: &Route, reply: &Reply) -> Result<T> {
        parse(reply).ok_or_else(|| self.diagnosis(route).unexpected(reply))
    }

    /// Sends a write whose reply is a record. `None` is a success whose record is too large to read.
    pub(super) async fn write<T: Lenient>(&self, route: Route) -> Result<Option<T>> {
        let reply = self.write_reply(&route).await?;
        if reply.body == Err(BodyError::TooLarge) && has_content_type(&reply, "application/json") {
            return Ok(None);
        }
        let record = parse(&reply).map(Some);
        record.ok_or_else(|| outcome_unknown(self.diagnosis(&route).unexpected(&reply)))
    }

    /// Sends a write whose reply is a bare `OK`.
    pub(super) async fn write_without_result(&self, route: Route) -> Result<()> {
        let reply = self.write_reply(&route).await?;
        match &reply.body {
            Ok(body) if body.trim_ascii() == b"OK" => Ok(()),
            _ => Err(outcome_unknown(self.diagnosis(&route).unexpected(&reply))),
        }
    }

    /// Returns `text` without the credentials of at least `min_length` bytes that this client
    /// sends, or `None` if it holds none.
    pub fn redacted(&self, text: &str, min_length: usize) -> Option<String> {
        self.redactor.redact(text, min_length)
    }

    pub fn requests_sent(&self) -> usize {
        self.requests_sent.get()
    }

    pub fn upstream(&self) -> &Upstream {
        &self.upstream
    }

    pub(super) fn ports(&self) -> &Ports {
        &self.ports
    }

    pub(super) fn diagnosis<'a>(&'a self, route: &'a Route) -> Diagnosis<'a> {
        Diagnosis {
            ports: &self.ports,
            upstream: &self.upstream,
            redactor: &self.redactor,
            route,
        }
    }

    /// Sends a request that changes nothing, and returns its reply unparsed if it succeeded.
    pub(super) async fn read_reply(&self, route: &Route) -> Result<Reply> {
        let clock = &self.ports.clock;
        let started = clock.now();
        let mut outcome = self.send(route, started).await?;
        if let Ok(reply) = &outcome
            && matches!(reply.head.status.as_u16(), 429 | 502 | 503)
        {
            let wait = outbound::retry_after(&reply.head.headers, clock.now());
            let wait = wait.unwrap_or(DEFAULT_RETRY_WAIT);
            if clock.since(started) + wait + TIME_FOR_RETRY < route.kind.deadline() {
                clock.sleep(wait).await;
                outcome = self.send(route, started).await?;
            }
        }
        match outcome {
            Ok(reply) if reply.head.headers.contains_key("x-accel-redirect") => {
                Err(x_accel_redirect_error())
            }
            Ok(reply) if reply.head.status.is_success() => Ok(reply),
            Ok(reply)
                if reply.head.status == StatusCode::NOT_MODIFIED
                    && route.if_none_match.is_some() =>
            {
                Ok(reply)
            }
            Ok(reply) => Err(self.diagnosis(route).refusal(&reply)),
            Err(failure) => Err(self.diagnosis(route).failure(&failure)),
        }
    }

    async fn write_reply(&self, route: &Route) -> Result<Reply> {
        self.write_barrier.pass().await;
        let diagnosis = self.diagnosis(route);
        match self.send(route, self.ports.clock.now()).await? {
            Ok(reply) if reply.head.status.is_success() => Ok(reply),
            Ok(reply) if reply.head.status.is_server_error() => {
                Err(outcome_unknown(diagnosis.refusal(&reply)))
            }
            Ok(reply) => Err(diagnosis.refusal(&reply)),
            Err(
                failure @ (Failure::TimedOut | Failure::Transport(TransportError::Interrupted)),
            ) => Err(outcome_unknown(diagnosis.failure(&failure))),
            Err(failure) => Err(diagnosis.failure(&failure)),
        }
    }

    /// A 401 means that nothing was done, so even a write may go again with a renewed token.
    async fn send(&self, route: &Route, started: Timestamp) -> Result<Result<Reply, Failure>> {
        let attempt = async |token: &Secret| -> Result<_> {
            let request = self.request(route, token)?;
            self.requests_sent.update(|sent| sent + 1);
            let filter = route.body_filter.as_deref();
            Ok(
                outbound::filtered_exchange(&self.ports, route.kind, started, request, filter)
                    .await,
            )
        };
        let token = self.credential.token().await?;
        match attempt(&token).await? {
            Ok(reply) if reply.head.status == StatusCode::UNAUTHORIZED && !is_web_page(&reply) => {
                attempt(&self.credential.replace_refused(&token).await?).await
            }
            outcome => Ok(outcome),
        }
    }

    pub(super) fn keep_out_of_messages(&self, secret: &Secret) {
        self.redactor.add(secret);
    }

    fn request(&self, route: &Route, token: &Secret) -> Result<Request<Body>> {
        self.keep_out_of_messages(token);
        let bearer = Authorization::bearer(token.expose()).map_err(|error| unsendable(&error))?;
        let mut request = self.build_request(route, Request::builder())?;
        request.headers_mut().typed_insert(bearer);
        Ok(request)
    }

    pub(super) fn request_with(
        &self,
        route: &Route,
        (name, value): (&str, &str),
    ) -> Result<Request<Body>> {
        self.build_request(route, Request::builder().header(name, value))
    }

    fn build_request(&self, route: &Route, builder: Builder) -> Result<Request<Body>> {
        let base = self.upstream.url.as_str().trim_end_matches('/');
        let mut uri = format!("{base}{}", route.target);
        if route.must_be_fresh {
            let separator = if route.target.contains('?') { '&' } else { '?' };
            uri = format!("{uri}{separator}_={}", self.ports.random.id());
        }
        let mut request = builder
            .method(route.method.clone())
            .uri(uri)
            .header(ACCEPT, "application/json")
            .header(USER_AGENT, outbound::OUR_USER_AGENT);
        if let Some(etag) = &route.if_none_match {
            // Workers would otherwise add `no-cache`, to which Audiobookshelf never answers 304.
            request = request
                .header(IF_NONE_MATCH, etag)
                .header(CACHE_CONTROL, "max-age=0")
                .extension(CopySize(route.copy_size));
        }
        if let Some(range) = &route.range {
            request = request.header(RANGE, format!("bytes={}-{}", range.start, range.end - 1));
        }
        if let Some(headers) = request.headers_mut() {
            headers.extend(self.upstream.headers.clone());
            if route.body.is_some() {
                headers.typed_insert(ContentType::json());
            }
        }
        let request = match (route.body.as_ref().map(ToString::to_string), &route.form) {
            (Some(json), _) => request
                .header(CONTENT_LENGTH, json.len())
                .body(Body::from(json)),
            (None, Some(form)) => request
                .header(CONTENT_TYPE, &form.media_type)
                .header(CONTENT_LENGTH, form.length)
                .body((form.body)()),
            (None, None) => request.body(Body::empty()),
        };
        request.map_err(|error| unsendable(&error))
    }
}

fn unsendable(cause: &dyn std::error::Error) -> Error {
    Error::invalid(format!("The request cannot be sent: {cause}."))
}

fn parse<T: Lenient>(reply: &Reply) -> Option<T> {
    parse_text(str::from_utf8(reply.body.as_ref().ok()?).ok()?)
}

pub(super) fn parse_text<T: Lenient>(json: &str) -> Option<T> {
    lenient::parse(&well_formed(json)).filter(T::is_of_its_kind)
}
