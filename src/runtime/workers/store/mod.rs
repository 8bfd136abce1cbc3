//! The store, as one Durable Object for each partition.

mod near;
mod remote;
mod rows;

use std::rc::Rc;
use std::time::Duration;

use async_trait::async_trait;
use worker::js_sys::{Reflect, Uint8Array};
use worker::{
    DurableObject, Env, Method, ObjectNamespace, Request, RequestInit, Response, State,
    durable_object,
};

pub use self::near::near;
use self::remote::{Channel, RemoteStore};
pub use self::rows::Rows;
use super::background::{self, WAKE_PATH};
use super::system::System;
use crate::ports::{Clock, Store, StoreError};

/// The binding's name in `wrangler.toml`.
const BINDING: &str = "STATE";
const NO_BINDING: &str =
    "Deploy it with the project's wrangler.toml, which binds the Durable Object STATE.";
const PAUSES_BEFORE_RETRIES: [Duration; 2] =
    [Duration::from_millis(100), Duration::from_millis(400)];

pub fn durable(env: Env) -> impl Store {
    RemoteStore(Partitions(env))
}

/// The Worker's side.
pub struct Partitions(pub Env);

#[async_trait(?Send)]
impl Channel for Partitions {
    async fn exchange(&self, partition: &str, message: Vec<u8>) -> Result<Vec<u8>, StoreError> {
        self.post(partition, "/", &message).await
    }

    /// Every deployment resets the objects, and fails the requests that are on their way to one.
    async fn inquire(&self, partition: &str, message: Vec<u8>) -> Result<Vec<u8>, StoreError> {
        let objects = self.objects()?;
        let mut pauses = PAUSES_BEFORE_RETRIES.into_iter();
        loop {
            match (
                send(&objects, partition, "/", &message).await,
                pauses.next(),
            ) {
                (Err(error), Some(pause)) if is_passing(&error) => System.sleep(pause).await,
                (outcome, _) => return Ok(outcome?),
            }
        }
    }
}

impl Partitions {
    pub async fn post(
        &self,
        partition: &str,
        path: &str,
        body: &[u8],
    ) -> Result<Vec<u8>, StoreError> {
        Ok(send(&self.objects()?, partition, path, body).await?)
    }

    fn objects(&self) -> Result<ObjectNamespace, StoreError> {
        let objects = self.0.durable_object(BINDING);
        objects.map_err(|_| StoreError::Missing(NO_BINDING))
    }
}

/// With a new stub each time, since an exception can leave one broken.
async fn send(
    objects: &ObjectNamespace,
    partition: &str,
    path: &str,
    body: &[u8],
) -> worker::Result<Vec<u8>> {
    let mut init = RequestInit::new();
    init.with_method(Method::Post)
        .with_body(Some(Uint8Array::from(body).into()));
    let request = Request::new_with_init(&format!("https://partition.invalid{path}"), &init)?;
    let object = objects.get_by_name(partition)?;
    object.fetch_with_request(request).await?.bytes().await
}

fn is_passing(error: &worker::Error) -> bool {
    let worker::Error::UnknownJsError { original, .. } = error else {
        return false;
    };
    let is = |name: &str| Reflect::get(original, &name.into()).is_ok_and(|flag| flag.is_truthy());
    is("retryable") && !is("overloaded")
}

/// The object's side. Only the Worker can reach it.
#[durable_object(alarm)]
pub struct Partition {
    rows: Rc<Rows>,
    env: Env,
}

impl DurableObject for Partition {
    fn new(state: State, env: Env) -> Self {
        let rows = Rc::new(Rows::new(state.storage()));
        Self { rows, env }
    }

    async fn fetch(&self, mut request: Request) -> worker::Result<Response> {
        if request.path() == WAKE_PATH {
            let woken = background::on_wake(&self.rows, &request.text().await?).await;
            woken.map_err(|error| error.to_string())?;
            return Response::empty();
        }
        Response::from_bytes(remote::answer(&*self.rows, &request.bytes().await?).await)
    }

    async fn alarm(&self) -> worker::Result<Response> {
        let stepped = background::on_alarm(&self.rows, &self.env).await;
        // An alarm that fails is run again.
        stepped.map_err(|error| error.to_string())?;
        self.rows.remove_expired().await?;
        Response::empty()
    }
}

impl From<worker::Error> for StoreError {
    fn from(error: worker::Error) -> Self {
        Self::Failed(error.to_string())
    }
}
