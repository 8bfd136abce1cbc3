//! The mock's HTTP side: connections, the request log, and faults on the wire.

use std::io::{self, ErrorKind};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};
use bytes::Bytes;
use futures_util::{Stream, StreamExt, stream};
use http_body_util::combinators::UnsyncBoxBody;
use http_body_util::{BodyExt, StreamBody};
use hyper::body::{Frame, Incoming};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use sha1::{Digest, Sha1};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpListener;
use tokio::task::JoinSet;
use tokio::time::sleep;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::{ServerConfig, crypto::ring};

use super::exchange::Stop;
use super::{Fault, Reply, Request, Shared, lock, routes};

type Response = http::Response<UnsyncBoxBody<Bytes, io::Error>>;

pub(super) async fn listen(socket: TcpListener, self_signed: bool, shared: Arc<Shared>) {
    let tls = self_signed.then(self_signed_acceptor);
    // Owned here so that the connections end with the listener.
    let mut connections = JoinSet::new();
    while let Ok((stream, _)) = socket.accept().await {
        while connections.try_join_next().is_some() {}
        stream.set_nodelay(true).ok();
        let (tls, shared) = (tls.clone(), shared.clone());
        connections.spawn(async move {
            match tls {
                None => serve(stream, &shared).await,
                Some(tls) => {
                    if let Ok(stream) = tls.accept(stream).await {
                        serve(stream, &shared).await;
                    }
                }
            }
        });
    }
}

#[expect(
    deprecated,
    reason = "ring builds quickly, and a test needs no post-quantum keys"
)]
fn self_signed_acceptor() -> TlsAcceptor {
    let issued = rcgen::generate_simple_self_signed(["nas.example".into()]).expect("a certificate");
    let config = ServerConfig::builder_with_provider(ring::default_provider().into())
        .with_safe_default_protocol_versions()
        .expect("supported versions")
        .with_no_client_auth()
        .with_single_cert(vec![issued.cert.der().clone()], issued.signing_key.into());
    Arc::new(config.expect("a matching key")).into()
}

async fn serve(stream: impl AsyncRead + AsyncWrite + Unpin, shared: &Shared) {
    let service = service_fn(|request| answer(request, shared));
    // Faults end connections on purpose.
    http1::Builder::new()
        .serve_connection(TokioIo::new(stream), service)
        .await
        .ok();
}

async fn answer(request: http::Request<Incoming>, shared: &Shared) -> io::Result<Response> {
    let (head, body) = request.into_parts();
    let bytes = body.collect().await.map_err(io::Error::other)?.to_bytes();
    let request = Request {
        method: head.method.to_string(),
        path: head.uri.path().into(),
        query: head.uri.query().unwrap_or_default().into(),
        headers: head.headers,
        body: serde_json::from_slice(&bytes).unwrap_or_default(),
        bytes,
    };
    lock(&shared.requests).push(request.clone());
    let rule = lock(&shared.rules)
        .iter_mut()
        .find_map(|rule| rule.strikes(&request).then(|| rule.clone()));
    let Some(rule) = rule else {
        let reply = route(&request, shared)?;
        shared
            .bytes_sent
            .fetch_add(reply.body.len(), Ordering::SeqCst);
        return whole(reply);
    };
    shared.struck.fetch_add(1, Ordering::SeqCst);
    let proper = if rule.reaches_server {
        route(&request, shared)?
    } else {
        Reply::status(500)
    };
    spoil(proper, rule.fault, shared).await
}

fn route(request: &Request, shared: &Shared) -> io::Result<Reply> {
    let mut exit = lock(&shared.exit);
    if exit.is_none() {
        match routes::answer(&mut lock(&shared.state), shared.base_path, request) {
            Ok(reply) | Err(Stop::Reply(reply)) => return Ok(conditional(reply, request)),
            Err(Stop::Exit(reason)) => {
                *exit = Some(format!(
                    "{reason} ({} {}?{})",
                    request.method, request.path, request.query
                ));
            }
        }
    }
    Err(ErrorKind::ConnectionReset.into())
}

