//! Sends store operations and wake-ups to the Durable Objects.

use std::time::Duration;

use async_trait::async_trait;
use web_sys::{RequestInit, Response};
use worker::js_sys::{Reflect, Uint8Array};
use worker::wasm_bindgen_futures::JsFuture;
use worker::worker_sys::Fetcher;
use worker::{Env, ObjectNamespace};

use super::read_request;
use super::remote::Channel;
use crate::ports::{Clock, Scheduler, StoreError};
use crate::runtime::workers::convert::whole_body;
use crate::runtime::workers::system::System;

const STORE_URL: &str = "https://partition.invalid/";
pub(crate) const WAKE_URL: &str = "https://partition.invalid/wake";
/// The binding's name in `wrangler.toml`.
const BINDING: &str = "STATE";
const NO_BINDING: &str =
    "Deploy it with the project's wrangler.toml, which binds the Durable Object STATE.";
const RETRY_DELAYS: [Duration; 2] = [Duration::from_millis(100), Duration::from_millis(400)];

/// Each request goes through a new stub, because a stub belongs to the call that made it, and an
/// exception can leave one broken.
pub(crate) struct PartitionClient(Option<ObjectNamespace>);

impl PartitionClient {
    pub(crate) fn new(env: &Env) -> Self {
        Self(env.durable_object(BINDING).ok())
    }

    fn objects(&self) -> Result<&ObjectNamespace, StoreError> {
        self.0.as_ref().ok_or(StoreError::Missing(NO_BINDING))
    }
}

#[async_trait(?Send)]
impl Channel for PartitionClient {
    async fn exchange(&self, partition: &str, message: Vec<u8>) -> Result<Vec<u8>, StoreError> {
        Ok(post(self.objects()?, partition, STORE_URL, &message).await?)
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
            match (read(objects, partition, &message).await, pauses.next()) {
                (Err(error), Some(pause)) if is_retryable(&error) => System.sleep(pause).await,
                (outcome, _) => return Ok(outcome?),
            }
        }
    }
}

#[async_trait(?Send)]
impl Scheduler for PartitionClient {
    async fn wake(&self, task: &str) -> Result<(), StoreError> {
        post(self.objects()?, task, WAKE_URL, task.as_bytes()).await?;
        Ok(())
    }
}

async fn read(
    objects: &ObjectNamespace,
    partition: &str,
    message: &[u8],
) -> worker::Result<Vec<u8>> {
    let object: Fetcher = objects.get_by_name(partition)?.into_rpc();
    let response = JsFuture::from(object.fetch_with_str(&read_request::url_for(message))?).await?;
    read_request::reply_in(&response.into()).await
}

async fn post(
    objects: &ObjectNamespace,
    partition: &str,
    url: &str,
    body: &[u8],
) -> worker::Result<Vec<u8>> {
    let init = RequestInit::new();
    init.set_method("POST");
    init.set_body(&Uint8Array::from(body));
    let object: Fetcher = objects.get_by_name(partition)?.into_rpc();
    let response = JsFuture::from(object.fetch_with_str_and_init(url, &init)?).await?;
    whole_body(Response::from(response).array_buffer()).await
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
