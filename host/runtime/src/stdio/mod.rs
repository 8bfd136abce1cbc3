//! Serving on stdin and stdout, with a new instance whenever one traps.
//!
//! What a message means stays the component's business. Its side is `src/runtime/wasi/handover.rs`.

mod input;
mod ledger;
mod output;
mod stdin;

use std::process::ExitCode;

use wasmtime::{Result, bail};
use wasmtime_wasi::WasiCtx;
use wasmtime_wasi::p2::Pollable;
use wasmtime_wasi::p2::pipe::MemoryInputPipe;

use self::input::Input;
use self::ledger::Ledger;
use self::output::Output;
use crate::sandbox::Sandbox;

/// Serves until the end of input.
pub async fn serve(sandbox: &Sandbox) -> Result<ExitCode> {
    let ledger = Ledger::default();
    let input = Input::new(stdin::open(), ledger.clone());
    let (mut note, mut streak) = (String::new(), Streak::default());
    loop {
        let mut wasi = WasiCtx::builder();
        wasi.stdin(input.clone());
        wasi.stdout(Output::new(ledger.clone()));
        match sandbox.run_with(wasi, &["supervised", &note]).await {
            Ok(status) => return Ok(status),
            Err(trap) => eprintln!("audiobookshelf-mcp: {trap:#}"),
        }
        let left = ledger.close();
        note = left.note.unwrap_or(note);
        for line in left.unsettled {
            // An instance for each, so that a line which traps even this one costs only itself.
            let mut wasi = WasiCtx::builder();
            wasi.stdin(MemoryInputPipe::new(line)).inherit_stdout();
            if let Err(trap) = sandbox.run_with(wasi, &["interrupted"]).await {
                eprintln!("audiobookshelf-mcp: {trap:#}");
            }
        }
        match streak.after_trap(left.has_read) {
            Restart::Now => {}
            Restart::OnInput => input.stream().ready().await,
            Restart::Never => bail!("the component keeps failing before it reads its input"),
        }
        eprintln!("audiobookshelf-mcp: a new instance takes over.");
    }
}

/// How many instances in a row have trapped without reading anything. Background work can do that,
/// so the pace of restarts is left to the client.
#[derive(Default)]
struct Streak(u8);

#[derive(Debug, PartialEq)]
enum Restart {
    Now,
    OnInput,
    Never,
}

impl Streak {
    fn after_trap(&mut self, has_read: bool) -> Restart {
        self.0 = if has_read { 0 } else { self.0 + 1 };
        match self.0 {
            0 => Restart::Now,
            1..=3 => Restart::OnInput,
            _ => Restart::Never,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Restart::*;
    use super::*;

    #[test]
    fn restarts_that_get_nowhere_wait_for_input_and_then_end() {
        let mut streak = Streak::default();
        let restarts = [false, false, true, true, false, false, false, false];
        assert_eq!(
            restarts.map(|has_read| streak.after_trap(has_read)),
            [OnInput, OnInput, Now, Now, OnInput, OnInput, OnInput, Never]
        );
    }
}
