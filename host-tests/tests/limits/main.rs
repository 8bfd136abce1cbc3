//! The rows of `docs/development/limits.md` that show from outside, at the limit and just past it.
//!
//! The component has the 128 MB that a Worker gets, and traps if it asks for more, which fails the
//! call. The harness's deadline on each step catches a hang or quadratic time.

mod arguments;
mod documents;
mod messages;
mod program;
mod replies;
mod results;
mod table;

use host_tests::harness::{Abs, Launch, Runtime};
use host_tests::mock::Options;

const MB: usize = 1024 * 1024;

async fn mocked() -> Abs {
    Abs::mocked(Options::default()).await
}

fn capped(abs: &Abs) -> Launch {
    abs.launch_on(Runtime::Program, abs.account("user"))
}

/// `count` copies of `entry`, as the inside of a JSON list.
fn copies(entry: &str, count: usize) -> String {
    vec![entry; count].join(",")
}

/// For a test that takes minutes. Says that it is skipped, unless `TEST_LONG` is set.
fn is_long_run() -> bool {
    use std::io::Write;
    let is_asked_for = std::env::var_os("TEST_LONG").is_some();
    if !is_asked_for {
        let thread = std::thread::current();
        let name = thread.name().unwrap_or_default();
        // Unlike `eprintln!`, this is not captured when the test passes.
        writeln!(std::io::stderr(), "SKIPPED, needs TEST_LONG=1: {name}").ok();
    }
    is_asked_for
}
