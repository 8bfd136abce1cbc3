//! Ports for tests, in which time and I/O are inputs.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Duration;

use async_trait::async_trait;
use futures_util::future::{FutureExt, LocalBoxFuture};
use http::{Request, Response};
use jiff::Timestamp;

use crate::ports::{
    Body, Clock, Entry, HttpClient, Key, Limits, Log, MAX_VALUE_BYTES, Network, Ports, Random,
    Scheduler, Store, StoreError, TransportError,
};

/// This clock stands still until it is advanced, or until something waits for a sleep.
pub struct TestClock(Rc<Cell<Timestamp>>);

impl TestClock {
    pub fn at(now: Timestamp) -> Self {
        Self(Rc::new(Cell::new(now)))
    }

    pub fn advance(&self, duration: Duration) {
        self.0.set(self.0.get() + duration);
    }

    pub fn step_back(&self, duration: Duration) {
        self.0.set(self.0.get() - duration);
    }
}

impl Clock for TestClock {
    fn now(&self) -> Timestamp {
        self.0.get()
    }

    fn sleep(&self, duration: Duration) -> LocalBoxFuture<'static, ()> {
        let (now, end) = (self.0.clone(), self.now() + duration);
        async move { now.set(now.get().max(end)) }.boxed_local()
    }
}

/// This generator never repeats a value, and gives the same values in every run.
#[derive(Default)]
pub struct CountingRandom(Cell<u64>);

impl Random for CountingRandom {
    fn fill(&self, bytes: &mut [u8]) {
        self.0.set(self.0.get() + 1);
        let count = self.0.get().to_le_bytes();
        bytes
            .iter_mut()
            .zip(count.iter().cycle())
            .for_each(|(byte, from)| *byte = *from);
    }
}

#[derive(Default)]
pub struct RecordedLog(pub RefCell<Vec<String>>);

impl Log for RecordedLog {
    fn line(&self, line: &str) {
        self.0.borrow_mut().push(line.to_owned());
    }
}

/// This scheduler runs nothing, so a test runs the steps itself.
pub struct IdleScheduler;

#[async_trait(?Send)]
impl Scheduler for IdleScheduler {
    async fn wake(&self, _: &str) -> Result<(), StoreError> {
        Ok(())
    }
}

/// This client answers each request with a function.
pub struct ScriptedHttp<F>(pub F);

#[async_trait(?Send)]
impl<F: Fn(Request<Body>) -> Result<Response<Body>, TransportError>> HttpClient
    for ScriptedHttp<F>
{
    async fn send(&self, request: Request<Body>) -> Result<Response<Body>, TransportError> {
        self.0(request)
    }
}

/// Ports whose clock and log the test can reach.
pub struct TestPorts {
    pub ports: Ports,
    pub clock: Rc<TestClock>,
    pub log: Rc<RecordedLog>,
}

impl TestPorts {
    pub fn new(
        http: impl Fn(Request<Body>) -> Result<Response<Body>, TransportError> + 'static,
    ) -> Self {
        let clock = Rc::new(TestClock::at(
            Timestamp::UNIX_EPOCH + Duration::from_secs(1_800_000_000),
        ));
        let log = Rc::<RecordedLog>::default();
        let ports = Ports {
            http: Rc::new(ScriptedHttp(http)),
            store: Rc::new(MemoryStore::new(clock.clone())),
            scheduler: Rc::new(IdleScheduler),
            clock: clock.clone(),
            random: Rc::<CountingRandom>::default(),
            log: log.clone(),
            network: Network::default(),
            limits: Limits::default(),
            has_command_line: true,
        };
        Self { ports, clock, log }
    }
}

type Entries = BTreeMap<Key, (Entry, Option<Timestamp>)>;

pub struct MemoryStore {
    clock: Rc<dyn Clock>,
    entries: RefCell<Entries>,
    revisions: CountingRandom,
}

impl MemoryStore {
    pub fn new(clock: Rc<dyn Clock>) -> Self {
        Self {
            clock,
            entries: RefCell::default(),
            revisions: CountingRandom::default(),
        }
    }

    fn live(&self) -> std::cell::RefMut<'_, Entries> {
        let mut entries = self.entries.borrow_mut();
        entries.retain(|_, (_, expires)| expires.is_none_or(|expires| self.clock.now() < expires));
        entries
    }

    fn write(
        &self,
        key: &Key,
        expected: Option<&str>,
        value: &[u8],
        expires: Option<Timestamp>,
    ) -> Result<Option<String>, StoreError> {
        key.check()?;
        if value.len() > MAX_VALUE_BYTES {
            return Err(StoreError::Failed("a value is too large".into()));
        }
        let mut entries = self.live();
        if entries.get(key).map(|(entry, _)| entry.revision.as_str()) != expected {
            return Ok(None);
        }
        let revision = self.revisions.id();
        entries.insert(
            key.clone(),
            (
                Entry {
                    value: value.to_vec(),
                    revision: revision.clone(),
                },
                expires,
            ),
        );
        Ok(Some(revision))
    }
}

#[async_trait(?Send)]
impl Store for MemoryStore {
    async fn get(&self, key: &Key) -> Result<Option<Entry>, StoreError> {
        Ok(self.live().get(key).map(|(entry, _)| entry.clone()))
    }

    async fn insert(
        &self,
        key: &Key,
        value: &[u8],
        expires: Option<Timestamp>,
    ) -> Result<Option<String>, StoreError> {
        self.write(key, None, value, expires)
    }

    async fn replace(
        &self,
        key: &Key,
        revision: &str,
        value: &[u8],
        expires: Option<Timestamp>,
    ) -> Result<Option<String>, StoreError> {
        self.write(key, Some(revision), value, expires)
    }

    async fn take(&self, key: &Key) -> Result<Option<Vec<u8>>, StoreError> {
        Ok(self.live().remove(key).map(|(entry, _)| entry.value))
    }

    async fn list(
        &self,
        partition: &str,
        prefix: &str,
        after: &str,
        limit: usize,
    ) -> Result<Vec<String>, StoreError> {
        let entries = self.live();
        let keys = entries.keys().filter(|key| {
            key.partition == partition && key.name.starts_with(prefix) && key.name.as_str() > after
        });
        Ok(keys.take(limit).map(|key| key.name.clone()).collect())
    }
}
