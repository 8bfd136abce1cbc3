//! Creates instances of the component, and decides what they may access.

use std::path::PathBuf;
use std::process::ExitCode;

use wasmtime::component::{Component, InstancePre, Linker, ResourceTable};
use wasmtime::error::Context;
use wasmtime::{ResourceLimiter, Result, Store};
use wasmtime_wasi::p2::bindings::CommandPre;
use wasmtime_wasi::{FsPerms, I32Exit, WasiCtx, WasiCtxBuilder, WasiCtxView, WasiView};
use wasmtime_wasi_http::p2::bindings::{Proxy, ProxyPre};
use wasmtime_wasi_http::{WasiHttpCtx, WasiHttpCtxView, WasiHttpView};

use crate::bindings;
use crate::outbound::{Outbound, Policy};
#[cfg(windows)]
use crate::state_directory::windows;

const PENDING_BUDGET_MS: u32 = 30_000;

/// A sandbox creates instances. They get the settings, and only what has been granted besides.
pub(crate) struct Sandbox {
    component: InstancePre<Guest>,
    settings: Vec<(String, String)>,
    memory_megabytes: u16,
    outbound: Outbound,
    /// Each directory is paired with the path at which the component finds it.
    directories: Vec<(PathBuf, &'static str)>,
    #[cfg(windows)]
    lock_file: Option<PathBuf>,
}

impl Sandbox {
    pub(crate) fn new(
        component: &Component,
        settings: Vec<(String, String)>,
        memory_megabytes: u16,
    ) -> Result<Self> {
        let mut linker = Linker::new(component.engine());
        wasmtime_wasi::p2::add_to_linker_async(&mut linker)?;
        wasmtime_wasi_http::p2::add_only_http_to_linker_async(&mut linker)?;
        #[cfg(windows)]
        windows::add_to_linker(&mut linker)?;
        Ok(Self {
            component: linker.instantiate_pre(component)?,
            settings,
            memory_megabytes,
            outbound: Outbound::default(),
            directories: Vec::new(),
            #[cfg(windows)]
            lock_file: None,
        })
    }

    pub(crate) fn grant_network(&mut self, outbound: Outbound) {
        self.outbound = outbound;
    }

    pub(crate) fn grant_state(&mut self, directory: PathBuf) {
        #[cfg(windows)]
        self.lock_file.replace(directory.join(windows::LOCK_FILE));
        self.directories.push((directory, "/state"));
    }

    pub(crate) fn grant_output(&mut self, directory: PathBuf) {
        self.directories.push((directory, "/out"));
    }

    /// Asks the component for its outbound policy. The inner error describes invalid settings.
    pub(crate) async fn required_policy(&self) -> Result<Result<Policy, String>> {
        let (mut store, server) = self.server().await?;
        let handler = server.audiobookshelf_mcp_handler();
        let policy = match handler.call_required_origins(&mut store).await? {
            Ok(origins) => Policy::new(origins)?,
            Err(message) => return Ok(Err(message)),
        };
        let needs_public_web = handler.call_needs_public_web(&mut store).await?;
        Ok(Ok(policy.with_public_web(needs_public_web)))
    }

    /// Finishes the background work that an earlier run left.
    pub(crate) async fn run_pending(&self) -> Result<()> {
        let (mut store, server) = self.server().await?;
        let handler = server.audiobookshelf_mcp_handler();
        while handler
            .call_run_pending(&mut store, PENDING_BUDGET_MS)
            .await?
        {}
        Ok(())
    }

    /// Runs the component as a command, on this process's stdout.
    pub(crate) async fn run(&self, arguments: &[&str]) -> Result<ExitCode> {
        let mut wasi = WasiCtx::builder();
        wasi.inherit_stdout();
        self.run_with(wasi, arguments).await
    }

