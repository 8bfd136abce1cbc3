//! What lets the program replace an instance that traps while it serves stdio.
//!
//! The program keeps each line of input until the instance says that it is settled, and hands the
//! instance's last note to the next one. Both words travel on stdout, in order with the answers.
//! The program's side is `host/runtime/src/stdio/`.

use std::io::{self, Write};

use crate::mcp::{Client, Outbox, Receipt, answer_interrupted};

/// Starts a write that is for the program. JSON never holds this byte.
const FOR_HOST: char = '\x1e';

pub struct Handover(pub Outbox);

struct Line {
    number: u64,
    outbox: Outbox,
}

impl Handover {
    /// Settles the line with this number when it is dropped.
    pub fn receipt(&self, number: u64) -> Receipt {
        let outbox = self.0.clone();
        Box::new(Line { number, outbox })
    }

    pub fn note(&self, session: Client) {
        tell(&self.0, "note", &session.to_text());
    }
}

impl Drop for Line {
    fn drop(&mut self) {
        tell(&self.outbox, "settled", &self.number.to_string());
    }
}

fn tell(outbox: &Outbox, word: &str, text: &str) {
    // This fails only once the client has gone.
    let _ = outbox.unbounded_send(format!("{FOR_HOST}{word} {text}"));
}

/// Answers the line on stdin, which an instance had not settled when it trapped.
pub fn answer_line() -> io::Result<()> {
    match answer_interrupted(io::stdin().lock()) {
        Some(response) => io::stdout().write_all((response.json + "\n").as_bytes()),
        None => Ok(()),
    }
}
