//! Serving on stdin and stdout, with a new instance whenever one traps.
//!
//! Only the component interprets messages. Its side is `src/runtime/wasi/supervisor.rs`.

mod input;
mod output;
mod pending;
mod stdin;

use std::process::ExitCode;

use wasmtime::{Result, bail};
use wasmtime_wasi::WasiCtx;
use wasmtime_wasi::p2::Pollable;
use wasmtime_wasi::p2::pipe::MemoryInputPipe;

use self::input::Input;
use self::output::Output;
use self::pending::PendingRequests;
use crate::sandbox::Sandbox;

/// Serves until the end of input.
pub(crate) async fn serve(sandbox: &Sandbox) -> Result<ExitCode> {
    let pending = PendingRequests::default();
    let input = Input::new(stdin::open(), pending.clone());
    let (mut session, mut policy) = (String::new(), RestartPolicy::default());
    loop {
        let mut wasi = WasiCtx::builder();
        wasi.stdin(input.clone());
        wasi.stdout(Output::new(pending.clone()));
        match sandbox.run_with(wasi, &["supervised", &session]).await {
            Ok(status) => return Ok(status),
            Err(trap) => eprintln!("audiobookshelf-mcp: {trap:#}"),
        }
        let interrupted = pending.take_interrupted();
        session = interrupted.session.unwrap_or(session);
        for line in interrupted.unsettled {
            // An instance for each, so that a line which traps even this one costs only itself.
            let mut wasi = WasiCtx::builder();
            wasi.stdin(MemoryInputPipe::new(line)).inherit_stdout();
            if let Err(trap) = sandbox.run_with(wasi, &["interrupted"]).await {
                eprintln!("audiobookshelf-mcp: {trap:#}");
            }
        }
        match policy.after_trap(interrupted.has_read) {
            Restart::Now => {}
            Restart::OnInput => input.stream().ready().await,
            Restart::Never => bail!("the component keeps failing before it reads its input"),
        }
        eprintln!("audiobookshelf-mcp: a new instance takes over.");
    }
}

/// Counts the instances in a row that trapped before reading any input. Background work can cause
/// that, so such an instance is replaced only when the client sends more input.
#[derive(Default)]
struct RestartPolicy(u8);

#[derive(Debug, PartialEq)]
enum Restart {
    Now,
    OnInput,
    Never,
}

impl RestartPolicy {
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
        let mut policy = RestartPolicy::default();
        let restarts = [false, false, true, true, false, false, false, false];
        assert_eq!(
            restarts.map(|has_read| policy.after_trap(has_read)),
            [OnInput, OnInput, Now, Now, OnInput, OnInput, OnInput, Never]
        );
    }
}
