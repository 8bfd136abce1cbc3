//! The channel to the program that supervises this instance on stdio, and replaces it if it traps.
//!
//! The program keeps each line of input until the instance says that it is settled, and passes
//! the instance's MCP session to the next one. Both control messages travel on stdout, in order with the answers.
//! The program's side is `host/runtime/src/stdio/`.

use std::io::{self, Write};

use crate::mcp::{Client, CompletionGuard, Outbox, answer_interrupted};

/// This byte starts a control message. JSON never holds it.
const CONTROL_PREFIX: char = '\x1e';

pub(super) struct SupervisorChannel(pub Outbox);

struct PendingLine {
    number: u64,
    outbox: Outbox,
}

impl SupervisorChannel {
    /// Returns a guard that settles the line with this number when it is dropped.
    pub(super) fn guard(&self, number: u64) -> CompletionGuard {
        let outbox = self.0.clone();
        Box::new(PendingLine { number, outbox })
    }

    pub(super) fn save_session(&self, session: Client) {
        send_control(&self.0, "session", &session.to_text());
    }
}

impl Drop for PendingLine {
    fn drop(&mut self) {
        send_control(&self.outbox, "settled", &self.number.to_string());
    }
}

fn send_control(outbox: &Outbox, kind: &str, text: &str) {
    // This fails only once the client has gone.
    let _ = outbox.unbounded_send(format!("{CONTROL_PREFIX}{kind} {text}"));
}

/// Answers the line on stdin, which an instance had not settled when it trapped.
pub(super) fn answer_interrupted_line() -> io::Result<()> {
    match answer_interrupted(io::stdin().lock()) {
        Some(response) => io::stdout().write_all((response.json + "\n").as_bytes()),
        None => Ok(()),
    }
}
