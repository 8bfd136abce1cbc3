//! Tests that choose their own runtime and always use the mock, so they need to run only once.

mod demo;
mod generated_arguments;
mod http_access;
mod http_dialogs;
mod http_openid;
mod http_operations;
mod http_protocol;
mod mock_quirks;
mod mock_replay;
mod program;
#[cfg(unix)]
mod program_process;
mod stdio;

use host_tests::harness::Abs;
use host_tests::mock::Options;
use host_tests::on_runtimes;

async fn mocked() -> Abs {
    Abs::mocked(Options::default()).await
}

macro_rules! on_http_runtimes {
    ($($test:ident),+ $(,)?) => {
        crate::on_runtimes!([program: ProgramHttp, wasmtime: WasmtimeServe, workerd: Workerd] [$($test),+]);
    };
}
use on_http_runtimes;

macro_rules! on_stdio_runtimes {
    ($($test:ident),+ $(,)?) => {
        crate::on_runtimes!([program: Program, wasmtime: WasmtimeRun] [$($test),+]);
    };
}
use on_stdio_runtimes;
