//! The scheduler on Workers: a task's steps run in the alarm of the object that holds its state.

use std::rc::Rc;
use std::time::Duration;

use async_trait::async_trait;
use worker::Env;

use super::store::{Partitions, Rows, near};
use super::{ports, variables};
use crate::config::Config;
use crate::narration::{LEASE, Next};
use crate::ports::{Key, Ports, Scheduler, Store, StoreError};
use crate::runtime::agenda;

/// An alarm may run for 15 minutes, and the requests in flight at the end may take 5.
const STEP_BUDGET: Duration = Duration::from_secs(120);
const WAIT_FOR_SETTINGS: Duration = Duration::from_secs(10 * 60);
pub const WAKE_PATH: &str = "/wake";
/// An object finds its own rows by name alone.
const ENTRY: &str = "agenda";

#[async_trait(?Send)]
impl Scheduler for Partitions {
    async fn wake(&self, task: &str) -> Result<(), StoreError> {
        self.post(task, WAKE_PATH, task.as_bytes()).await.map(drop)
    }
}

/// In the task's object.
pub async fn on_wake(rows: &Rows, task: &str) -> Result<(), StoreError> {
    agenda::enter(rows, &Key::new(task, ENTRY), task).await?;
    Ok(rows.wake_by(0).await?)
}

/// Takes a step, if the object holds a task, and sets the alarm for the next.
pub async fn on_alarm(rows: &Rc<Rows>, env: &Env) -> Result<(), StoreError> {
    let Some(entry) = rows.get(&Key::new("any", ENTRY)).await? else {
        return Ok(());
    };
    let task = String::from_utf8_lossy(&entry.value);
    let store = Rc::new(near(env.clone(), &task, rows.clone()));
    let ports = Ports {
        store,
        ..ports(env.clone())
    };
    let clock = ports.clock.clone();
    let next = match Config::from_vars(variables(env)) {
        Ok(config) => {
            let worker = agenda::worker(config.into(), ports);
            agenda::advance(&worker, &Key::new(&*task, ENTRY), STEP_BUDGET).await?
        }
        Err(_) => Next::At(clock.after(WAIT_FOR_SETTINGS)),
    };
    let due = match next {
        Next::Nothing => return Ok(()),
        Next::At(due) => due,
        Next::Busy => clock.after(LEASE / 2),
    };
    Ok(rows.wake_by(due.as_millisecond()).await?)
}
