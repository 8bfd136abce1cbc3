//! An instance's stdout. Nothing takes effect before a flush, so a trap can neither cut a message
//! short nor separate an answer from the control message that settles its line.

use std::io;

use bytes::Bytes;
use tokio::io::AsyncWrite;
use wasmtime_wasi::async_trait;
use wasmtime_wasi::cli::{IsTerminal, StdoutStream};
use wasmtime_wasi::p2::{OutputStream, Pollable, StreamResult};

use super::pending::PendingRequests;

/// This byte starts a control message. JSON never holds it.
const CONTROL_PREFIX: &[u8] = b"\x1e";
/// This is large enough that no write is ever split.
const LARGEST_WRITE: usize = 1 << 30;

pub(super) struct Output(PendingRequests);

struct Stream {
    target: Box<dyn OutputStream>,
    pending: PendingRequests,
    buffered: Vec<Bytes>,
}

impl Output {
    pub(super) fn new(pending: PendingRequests) -> Self {
        Self(pending)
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
            pending: self.0.clone(),
            buffered: Vec::new(),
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
        self.buffered.push(bytes);
        Ok(())
    }

    fn flush(&mut self) -> StreamResult<()> {
        for bytes in self.buffered.drain(..) {
            let Some(control) = bytes.strip_prefix(CONTROL_PREFIX) else {
                self.target.write(bytes)?;
                continue;
            };
            match String::from_utf8_lossy(control).trim_end().split_once(' ') {
                Some(("session", session)) => self.pending.save_session(session),
                Some(("settled", line)) if let Ok(line) = line.parse() => self.pending.settle(line),
                _ => {}
            }
        }
        self.target.flush()
    }
}
