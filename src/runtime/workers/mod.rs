//! The server as a Cloudflare Worker: the fetch handler, and the ports on what Workers provides.

mod abort;
mod background;
mod client;
mod convert;
mod partition;
mod setup;
mod store;
mod system;
mod vpc;

use std::cell::Cell;
use std::pin::pin;
use std::rc::Rc;

use futures_util::future::{Either, select};
use futures_util::{FutureExt, StreamExt};
use worker::{Context, Env, Result, event};

use self::setup::{Variables, ports, variables};
use crate::config::Config;
use crate::mcp::TaskQueue;
use crate::ports::Body;
use crate::web::Site;

#[event(fetch)]
async fn fetch(request: web_sys::Request, env: Env, context: Context) -> Result<web_sys::Response> {
    let site = site(&env);
    let signal = request.signal();
    let incoming = convert::request_from_js(request)?;

    let (tasks, finish_tasks) = TaskQueue::channel();
    context.wait_until(finish_tasks);

    // The runtime abandons a request whose client has left, and its memory would never be freed.
    // The signal needs a compatibility date of 2026-11-12 or later.
    let client_left = abort::aborted(signal).shared();
    let handled = site.handle_cancellable(incoming, tasks);
    let response = match select(pin!(handled), client_left.clone()).await {
        Either::Left((response, _)) => response,
        Either::Right(_) => return Ok(web_sys::Response::error()),
    };
    convert::response_to_js(response.map(|body| match body {
        Body::Stream(chunks) => Body::Stream(chunks.take_until(client_left).boxed_local()),
        full => full,
    }))
}

/// The site is kept between requests, for its schemas and tool list. It may hold data only: on
/// Workers, one request cannot wait on a timer, body or future that another request started.
fn site(env: &Env) -> Rc<Site> {
    thread_local! {
        static CACHED: Cell<Option<(Variables, Rc<Site>)>> = const { Cell::new(None) };
    }
    // A changed secret can reach an isolate that is already running.
    let variables = variables(env);
    let site = match CACHED.take() {
        Some((made_from, site)) if made_from == variables => site,
        _ => Site::new(Config::from_vars(variables.clone()), ports(env)).into(),
    };
    CACHED.set(Some((variables, site.clone())));
    site
}