    /// Runs the component as a command, on the stdin and stdout that `wasi` has. A trap is an error.
    pub(crate) async fn run_with(
        &self,
        mut wasi: WasiCtxBuilder,
        arguments: &[&str],
    ) -> Result<ExitCode> {
        wasi.arg("audiobookshelf-mcp").args(arguments);
        let mut store = self.store(&mut wasi)?;
        let command = CommandPre::new(self.component.clone())?;
        let command = command.instantiate_async(&mut store).await?;
        match command.wasi_cli_run().call_run(&mut store).await {
            Ok(Ok(())) => Ok(ExitCode::SUCCESS),
            Ok(Err(())) => Ok(ExitCode::FAILURE),
            Err(error) => match error.downcast_ref::<I32Exit>() {
                Some(&I32Exit(status)) => Ok(u8::try_from(status)?.into()),
                None => Err(error).context("the component failed"),
            },
        }
    }

    /// Creates an instance that answers HTTP requests, one at a time.
    pub(crate) async fn http_handler(&self) -> Result<(Store<Guest>, Proxy)> {
        let mut store = self.store(&mut WasiCtx::builder())?;
        let proxy = ProxyPre::new(self.component.clone())?;
        let proxy = proxy.instantiate_async(&mut store).await?;
        Ok((store, proxy))
    }

    async fn server(&self) -> Result<(Store<Guest>, bindings::Server)> {
        let mut store = self.store(&mut WasiCtx::builder())?;
        let server = bindings::ServerPre::new(self.component.clone())?;
        let server = server.instantiate_async(&mut store).await?;
        Ok((store, server))
    }

    fn store(&self, wasi: &mut WasiCtxBuilder) -> Result<Store<Guest>> {
        wasi.envs(&self.settings).inherit_stderr();
        wasi.allow_tcp(false).allow_udp(false);
        // A read of the store is a dozen small file operations, each far quicker than a change of thread.
        wasi.allow_blocking_current_thread(true);
        for (directory, path) in &self.directories {
            wasi.preopened_dir(directory, path, FsPerms::ReadWrite)
                .with_context(|| format!("{} cannot be opened", directory.display()))?;
        }
        let guest = Guest {
            wasi: wasi.build(),
            http: WasiHttpCtx::new(),
            table: ResourceTable::new(),
            outbound: self.outbound.clone(),
            memory: MemoryUse {
                bytes: 0,
                max_megabytes: self.memory_megabytes,
            },
            #[cfg(windows)]
            lock_file: self.lock_file.clone(),
        };
        let mut store = Store::new(self.component.engine(), guest);
        store.limiter(|guest| &mut guest.memory);
        Ok(store)
    }
}

/// The host's side of one instance.
pub(crate) struct Guest {
    wasi: WasiCtx,
    http: WasiHttpCtx,
    table: ResourceTable,
    outbound: Outbound,
    memory: MemoryUse,
    #[cfg(windows)]
    lock_file: Option<PathBuf>,
}

impl Guest {
    pub(crate) fn memory_bytes(&self) -> usize {
        self.memory.bytes
    }
}

#[cfg(windows)]
impl windows::LockedState for Guest {
    fn lock_file(&self) -> Option<PathBuf> {
        self.lock_file.clone()
    }
}

impl WasiView for Guest {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        WasiCtxView {
            ctx: &mut self.wasi,
            table: &mut self.table,
        }
    }
}

impl WasiHttpView for Guest {
    fn http(&mut self) -> WasiHttpCtxView<'_> {
        WasiHttpCtxView {
            ctx: &mut self.http,
            table: &mut self.table,
            hooks: &mut self.outbound,
        }
    }
}

struct MemoryUse {
    bytes: usize,
    max_megabytes: u16,
}

impl ResourceLimiter for MemoryUse {
    fn memory_growing(&mut self, current: usize, desired: usize, _: Option<usize>) -> Result<bool> {
        let total = self.bytes.saturating_add(desired - current);
        let allowed = total.div_ceil(1 << 20) <= self.max_megabytes.into();
        if allowed {
            self.bytes = total;
        } else {
            eprintln!(
                "audiobookshelf-mcp: an instance needs more than {} MB of memory. MCP_MEMORY_MB sets that limit.",
                self.max_megabytes
            );
        }
        Ok(allowed)
    }

    fn table_growing(&mut self, _: usize, _: usize, _: Option<usize>) -> Result<bool> {
        Ok(true)
    }
}
