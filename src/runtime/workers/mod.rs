//! The server as a Cloudflare Worker: the fetch handler, and the ports on what Workers provides.

mod abort;
mod background;
mod client;
mod convert;
mod store;
mod system;

use std::cell::Cell;
use std::pin::pin;
use std::rc::Rc;

use futures_util::future::{Either, select};
use futures_util::{FutureExt, StreamExt};
use wasm_bindgen::JsValue;
use worker::js_sys::{Array, JSON, Object};
use worker::{Context, Env, Result, event};

use self::client::FetchClient;
use self::system::System;
use crate::config::Config;
use crate::mcp::BegunWrites;
use crate::ports::{Body, Limits, Network, Ports};
use crate::web::Site;

type Variables = Vec<(String, String)>;

#[event(fetch)]
async fn fetch(request: web_sys::Request, env: Env, context: Context) -> Result<web_sys::Response> {
    let site = site(env);
    let incoming = convert::request_from_js(&request)?;

    let (writes, finish_writes) = BegunWrites::channel();
    context.wait_until(finish_writes);

    // The runtime abandons a request whose client has left, and its memory would never be freed.
    // The signal needs a compatibility date of 2026-11-12 or later.
    let client_left = abort::aborted(request.signal()).shared();
    let handled = site.handle_cancellable(incoming, writes);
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
fn site(env: Env) -> Rc<Site> {
    thread_local! {
        static KEPT: Cell<Option<(Variables, Rc<Site>)>> = const { Cell::new(None) };
    }
    // A changed secret can reach an isolate that is already running.
    let variables = variables(&env);
    let site = match KEPT.take() {
        Some((made_from, site)) if made_from == variables => site,
        _ => Site::new(Config::from_vars(variables.clone()), ports(env)).into(),
    };
    KEPT.set(Some((variables, site.clone())));
    site
}

fn ports(env: Env) -> Ports {
    Ports {
        http: Rc::new(FetchClient),
        store: Rc::new(store::durable(env.clone())),
        scheduler: Rc::new(store::Partitions(env)),
        clock: Rc::new(System),
        random: Rc::new(System),
        log: Rc::new(System),
        network: Network {
            can_skip_certificate_check: false,
            is_edge: true,
            reaches_public_names_only: true,
            // By `global_fetch_strictly_public` in wrangler.toml.
            checks_addresses: true,
        },
        limits: Limits {
            // This is the free plan's limit. A Worker cannot tell which plan it is on.
            requests_per_call: Some(50),
            memory_bytes: Some(128 * 1024 * 1024),
        },
        has_command_line: false,
    }
}

/// The Worker's variables and secrets.
fn variables(env: &Env) -> Variables {
    let entries = Object::entries(&Object::from(JsValue::from(env)));
    let variable = |entry: JsValue| {
        let entry = Array::from(&entry);
        Some((entry.get(0).as_string()?, as_text(&entry.get(1))?))
    };
    entries.into_iter().filter_map(variable).collect()
}

/// In `wrangler.toml`, `AUDIOBOOKSHELF_READ_ONLY = true` is not text, and must not go unread.
fn as_text(value: &JsValue) -> Option<String> {
    if Array::is_array(value) {
        return Some(Array::from(value).join(",").into());
    }
    value
        .as_string()
        .or_else(|| JSON::stringify(value).ok()?.as_string())
}
