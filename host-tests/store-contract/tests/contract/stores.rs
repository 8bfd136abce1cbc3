//! Each kind of store, set up so that any number of threads can open it.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::rc::Rc;
use std::sync::mpsc::{Sender, channel};
use std::thread;

use async_trait::async_trait;
use futures_executor::block_on;
use store_contract::ports::{Store, StoreError};
use store_contract::remote::{Channel, RemoteStore, answer};
use store_contract::testing::MemoryStore;
use store_contract::{System, store_in};
use tempfile::TempDir;

pub(crate) trait Place: Sync {
    fn open(&self) -> Box<dyn Store>;
}

/// A `MemoryStore` stays on one thread, so the others send it messages.
#[derive(Clone)]
pub(crate) struct Memory(Sender<(Vec<u8>, Sender<Vec<u8>>)>);

pub(crate) fn memory() -> Memory {
    let (sender, messages) = channel::<(Vec<u8>, Sender<Vec<u8>>)>();
    thread::spawn(move || {
        let store = MemoryStore::new(Rc::new(System));
        for (message, reply) in messages {
            reply.send(block_on(answer(&store, &message))).unwrap();
        }
    });
    Memory(sender)
}

#[async_trait(?Send)]
impl Channel for Memory {
    async fn exchange(&self, _: &str, message: Vec<u8>) -> Result<Vec<u8>, StoreError> {
        let (reply, replies) = channel();
        self.0.send((message, reply)).unwrap();
        Ok(replies.recv().unwrap())
    }
}

impl Place for Memory {
    fn open(&self) -> Box<dyn Store> {
        Box::new(RemoteStore(self.clone()))
    }
}

pub(crate) fn directory() -> TempDir {
    TempDir::new().unwrap()
}

impl Place for TempDir {
    fn open(&self) -> Box<dyn Store> {
        Box::new(store_in(self.path()))
    }
}

/// A process that answers a store's messages over HTTP.
pub(crate) struct Served {
    process: Child,
    origin: String,
    command: fn(&Path) -> Command,
    pub state: TempDir,
}

pub(crate) fn directory_under_wasmtime() -> Served {
    Served::start(|state| {
        let mut command = Command::new("wasmtime");
        command.args(["serve", "-Scli", "-Opooling-allocator=n"]);
        command.args(["--addr", "127.0.0.1:0", "--dir"]);
        command.arg(format!("{}::/state", state.display()));
        command.arg(in_repository(
            "target/wasm32-wasip2/debug/store_contract.wasm",
        ));
        command
    })
}

pub(crate) fn durable_object() -> Served {
    Served::start(|state| {
        let mut command = Command::new(in_repository("host-tests/workerd/serve"));
        command.args(["store", "0"]).arg(state);
        command
    })
}

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../..")
        .join(path)
}

impl Served {
    fn start(command: fn(&Path) -> Command) -> Self {
        let state = directory();
        let (process, origin) = listen(command(state.path()));
        Self {
            process,
            origin,
            command,
            state,
        }
    }

    pub(crate) fn kill_and_restart(&mut self) {
        self.kill();
        (self.process, self.origin) = listen((self.command)(self.state.path()));
    }

    fn kill(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

fn listen(mut command: Command) -> (Child, String) {
    let process = command.stderr(Stdio::piped()).spawn();
    let mut process = process.expect("`scripts/test store` sets up what this needs");
    let log = BufReader::new(process.stderr.take().unwrap());
    let (announce, announced) = channel();
    thread::spawn(move || {
        for line in log.lines().map_while(Result::ok) {
            eprintln!("{line}");
            if let Some((_, address)) = line.split_once(" on http://") {
                _ = announce.send(format!("http://{}", address.split('/').next().unwrap()));
            }
        }
    });
    (process, announced.recv().expect("a listening server"))
}

impl Drop for Served {
    fn drop(&mut self) {
        self.kill();
    }
}

impl Place for Served {
    fn open(&self) -> Box<dyn Store> {
        let agent = ureq::config::Config::builder().proxy(None).build().into();
        Box::new(RemoteStore(Http(agent, self.origin.clone())))
    }
}

struct Http(ureq::Agent, String);

#[async_trait(?Send)]
impl Channel for Http {
    async fn exchange(&self, partition: &str, message: Vec<u8>) -> Result<Vec<u8>, StoreError> {
        let response = self.0.post(format!("{}/{partition}", self.1)).send(message);
        Ok(response.unwrap().body_mut().read_to_vec().unwrap())
    }
}
