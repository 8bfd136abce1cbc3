//! MCP on standard input and output, a message a line.

use std::collections::VecDeque;
use std::pin::pin;
use std::rc::Rc;
use std::time::Duration;

use futures_channel::mpsc::{UnboundedReceiver, unbounded};
use futures_util::future::{Either, OptionFuture, join, select};
use futures_util::{Stream, StreamExt, stream};
use wstd::io::AsyncInputStream;

use super::{Background, SWEEP_SLICE, store};
use crate::mcp::{Connection, MAX_MESSAGE_BYTES, Server};

/// Past this many calls at once, input waits.
const MAX_CALLS: usize = 256;
const READ_BYTES: usize = 64 * 1024;
const IDLE_INTERVAL: Duration = Duration::from_secs(5);

/// At the end of input, answers the calls in flight, drops background work and returns.
pub async fn serve(server: Rc<Server>) {
    let (outbox, messages) = unbounded();
    let clock = server.ports.clock.clone();
    let background = Background::of(&server);
    let converse = async move {
        let connection = &Connection::new(server, outbox);
        let calls = lines(wstd::io::stdin().into_inner())
            .for_each_concurrent(MAX_CALLS, async |line| connection.handle(&line).await);
        let tidy = async {
            loop {
                clock.sleep(IDLE_INTERVAL).await;
                connection.end_unanswered_dialogs().await;
                store().sweep(SWEEP_SLICE);
            }
        };
        let jobs = OptionFuture::from(background.as_ref().map(Background::run));
        select(pin!(calls), pin!(join(tidy, jobs))).await;
    };
    // The writer ends first only if the client has gone.
    if let Either::Left((_, writer)) = select(Box::pin(converse), pin!(write_all(messages))).await {
        writer.await;
    }
}

async fn write_all(mut messages: UnboundedReceiver<String>) {
    let stdout = wstd::io::stdout().into_inner();
    while let Some(mut message) = messages.next().await {
        message.push('\n');
        if stdout.write_all(message.as_bytes()).await.is_err() || stdout.flush().await.is_err() {
            return;
        }
    }
}

struct Lines {
    input: Option<AsyncInputStream>,
    buffer: Vec<u8>,
    partial: Vec<u8>,
    complete: VecDeque<Vec<u8>>,
}

/// Lines that are not blank. Of one that is too long, only enough is kept to show that it is.
fn lines(input: AsyncInputStream) -> impl Stream<Item = Vec<u8>> {
    let lines = Lines {
        input: Some(input),
        buffer: vec![0; READ_BYTES],
        partial: Vec::new(),
        complete: VecDeque::new(),
    };
    stream::unfold(lines, async |mut lines| {
        loop {
            match lines.complete.pop_front() {
                Some(line) if line.trim_ascii().is_empty() => {}
                Some(line) => return Some((line, lines)),
                None => lines.read().await?,
            }
        }
    })
}

impl Lines {
    /// `None` once the end of input has been passed on.
    async fn read(&mut self) -> Option<()> {
        let count = self
            .input
            .as_ref()?
            .read(&mut self.buffer)
            .await
            .unwrap_or(0);
        if count == 0 {
            self.input = None;
            self.complete.push_back(std::mem::take(&mut self.partial));
        }
        for piece in self.buffer[..count].split_inclusive(|byte| *byte == b'\n') {
            let text = piece.strip_suffix(b"\n");
            if self.partial.len() <= MAX_MESSAGE_BYTES {
                self.partial.extend_from_slice(text.unwrap_or(piece));
            }
            if text.is_some() {
                self.complete.push_back(std::mem::take(&mut self.partial));
            }
        }
        Some(())
    }
}
