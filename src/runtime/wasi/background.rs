//! The scheduler on WASI: an agenda in the state directory, and a way for each export to work it off.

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

use super::store;
use crate::config::{Config, Origin};
use crate::mcp::Server;
use crate::narration::{LEASE, Next, Worker, legacy_addresses};
use crate::ports::{Key, Scheduler, StoreError};
use crate::runtime::agenda;
use crate::strings::digest;

const STEP_BUDGET: Duration = Duration::from_secs(60);
/// How soon a wait notices what another process has done.
const POLL_INTERVAL: Duration = Duration::from_secs(1);
const RESCAN_INTERVAL: Duration = Duration::from_secs(5);
const MAX_TASKS: usize = 20;

thread_local! {
    /// The tasks that this instance has asked for, and nothing has taken up yet.
    static WOKEN: RefCell<BTreeSet<String>> = RefCell::default();
    static WAITING: AtomicWaker = const { AtomicWaker::new() };
}

/// A server with other credentials or providers may share the state directory, and must not take up
/// these tasks. Addresses are no part of the name, so that a task survives a change of them.
#[derive(Default)]
pub struct JobQueue(String);

impl JobQueue {
    pub fn of(config: &Config) -> Self {
        Self::named(config, &[])
    }

    /// The agendas of releases up to 0.2.1, whose names also held every origin.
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
        agenda::enter(&store(), &Key::new(&self.0, task), task).await?;
        WOKEN.with_borrow_mut(|woken| woken.insert(task.into()));
        WAITING.with(AtomicWaker::wake);
        Ok(())
    }
}

pub struct Background {
    worker: Worker,
    agenda: JobQueue,
}

impl Background {
    /// `None` if these settings have no background work.
    pub fn of(server: &Server) -> Option<Self> {
        let config = &server.config;
        (config.narration.is_on() && !config.read_only).then(|| Self {
            worker: agenda::worker(config.clone(), server.ports.clone()),
            agenda: JobQueue::of(config),
        })
    }

    /// After an HTTP response: finishes what the request asked for.
    pub async fn finish_woken(&self) {
        join_all(WOKEN.take().into_iter().map(|task| self.finish(task))).await;
    }

    /// Beside the stdio loop: works on everything, old and new, until it is dropped.
    pub async fn run(&self) {
        let (mut running, mut names) = (FuturesUnordered::new(), HashSet::new());
        loop {
            let new = self.tasks().await.into_iter();
            running.extend(
                new.filter(|task| names.insert(task.clone()))
                    .map(|task| self.finish(task)),
            );
            let woken = poll_fn(|context| {
                WAITING.with(|waiting| waiting.register(context.waker()));
                if WOKEN.with_borrow(BTreeSet::is_empty) {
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

    /// For `run-pending`: one step of every task. Says whether any has more.
    pub async fn step_all(&self, budget: Duration) -> bool {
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

    /// Ends when the task has no steps left, or when another worker has shown that it is alive.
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
        let entry = Key::new(&self.agenda.0, task);
        // An agenda that cannot be read is tried again, as a held lease is.
        agenda::advance(&self.worker, &entry, budget)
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
                self.agenda.wake(&entry.name).await?;
                store.take(&entry).await?;
            }
        }
        Ok(())
    }

    async fn tasks(&self) -> Vec<String> {
        // What cannot be moved now is moved at the next scan.
        let _ = self.move_legacy_tasks().await;
        WOKEN.take();
        let store = &self.worker.ports.store;
        store
            .list(&self.agenda.0, "", "", MAX_TASKS)
            .await
            .unwrap_or_default()
    }
}
