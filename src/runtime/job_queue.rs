//! The queue of background jobs. A task has an entry in the store while it may have steps left.
//! Each runtime decides where the entries live and when they are read.

use std::rc::Rc;
use std::time::Duration;

use crate::config::Config;
use crate::narration::{Next, Worker};
use crate::oauth;
use crate::ports::{Key, Ports, Store, StoreError};
use crate::storage::retry_on_conflict;

pub fn worker(config: Rc<Config>, ports: Ports) -> Worker {
    Worker {
        config,
        ports,
        credentials: oauth::credential,
    }
}

/// Writes the entry with a new revision, so that a step that is just ending leaves it in place.
pub async fn enqueue(
    store: &(dyn Store + 'static),
    entry: &Key,
    task: &str,
) -> Result<(), StoreError> {
    let write = async || {
        let old = store.get(entry).await?;
        let revision = old.as_ref().map(|old| &*old.revision);
        store.write(entry, revision, task.as_bytes(), None).await
    };
    retry_on_conflict(write).await.map(drop)
}

/// Takes one step of the entry's task, and removes the entry once no more are left.
pub async fn run_step(worker: &Worker, entry: &Key, budget: Duration) -> Result<Next, StoreError> {
    let store = &worker.ports.store;
    let Some(found) = store.get(entry).await? else {
        return Ok(Next::Nothing);
    };
    let next = worker
        .step(&String::from_utf8_lossy(&found.value), budget)
        .await;
    if next != Next::Nothing {
        return Ok(next);
    }
    if store.remove_revision(entry, &found.revision).await? {
        return Ok(Next::Nothing);
    }
    Ok(Next::At(worker.ports.clock.now()))
}
