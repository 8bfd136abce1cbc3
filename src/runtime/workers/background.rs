//! The scheduler on Workers: a task's steps run in the alarm of the object that holds its state.

use std::rc::Rc;
use std::time::Duration;

use worker::Env;

use super::setup::{ports, variables};
use super::store::local::local_store;
use super::store::sqlite::SqliteStore;
use crate::config::Config;
use crate::narration::{LEASE, Next};
use crate::ports::{Key, Ports, Store, StoreError};
use crate::runtime::job_queue;

/// An alarm may run for 15 minutes, and the requests in flight at the end may take 12.
const STEP_BUDGET: Duration = Duration::from_secs(120);
const WAIT_FOR_SETTINGS: Duration = Duration::from_secs(10 * 60);
/// This is the stored name of a task's queue entry. An object ignores the partition of a key.
const QUEUE_ENTRY: &str = "agenda";

/// Queues `task` and sets the alarm. It runs in the task's own object.
pub(super) async fn on_wake(database: &SqliteStore, task: &str) -> Result<(), StoreError> {
    job_queue::enqueue(database, &Key::new(task, QUEUE_ENTRY), task).await?;
    Ok(database.set_alarm_by(0).await?)
}

/// Takes a step, if the object holds a task, and sets the alarm for the next.
pub(super) async fn on_alarm(database: &Rc<SqliteStore>, env: &Env) -> Result<(), StoreError> {
    let Some(entry) = database.get(&Key::new("any", QUEUE_ENTRY)).await? else {
        return Ok(());
    };
    let task = String::from_utf8_lossy(&entry.value);
    let store = Rc::new(local_store(env, &task, database.clone()));
    let ports = Ports {
        store,
        ..ports(env)
    };
    let clock = ports.clock.clone();
    let next = match Config::from_vars(variables(env)) {
        Ok(config) => {
            let worker = job_queue::worker(config.into(), ports);
            job_queue::run_step(&worker, &Key::new(&*task, QUEUE_ENTRY), STEP_BUDGET).await?
        }
        Err(_) => Next::At(clock.after(WAIT_FOR_SETTINGS)),
    };
    let due = match next {
        Next::Nothing => return Ok(()),
        Next::At(due) => due,
        Next::Busy => clock.after(LEASE / 2),
    };
    Ok(database.set_alarm_by(due.as_millisecond()).await?)
}