/// Express gives JSON an `ETag`, and sends no body to a client that already has it, unless the
/// client says `no-cache`.
fn conditional(reply: Reply, request: &Request) -> Reply {
    let mut values = reply.headers.iter().map(|(_, value)| value);
    let is_json = values.any(|value| value.starts_with("application/json"));
    if request.method != "GET" || reply.status != 200 || !is_json {
        return reply;
    }
    let hash = BASE64_STANDARD_NO_PAD.encode(Sha1::digest(&reply.body));
    let etag = format!("W/\"{:x}-{hash}\"", reply.body.len());
    let mut known = request
        .header("if-none-match")
        .unwrap_or_default()
        .split(", ");
    let cache_control = request.header("cache-control").unwrap_or_default();
    if !known.any(|known| known == etag) || cache_control.contains("no-cache") {
        return reply.header("etag", etag);
    }
    Reply {
        status: 304,
        headers: vec![("etag", etag)],
        body: Bytes::new(),
    }
}

async fn spoil(mut proper: Reply, fault: Fault, shared: &Shared) -> io::Result<Response> {
    let pause = Duration::from_millis(200);
    match fault {
        Fault::Stall => {
            let _waiting = Waiting::count(&shared.stalled);
            std::future::pending().await
        }
        Fault::Reset => Err(ErrorKind::ConnectionReset.into()),
        Fault::Reply(reply) => whole(reply),
        Fault::Delay(delay) => {
            sleep(delay).await;
            whole(proper)
        }
        Fault::Together(barrier) => {
            barrier.wait().await;
            whole(proper)
        }
        Fault::Trickle => {
            let spaces = stream::repeat(()).then(move |()| async move {
                sleep(pause).await;
                Ok(Bytes::from_static(b" "))
            });
            streamed(&proper, None, spaces)
        }
        Fault::CutShort => {
            let half = stream::iter([Ok(proper.body.slice(..proper.body.len() / 2))]);
            let cut = stream::once(async move {
                sleep(pause).await;
                Err(ErrorKind::ConnectionReset.into())
            });
            streamed(&proper, Some(proper.body.len()), half.chain(cut))
        }
        Fault::Halved => {
            proper.body.truncate(proper.body.len() / 2);
            whole(proper)
        }
        Fault::Oversized { bytes, chunked } => {
            let padding = Bytes::from(vec![b' '; bytes - proper.body.len()]);
            let chunks = stream::iter([Ok(proper.body.clone()), Ok(padding)]);
            streamed(&proper, (!chunked).then_some(bytes), chunks)
        }
        Fault::Gzip if proper.body.is_empty() => whole(proper),
        Fault::Gzip => whole(proper.gzipped()),
        Fault::Edit(edit) => {
            let mut body = serde_json::from_slice(&proper.body)?;
            edit(&mut body);
            proper.body = body.to_string().into();
            whole(proper)
        }
    }
}

fn whole(reply: Reply) -> io::Result<Response> {
    streamed(
        &reply,
        Some(reply.body.len()),
        stream::iter([Ok(reply.body.clone())]),
    )
}

fn streamed(
    head: &Reply,
    length: Option<usize>,
    chunks: impl Stream<Item = io::Result<Bytes>> + Send + 'static,
) -> io::Result<Response> {
    let mut response = http::Response::builder().status(head.status);
    for (name, value) in &head.headers {
        response = response.header(*name, value);
    }
    if let Some(length) = length {
        response = response.header("content-length", length);
    }
    let frames = chunks.map(|chunk| chunk.map(Frame::data));
    response
        .body(StreamBody::new(frames).boxed_unsync())
        .map_err(io::Error::other)
}

/// Counts a request for as long as its client keeps the connection open.
struct Waiting<'a>(&'a AtomicUsize);

impl<'a> Waiting<'a> {
    fn count(counter: &'a AtomicUsize) -> Self {
        counter.fetch_add(1, Ordering::SeqCst);
        Self(counter)
    }
}

impl Drop for Waiting<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Ordering::SeqCst);
    }
}
