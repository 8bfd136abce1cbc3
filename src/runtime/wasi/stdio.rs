//! MCP on standard input and output, a message a line.

use std::cell::Cell;
use std::iter;
use std::pin::pin;
use std::rc::Rc;
use std::time::Duration;

use futures_channel::mpsc::{UnboundedReceiver, unbounded};
use futures_channel::oneshot;
use futures_util::future::{OptionFuture, join, join3, select};
use futures_util::{Stream, StreamExt, stream};
use wstd::io::AsyncInputStream;

use super::background::Background;
use super::state::sweep_if_due;
use super::supervisor::SupervisorChannel;
use crate::mcp::{
    Client, Connection, LineSplitter, MAX_MESSAGE_BYTES, Server, TaskQueue, estimated_size,
};
use crate::outbound::{MemoryBudget, Permit};

/// Past this many calls at once, input waits.
const MAX_CALLS: usize = 256;
const READ_BYTES: usize = 64 * 1024;
const IDLE_INTERVAL: Duration = Duration::from_secs(5);

/// At the end of input, answers the calls in flight, drops background work and returns.
///
/// Under the program this instance `is_supervised`, and may take over the `session` of one that trapped.
pub(super) async fn serve(server: Rc<Server>, session: Option<Client>, is_supervised: bool) {
    let (outbox, messages) = unbounded();
    let supervisor = is_supervised.then(|| SupervisorChannel(outbox.clone()));
    let clock = server.ports.clock.clone();
    let background = Background::of(&server);
    let (output_is_open, output_closed) = oneshot::channel::<()>();
    let handle_input = async move {
        let (tasks, run_tasks) = TaskQueue::channel();
        let connection = Connection::new(server, outbox).with_background(tasks);
        let connection = &connection.in_session(session);
        let (supervisor, saved) = (supervisor, Cell::new(session));
        let handle = async |((line, _permit), number): ((Vec<u8>, Rc<Permit>), u64)| {
            let guard = supervisor
                .as_ref()
                .map(|supervisor| supervisor.guard(number));
            if !line.trim_ascii().is_empty() {
                connection.handle_with_guard(&line, guard).await;
            }
            if let Some((supervisor, session)) = supervisor.as_ref().zip(connection.session())
                && saved.replace(Some(session)) != Some(session)
            {
                supervisor.save_session(session);
            }
        };
        let reserve_memory = async |line: Vec<u8>| {
            let permit = Permit::of(MemoryBudget::Messages, &clock);
            permit.grow_to(estimated_size(&line)).await;
            (line, permit)
        };
        let calls = lines(wstd::io::stdin().into_inner())
            .take_until(output_closed)
            .then(&reserve_memory)
            .zip(stream::iter(0..))
            .for_each_concurrent(MAX_CALLS, &handle);
        let housekeeping = async {
            loop {
                clock.sleep(IDLE_INTERVAL).await;
                connection.end_unanswered_dialogs().await;
                sweep_if_due();
            }
        };
        let jobs = OptionFuture::from(background.as_ref().map(Background::run));
        select(pin!(calls), pin!(join3(housekeeping, jobs, run_tasks))).await;
    };
    // A client that has gone is like the end of input: the calls in flight may be halfway through a change.
    let write = async move {
        write_all(messages).await;
        drop(output_is_open);
    };
    join(handle_input, write).await;
}

/// Flushes only when nothing is queued, since the program takes what one flush holds as a whole.
async fn write_all(mut messages: UnboundedReceiver<String>) {
    let stdout = wstd::io::stdout().into_inner();
    while let Some(first) = messages.next().await {
        for message in iter::once(first).chain(iter::from_fn(|| messages.try_recv().ok())) {
            if stdout.write_all((message + "\n").as_bytes()).await.is_err() {
                return;
            }
        }
        if stdout.flush().await.is_err() {
            return;
        }
    }
}

fn lines(input: AsyncInputStream) -> impl Stream<Item = Vec<u8>> {
    let start = (
        Some(input),
        vec![0; READ_BYTES],
        LineSplitter::new(MAX_MESSAGE_BYTES),
    );
    stream::unfold(start, async |(mut input, mut buffer, mut lines)| {
        loop {
            if let Some(line) = lines.pop() {
                return Some((line, (input, buffer, lines)));
            }
            let count = input.as_ref()?.read(&mut buffer).await.unwrap_or(0);
            lines.add(&buffer[..count]);
            if count == 0 {
                input = None;
                lines.end_line();
            }
        }
    })
}
