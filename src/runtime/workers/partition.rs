//! The Durable Object that holds one partition of the store.

use std::rc::Rc;

use futures_util::FutureExt;
use wasm_bindgen::prelude::{JsValue, wasm_bindgen};
use web_sys::{Request, Response};
use worker::wasm_bindgen_futures::future_to_promise;
use worker::worker_sys::DurableObjectState;
use worker::{Env, Result, State};

use super::background;
use super::convert::{response_of, whole_body};
use super::store::client::WAKE_URL;
use super::store::sqlite::SqliteStore;
use super::store::{read_request, remote};

/// `wrangler.toml` names this class. Only the Worker can reach its objects.
///
/// It is exported without `#[durable_object]`, whose `fetch` makes a task and a promise even for a
/// read, which SQLite answers at once.
#[wasm_bindgen]
pub struct Partition {
    database: Rc<SqliteStore>,
    env: Env,
}

#[wasm_bindgen(js_sys = worker::js_sys, wasm_bindgen_futures = worker::wasm_bindgen_futures)]
impl Partition {
    #[wasm_bindgen(constructor)]
    pub fn new(state: DurableObjectState, env: Env) -> Self {
        let database = Rc::new(SqliteStore::new(State::from(state).storage()));
        Self { database, env }
    }

    /// Returns a response, or the promise of one.
    pub fn fetch(&self, request: Request) -> Result<JsValue, JsValue> {
        let database = self.database.clone();
        let mut response = Box::pin(async move { Ok(respond(&database, request).await?.into()) });
        (response.as_mut().now_or_never()).unwrap_or_else(|| Ok(future_to_promise(response).into()))
    }

    pub async fn alarm(&self) -> Result<()> {
        let stepped = background::on_alarm(&self.database, &self.env).await;
        // An alarm that fails is run again.
        stepped.map_err(|error| error.to_string())?;
        self.database.remove_expired().await
    }
}

async fn respond(database: &SqliteStore, request: Request) -> Result<Response> {
    let url = request.url();
    if let Some(message) = read_request::message_in(&url) {
        return read_request::response_for(&remote::answer(database, &message).await);
    }
    let body = whole_body(request.array_buffer()).await?;
    if url == WAKE_URL {
        let woken = background::on_wake(database, &String::from_utf8_lossy(&body)).await;
        woken.map_err(|error| error.to_string())?;
        return Ok(Response::new()?);
    }
    response_of(&remote::answer(database, &body).await)
}
