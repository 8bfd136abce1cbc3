//! Sends store operations and wake-ups to the Durable Objects.

use std::time::Duration;

use async_trait::async_trait;
use worker::js_sys::{Reflect, Uint8Array};
use worker::{Env, Method, ObjectNamespace, Request, RequestInit};

use super::remote::Channel;
use crate::ports::{Clock, Scheduler, StoreError};
use crate::runtime::workers::system::System;

pub(crate) const WAKE_PATH: &str = "/wake";
/// The binding's name in `wrangler.toml`.
const BINDING: &str = "STATE";
const NO_BINDING: &str =
    "Deploy it with the project's wrangler.toml, which binds the Durable Object STATE.";
const RETRY_DELAYS: [Duration; 2] = [Duration::from_millis(100), Duration::from_millis(400)];

pub(crate) struct PartitionClient(pub Env);

#[async_trait(?Send)]
impl Channel for PartitionClient {
    async fn exchange(&self, partition: &str, message: Vec<u8>) -> Result<Vec<u8>, StoreError> {
        self.post(partition, "/", &message).await
    }

    /// Every deployment resets the objects, and fails the requests that are on their way to one.
    async fn exchange_idempotent(
        &self,
        partition: &str,
        message: Vec<u8>,
    ) -> Result<Vec<u8>, StoreError> {
        let objects = self.objects()?;
        let mut pauses = RETRY_DELAYS.into_iter();
        loop {
            match (
                send(&objects, partition, "/", &message).await,
                pauses.next(),
            ) {
                (Err(error), Some(pause)) if is_retryable(&error) => System.sleep(pause).await,
                (outcome, _) => return Ok(outcome?),
            }
        }
    }
}

#[async_trait(?Send)]
impl Scheduler for PartitionClient {
    async fn wake(&self, task: &str) -> Result<(), StoreError> {
        self.post(task, WAKE_PATH, task.as_bytes()).await.map(drop)
    }
}

impl PartitionClient {
    async fn post(&self, partition: &str, path: &str, body: &[u8]) -> Result<Vec<u8>, StoreError> {
        Ok(send(&self.objects()?, partition, path, body).await?)
    }

    fn objects(&self) -> Result<ObjectNamespace, StoreError> {
        let objects = self.0.durable_object(BINDING);
        objects.map_err(|_| StoreError::Missing(NO_BINDING))
    }
}

/// Sends one request through a new stub, since an exception can leave one broken.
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

fn is_retryable(error: &worker::Error) -> bool {
    let worker::Error::UnknownJsError { original, .. } = error else {
        return false;
    };
    let is = |name: &str| Reflect::get(original, &name.into()).is_ok_and(|flag| flag.is_truthy());
    is("retryable") && !is("overloaded")
}

impl From<worker::Error> for StoreError {
    fn from(error: worker::Error) -> Self {
        Self::Failed(error.to_string())
    }
}
