//! Gives each request an instance of its own, and keeps finished instances for later requests.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use http_body_util::{BodyExt, Full};
use hyper::body::Incoming;
use hyper::header::{CONTENT_TYPE, HOST, HeaderValue, RETRY_AFTER};
use hyper::{Request, Response, StatusCode};
use tokio::sync::{Semaphore, oneshot};
use wasmtime::{Result, Store};
use wasmtime_wasi_http::p2::bindings::Proxy;
use wasmtime_wasi_http::p2::bindings::http::types::{ErrorCode, Scheme};
use wasmtime_wasi_http::{WasiBody, WasiHttpView};

use crate::sandbox::{Guest, Sandbox};

const MAX_BUSY: u32 = 512;
const MAX_IDLE: usize = 64;
/// A WebAssembly memory never shrinks, so an instance that has grown past this is let go.
const MAX_IDLE_MEMORY_BYTES: usize = 16 << 20;

type Instance = (Store<Guest>, Proxy);
type Reply = oneshot::Sender<Result<Response<WasiBody>, ErrorCode>>;

pub(super) struct Instances {
    sandbox: Sandbox,
    idle: Mutex<Vec<Instance>>,
    busy: Arc<Semaphore>,
}

impl Instances {
    pub(super) fn new(sandbox: Sandbox) -> Arc<Self> {
        Arc::new(Self {
            sandbox,
            idle: Mutex::default(),
            busy: Arc::new(Semaphore::new(MAX_BUSY as usize)),
        })
    }

    pub(super) async fn respond(self: Arc<Self>, request: Request<Incoming>) -> Response<WasiBody> {
        let host = request.headers().get(HOST);
        if host.is_none_or(|host| host.to_str().is_err()) {
            return plain(
                StatusCode::BAD_REQUEST,
                "The request needs a Host header.\n",
            );
        }
        let Ok(slot) = self.busy.clone().try_acquire_owned() else {
            let mut response = plain(
                StatusCode::SERVICE_UNAVAILABLE,
                "Too many requests are under way. Try again in a moment.\n",
            );
            response.headers_mut().insert(RETRY_AFTER, 1.into());
            return response;
        };
        let (reply, response) = oneshot::channel();
        // A task of its own, so that the component can go on working after it has answered.
        tokio::spawn(async move {
            if let Err(error) = self.handle(request, reply).await {
                eprintln!("audiobookshelf-mcp: a request failed: {error:#}");
            }
            drop(slot);
        });
        match response.await {
            Ok(Ok(response)) => response,
            Ok(Err(_)) | Err(_) => plain(
                StatusCode::INTERNAL_SERVER_ERROR,
                "The server failed on this request. If the request changes anything, it is unknown \
                 whether the change was made. The server's log has the cause.\n",
            ),
        }
    }

    pub(super) async fn resume_work(self: Arc<Self>) {
        if let Err(error) = self.sandbox.run_pending().await {
            eprintln!("audiobookshelf-mcp: background work failed: {error:#}");
        }
    }

    pub(super) async fn all_idle(&self) {
        _ = self.busy.acquire_many(MAX_BUSY).await;
    }

    /// An instance that traps is dropped here, so a trap costs that one request.
    async fn handle(&self, request: Request<Incoming>, reply: Reply) -> Result<()> {
        let idle = self.idle().pop();
        let (mut store, proxy) = match idle {
            Some(instance) => instance,
            None => self.sandbox.http_handler().await?,
        };
        let mut http = store.data_mut().http();
        let request = http.new_incoming_request(Scheme::Http, request)?;
        let reply = http.new_response_outparam(reply)?;
        let handler = proxy.wasi_http_incoming_handler();
        handler.call_handle(&mut store, request, reply).await?;

        let mut idle = self.idle();
        if idle.len() < MAX_IDLE && store.data().memory_bytes() <= MAX_IDLE_MEMORY_BYTES {
            idle.push((store, proxy));
        }
        Ok(())
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Instance>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn plain(status: StatusCode, text: &'static str) -> Response<WasiBody> {
    let mut response = Response::new(Full::from(text).map_err(Into::into).boxed_unsync());
    *response.status_mut() = status;
    let plain_text = HeaderValue::from_static("text/plain; charset=utf-8");
    response.headers_mut().insert(CONTENT_TYPE, plain_text);
    response
}
