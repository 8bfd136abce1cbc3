//! Embeds the component with plain wasmtime, and passes it one JSON-RPC message per line of stdin.
//!
//!     AUDIOBOOKSHELF_URL=… AUDIOBOOKSHELF_API_KEY=… embed audiobookshelf_mcp.wasm [STATE_DIR]
//!
//! To stay short, it grants the component the whole environment and any origin. A host that runs
//! plugins should allow only what `required-origins` returns, as `host/runtime` does.

use std::io::{Write, stdin, stdout};
use std::{env, process};

use wasmtime::component::{Component, Linker, ResourceTable, bindgen};
use wasmtime::error::Context;
use wasmtime::{Cache, CacheConfig, Config, Engine, Result, Store};
use wasmtime_wasi::{FsPerms, WasiCtx, WasiCtxView, WasiView};
use wasmtime_wasi_http::{WasiHttpCtx, WasiHttpCtxView, WasiHttpView, default_hooks};

bindgen!({ path: "../../wit", world: "server" });

struct Host {
    wasi: WasiCtx,
    http: WasiHttpCtx,
    table: ResourceTable,
}

impl WasiView for Host {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        let Self { wasi, table, .. } = self;
        WasiCtxView { ctx: wasi, table }
    }
}

impl WasiHttpView for Host {
    fn http(&mut self) -> WasiHttpCtxView<'_> {
        WasiHttpCtxView {
            ctx: &mut self.http,
            table: &mut self.table,
            hooks: default_hooks(),
        }
    }
}

fn main() -> Result<()> {
    let mut arguments = env::args_os().skip(1);
    let wasm = arguments.next().context("usage: embed WASM [STATE_DIR]")?;

    // Compiling takes seconds. With the cache, only the first run does it.
    let cache = Cache::new(CacheConfig::new())?;
    let engine = Engine::new(Config::new().cache(Some(cache)))?;
    let component = Component::from_file(&engine, wasm)?;

    let mut linker = Linker::new(&engine);
    wasmtime_wasi::p2::add_to_linker_sync(&mut linker)?;
    wasmtime_wasi_http::p2::add_only_http_to_linker_sync(&mut linker)?;

    let mut wasi = WasiCtx::builder();
    wasi.inherit_env().inherit_stderr();
    if let Some(directory) = arguments.next() {
        wasi.preopened_dir(directory, "/state", FsPerms::ReadWrite)?;
    }
    let host = Host {
        wasi: wasi.build(),
        http: WasiHttpCtx::new(),
        table: ResourceTable::new(),
    };
    let mut store = Store::new(&engine, host);
    let server = Server::instantiate(&mut store, &component, &linker)?;
    let handler = server.audiobookshelf_mcp_handler();

    if let Err(message) = handler.call_required_origins(&mut store)? {
        eprintln!("{message}");
        process::exit(2);
    }

    let api = handler.connection();
    let connection = api.call_constructor(&mut store)?;
    for line in stdin().lines() {
        for message in api.call_handle(&mut store, connection, &line?)? {
            writeln!(stdout(), "{message}")?;
        }
        while handler.call_run_pending(&mut store, 100)? {}
    }
    connection.resource_drop(&mut store)
}
