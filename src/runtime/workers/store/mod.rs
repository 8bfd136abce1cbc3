//! The store, as one Durable Object for each partition.

mod remote;
mod rows;

use async_trait::async_trait;
use worker::js_sys::Uint8Array;
use worker::{DurableObject, Env, Method, Request, RequestInit, Response, State, durable_object};

use self::remote::{Channel, RemoteStore};
use self::rows::Rows;
use crate::ports::{Store, StoreError};

/// The binding's name in `wrangler.toml`.
const BINDING: &str = "STATE";
const NO_BINDING: &str =
    "Deploy it with the project's wrangler.toml, which binds the Durable Object STATE.";

pub fn durable(env: Env) -> impl Store {
    RemoteStore(Partitions(env))
}

/// The Worker's side.
struct Partitions(Env);

#[async_trait(?Send)]
impl Channel for Partitions {
    async fn exchange(&self, partition: &str, message: Vec<u8>) -> Result<Vec<u8>, StoreError> {
        let objects = self.0.durable_object(BINDING);
        let objects = objects.map_err(|_| StoreError::Missing(NO_BINDING))?;
        let mut init = RequestInit::new();
        init.with_method(Method::Post)
            .with_body(Some(Uint8Array::from(&*message).into()));
        let request = Request::new_with_init("https://partition.invalid/", &init)?;
        let object = objects.get_by_name(partition)?;
        Ok(object.fetch_with_request(request).await?.bytes().await?)
    }
}

/// The object's side. Only the Worker can reach it.
#[durable_object(alarm)]
pub struct Partition(Rows);

impl DurableObject for Partition {
    fn new(state: State, _: Env) -> Self {
        Self(Rows::new(state.storage()))
    }

    async fn fetch(&self, mut request: Request) -> worker::Result<Response> {
        Response::from_bytes(remote::answer(&self.0, &request.bytes().await?).await)
    }

    async fn alarm(&self) -> worker::Result<Response> {
        self.0.remove_expired().await?;
        Response::empty()
    }
}

impl From<worker::Error> for StoreError {
    fn from(error: worker::Error) -> Self {
        Self::Failed(error.to_string())
    }
}
