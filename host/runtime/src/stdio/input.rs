//! An instance's stdin: the process's own, a line at a time, recorded in [`PendingRequests`].

use std::sync::Arc;

use bytes::Bytes;
use tokio::io::AsyncRead;
use wasmtime_wasi::async_trait;
use wasmtime_wasi::cli::{IsTerminal, StdinStream};
use wasmtime_wasi::p2::{InputStream, Pollable, StreamError, StreamResult};

use super::pending::PendingRequests;

const READ_BYTES: usize = 64 * 1024;

#[derive(Clone)]
pub(super) struct Input {
    source: Arc<dyn StdinStream + Sync>,
    pending: PendingRequests,
}

pub(super) struct Stream {
    source: Box<dyn InputStream>,
    pending: PendingRequests,
}

impl Input {
    pub(super) fn new(source: Arc<dyn StdinStream + Sync>, pending: PendingRequests) -> Self {
        Self { source, pending }
    }

    pub(super) fn stream(&self) -> Stream {
        Stream {
            source: self.source.p2_stream(),
            pending: self.pending.clone(),
        }
    }
}

impl IsTerminal for Input {
    fn is_terminal(&self) -> bool {
        false
    }
}

impl StdinStream for Input {
    // Only WASI 0.3 asks for this.
    fn async_stream(&self) -> Box<dyn AsyncRead + Send + Sync> {
        Box::new(tokio::io::empty())
    }

    fn p2_stream(&self) -> Box<dyn InputStream> {
        Box::new(self.stream())
    }
}

impl Stream {
    fn fill(&mut self) {
        match self.source.read(READ_BYTES) {
            Ok(bytes) => self.pending.add_input(&bytes),
            Err(_) => self.pending.end_input(),
        }
    }
}

#[async_trait]
impl Pollable for Stream {
    async fn ready(&mut self) {
        while !self.pending.is_readable() {
            self.source.ready().await;
            self.fill();
        }
    }
}

#[async_trait]
impl InputStream for Stream {
    fn read(&mut self, size: usize) -> StreamResult<Bytes> {
        if !self.pending.is_readable() {
            self.fill();
        }
        self.pending.read(size).ok_or(StreamError::Closed)
    }
}
