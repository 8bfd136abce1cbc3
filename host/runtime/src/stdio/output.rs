//! An instance's stdout. Nothing takes effect before a flush, so a trap can neither cut a message
//! short nor part an answer from the word that its line is settled.

use std::io;

use bytes::Bytes;
use tokio::io::AsyncWrite;
use wasmtime_wasi::async_trait;
use wasmtime_wasi::cli::{IsTerminal, StdoutStream};
use wasmtime_wasi::p2::{OutputStream, Pollable, StreamResult};

use super::ledger::Ledger;

/// Starts a write that is for the program. JSON never holds this byte.
const FOR_HOST: &[u8] = b"\x1e";
/// Enough that no write is ever split.
const LARGEST_WRITE: usize = 1 << 30;

pub struct Output(Ledger);

struct Stream {
    target: Box<dyn OutputStream>,
    ledger: Ledger,
    held: Vec<Bytes>,
}

impl Output {
    pub fn new(ledger: Ledger) -> Self {
        Self(ledger)
    }
}

impl IsTerminal for Output {
    fn is_terminal(&self) -> bool {
        false
    }
}

impl StdoutStream for Output {
    // Only WASI 0.3 asks for this.
    fn async_stream(&self) -> Box<dyn AsyncWrite + Send + Sync> {
        io::stdout().async_stream()
    }

    fn p2_stream(&self) -> Box<dyn OutputStream> {
        Box::new(Stream {
            target: io::stdout().p2_stream(),
            ledger: self.0.clone(),
            held: Vec::new(),
        })
    }
}

#[async_trait]
impl Pollable for Stream {
    async fn ready(&mut self) {}
}

impl OutputStream for Stream {
    fn check_write(&mut self) -> StreamResult<usize> {
        Ok(LARGEST_WRITE)
    }

    fn write(&mut self, bytes: Bytes) -> StreamResult<()> {
        self.held.push(bytes);
        Ok(())
    }

    fn flush(&mut self) -> StreamResult<()> {
        for bytes in self.held.drain(..) {
            let Some(word) = bytes.strip_prefix(FOR_HOST) else {
                self.target.write(bytes)?;
                continue;
            };
            match String::from_utf8_lossy(word).trim_end().split_once(' ') {
                Some(("note", note)) => self.ledger.keep_note(note),
                Some(("settled", line)) if let Ok(line) = line.parse() => self.ledger.settle(line),
                _ => {}
            }
        }
        self.target.flush()
    }
}
