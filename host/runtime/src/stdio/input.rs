//! An instance's stdin: the process's own, a line at a time, by way of the ledger.

use std::sync::Arc;

use bytes::Bytes;
use tokio::io::AsyncRead;
use wasmtime_wasi::async_trait;
use wasmtime_wasi::cli::{IsTerminal, StdinStream};
use wasmtime_wasi::p2::{InputStream, Pollable, StreamError, StreamResult};

use super::ledger::Ledger;

const READ_BYTES: usize = 64 * 1024;

#[derive(Clone)]
pub struct Input {
    source: Arc<dyn StdinStream + Sync>,
    ledger: Ledger,
}

pub struct Stream {
    source: Box<dyn InputStream>,
    ledger: Ledger,
}

impl Input {
    pub fn new(source: Arc<dyn StdinStream + Sync>, ledger: Ledger) -> Self {
        Self { source, ledger }
    }

    pub fn stream(&self) -> Stream {
        Stream {
            source: self.source.p2_stream(),
            ledger: self.ledger.clone(),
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
            Ok(bytes) => self.ledger.add_input(&bytes),
            Err(_) => self.ledger.end_input(),
        }
    }
}

#[async_trait]
impl Pollable for Stream {
    async fn ready(&mut self) {
        while !self.ledger.is_readable() {
            self.source.ready().await;
            self.fill();
        }
    }
}

#[async_trait]
impl InputStream for Stream {
    fn read(&mut self, size: usize) -> StreamResult<Bytes> {
        if !self.ledger.is_readable() {
            self.fill();
        }
        self.ledger.read(size).ok_or(StreamError::Closed)
    }
}
