//! A stateful Audiobookshelf on loopback, seeded from recordings, with the real one's quirks.

mod exchange;
mod faults;
mod multipart;
mod routes;
mod server;
pub mod speech;
pub mod state;
pub mod transcription;

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tokio::net::TcpListener;
use tokio::task::JoinHandle;

pub use exchange::{Reply, Request};
pub use faults::{Fault, Rule};
use state::{NewBook, State};

use crate::ids::Ids;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Version {
    /// The oldest that has API keys.
    V2_26,
    #[default]
    V2_36,
}

impl Version {
    pub fn name(self) -> &'static str {
        match self {
            Self::V2_26 => "2.26.0",
            Self::V2_36 => "2.36.0",
        }
    }
}

#[derive(Clone, Default)]
pub struct Options {
    pub version: Version,
    /// Serve only under this prefix, such as `/abs`, as a reverse proxy would.
    pub base_path: &'static str,
    /// Serve HTTPS with a self-signed certificate.
    pub self_signed: bool,
    /// 0 picks a free one.
    pub port: u16,
    /// How many generated books to add to the recorded forty.
    pub books: usize,
    /// How many times a usual listener's library and history to generate for `root`.
    pub scale: usize,
}

/// Dropping it fails the test if a request would have made a real server exit.
pub struct Mock {
    pub ids: Ids,
    shared: Arc<Shared>,
    listener: JoinHandle<()>,
}

struct Shared {
    base_path: &'static str,
    state: Mutex<State>,
    rules: Mutex<Vec<Rule>>,
    requests: Mutex<Vec<Request>>,
    /// Why a real server would have exited.
    exit: Mutex<Option<String>>,
    stalled: AtomicUsize,
    struck: AtomicUsize,
    bytes_sent: AtomicUsize,
}

/// A failed test must not hide its cause behind a poisoned lock.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Mock {
    pub async fn start(options: Options) -> Self {
        let socket = TcpListener::bind(("127.0.0.1", options.port))
            .await
            .expect("a free port");
        let address = socket.local_addr().expect("a bound socket");
        let scheme = if options.self_signed { "https" } else { "http" };
        let mut state = State::seeded(options.version);
        state.add_books((0..options.books).map(NewBook::generated));
        if options.scale > 0 {
            state.add_listener(options.scale);
        }
        let ids = state.ids(format!("{scheme}://{address}{}", options.base_path));
        let shared = Arc::new(Shared {
            base_path: options.base_path,
            state: Mutex::new(state),
            rules: Mutex::default(),
            requests: Mutex::default(),
            exit: Mutex::default(),
            stalled: AtomicUsize::default(),
            struck: AtomicUsize::default(),
            bytes_sent: AtomicUsize::default(),
        });
        let listener = tokio::spawn(server::listen(socket, options.self_signed, shared.clone()));
        Self {
            ids,
            shared,
            listener,
        }
    }

    /// Changes the stored data directly, as a scan or another client would.
    pub fn edit<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let mut state = lock(&self.shared.state);
        state.cache.clear();
        state.forget_orders();
        change(&mut state)
    }

    /// The first rule that matches a request applies.
    pub fn inject(&self, rule: Rule) {
        lock(&self.shared.rules).push(rule);
    }

    pub fn clear_faults(&self) {
        lock(&self.shared.rules).clear();
    }

    /// The requests received since the last call.
    pub fn take_requests(&self) -> Vec<Request> {
        std::mem::take(&mut lock(&self.shared.requests))
    }

    /// The bytes in the bodies of the replies without a fault, since the last call.
    pub fn take_bytes_sent(&self) -> usize {
        self.shared.bytes_sent.swap(0, Ordering::SeqCst)
    }

    /// How many requests are held by [`Fault::Stall`] with their client still waiting.
    pub fn stalled(&self) -> usize {
        self.shared.stalled.load(Ordering::SeqCst)
    }

    /// How many requests have met a fault.
    pub fn struck(&self) -> usize {
        self.shared.struck.load(Ordering::SeqCst)
    }

    /// Why a real server would have exited, if it would. Taking it revives the mock.
    pub fn take_exit(&self) -> Option<String> {
        lock(&self.shared.exit).take()
    }
}

impl Drop for Mock {
    fn drop(&mut self) {
        self.listener.abort();
        if let Some(reason) = self.take_exit() {
            let message = format!("a real Audiobookshelf would have exited: {reason}");
            assert!(std::thread::panicking(), "{message}");
            eprintln!("{message}");
        }
    }
}
