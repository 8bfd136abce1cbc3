//! The scheduler on WASI: a job queue in the state directory, and a way for each export to run it.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashSet};
use std::future::poll_fn;
use std::pin::pin;
use std::task::Poll;
use std::time::Duration;

use async_trait::async_trait;
use futures_util::future::{Either, join_all, select};
use futures_util::stream::{FuturesUnordered, StreamExt};
use futures_util::task::AtomicWaker;

use super::state::store;
use crate::config::{Config, Origin};
use crate::mcp::Server;
use crate::narration::{LEASE, Next, Worker, legacy_addresses};
use crate::ports::{Key, Scheduler, StoreError};
use crate::runtime::job_queue;
use crate::strings::digest;

const STEP_BUDGET: Duration = Duration::from_secs(60);
/// A waiting task checks for another process's progress at this interval.
const POLL_INTERVAL: Duration = Duration::from_secs(1);
const RESCAN_INTERVAL: Duration = Duration::from_secs(5);
const MAX_TASKS: usize = 20;

thread_local! {
    /// This instance has queued these tasks, and has not started them yet.
    static NEW_TASKS: RefCell<BTreeSet<String>> = RefCell::default();
    static NEW_TASK_WAKER: AtomicWaker = const { AtomicWaker::new() };
}

/// A server with other credentials or providers may share the state directory, and must not take up
/// these tasks. Addresses are no part of the name, so that a task survives a change of them.
#[derive(Default)]
pub(super) struct JobQueue(String);

impl JobQueue {
    pub(super) fn of(config: &Config) -> Self {
        Self::named(config, &[])
    }

    /// Returns the queues of releases up to 0.2.1, whose names also held every origin.
    fn legacy(config: &Config) -> Vec<Self> {
        let of_address = |address| {
            let providers = config.narration.providers.iter();
            let urls = [address]
                .into_iter()
                .chain(providers.map(|provider| &provider.url));
            Self::named(
                config,
                &Vec::from_iter(urls.map(|url| Origin::of(url, false))),
            )
        };
        legacy_addresses(config).iter().map(of_address).collect()
    }

    fn named(config: &Config, origins: &[Origin]) -> Self {
        let providers = config.narration.providers.iter();
        let identity = (origins.iter().map(|origin| &*origin.url))
            .chain(providers.map(|provider| &*provider.name))
            .chain(config.api_key.iter().map(|key| key.expose()))
            .chain(config.base_url());
        Self(format!("agenda-{}", digest(&Vec::from_iter(identity))))
    }
}

#[async_trait(?Send)]
impl Scheduler for JobQueue {
    async fn wake(&self, task: &str) -> Result<(), StoreError> {
        job_queue::enqueue(&store(), &Key::new(&self.0, task), task).await?;
        NEW_TASKS.with_borrow_mut(|woken| woken.insert(task.into()));
        NEW_TASK_WAKER.with(AtomicWaker::wake);
        Ok(())
    }
}

pub(super) struct Background {
    worker: Worker,
    queue: JobQueue,
}

impl Background {
    /// Returns `None` if these settings have no background work.
    pub(super) fn of(server: &Server) -> Option<Self> {
        let config = &server.config;
        (config.narration.is_on() && !config.read_only).then(|| Self {
            worker: job_queue::worker(config.clone(), server.ports.clone()),
            queue: JobQueue::of(config),
        })
    }

    /// Finishes the tasks that a request queued. It runs after the HTTP response has been sent.
    pub(super) async fn finish_woken(&self) {
        join_all(NEW_TASKS.take().into_iter().map(|task| self.finish(task))).await;
    }

    /// Runs all queued tasks, old and new, until it is dropped. It runs beside the stdio loop.
    pub(super) async fn run(&self) {
        let (mut running, mut names) = (FuturesUnordered::new(), HashSet::new());
        loop {
            let new = self.tasks().await.into_iter();
            running.extend(
                new.filter(|task| names.insert(task.clone()))
                    .map(|task| self.finish(task)),
            );
            let woken = poll_fn(|context| {
                NEW_TASK_WAKER.with(|waiting| waiting.register(context.waker()));
                if NEW_TASKS.with_borrow(BTreeSet::is_empty) {
                    Poll::Pending
                } else {
                    Poll::Ready(())
                }
            });
            let pause = pin!(self.worker.ports.clock.timeout(RESCAN_INTERVAL, woken));
            match select(running.next(), pause).await {
                Either::Left((Some(finished), _)) => drop(names.remove(&finished)),
                Either::Left((None, pause)) => drop(pause.await),
                Either::Right(_) => {}
            }
        }
    }

    /// Runs one step of every task for `run-pending`, and returns true if any has steps left.
    pub(super) async fn step_all(&self, budget: Duration) -> bool {
        let clock = &self.worker.ports.clock;
        let tasks = self.tasks().await;
        let mut left = join_all(tasks.iter().map(|task| self.step(task, budget))).await;
        left.retain(|next| *next != Next::Nothing);
        // The host calls again at once, so the waiting has to be done here.
        if let Some(wait) = left.iter().map(|next| self.wait_for(*next)).min() {
            clock.sleep(wait.min(budget)).await;
        }
        !left.is_empty()
    }

    /// Runs the task until it has no steps left, or until another worker has shown that it is alive.
    async fn finish(&self, task: String) -> String {
        let clock = &self.worker.ports.clock;
        let mut busy_since = None;
        loop {
            let next = self.step(&task, STEP_BUDGET).await;
            busy_since = (next == Next::Busy).then(|| busy_since.unwrap_or(clock.now()));
            if next == Next::Nothing
                || busy_since.is_some_and(|since| clock.since(since) > LEASE + POLL_INTERVAL)
            {
                return task;
            }
            clock.sleep(self.wait_for(next)).await;
        }
    }

    async fn step(&self, task: &str, budget: Duration) -> Next {
        let entry = Key::new(&self.queue.0, task);
        // A queue that cannot be read is tried again, as a held lease is.
        job_queue::run_step(&self.worker, &entry, budget)
            .await
            .unwrap_or(Next::Busy)
    }

    fn wait_for(&self, next: Next) -> Duration {
        let Next::At(due) = next else {
            return POLL_INTERVAL;
        };
        let wait = due.duration_since(self.worker.ports.clock.now());
        Duration::try_from(wait)
            .unwrap_or_default()
            .min(POLL_INTERVAL)
    }

    async fn move_legacy_tasks(&self) -> Result<(), StoreError> {
        let store = &self.worker.ports.store;
        for legacy in JobQueue::legacy(&self.worker.config) {
            for entry in store.keys(&legacy.0, "").await? {
                self.queue.wake(&entry.name).await?;
                store.take(&entry).await?;
            }
        }
        Ok(())
    }

    async fn tasks(&self) -> Vec<String> {
        // What cannot be moved now is moved at the next scan.
        let _ = self.move_legacy_tasks().await;
        NEW_TASKS.take();
        let store = &self.worker.ports.store;
        store
            .list(&self.queue.0, "", "", MAX_TASKS)
            .await
            .unwrap_or_default()
    }
}
