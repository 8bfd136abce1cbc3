//! The ways to run the server, and the command for each.

use std::collections::BTreeMap;
use std::env;
use std::path::{Path, PathBuf};

use tokio::process::Command;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Runtime {
    Program,
    ProgramHttp,
    WasmtimeRun,
    WasmtimeServe,
    /// The example host, which passes lines to the WIT export one call at a time.
    Embed,
    Workerd,
}

/// What a runtime is started with.
pub(super) struct Setup<'a> {
    pub settings: &'a BTreeMap<String, String>,
    pub state: Option<&'a Path>,
    /// For HTTP. 0 picks a free one.
    pub port: u16,
}

impl Runtime {
    const NAMES: [(&str, Self); 6] = [
        ("program", Self::Program),
        ("program-http", Self::ProgramHttp),
        ("wasmtime-run", Self::WasmtimeRun),
        ("wasmtime-serve", Self::WasmtimeServe),
        ("embed", Self::Embed),
        ("workerd", Self::Workerd),
    ];

    /// The one that `TEST_RUNTIME` names.
    pub fn chosen() -> Self {
        let name = env::var("TEST_RUNTIME").unwrap_or_else(|_| "program".into());
        let known = Self::NAMES.iter().find(|(known, _)| *known == name);
        known
            .unwrap_or_else(|| {
                panic!(
                    "TEST_RUNTIME must be one of {:?}",
                    Self::NAMES.map(|(name, _)| name)
                )
            })
            .1
    }

    /// For an HTTP runtime, the text that precedes its address in its log once it is listening.
    pub(super) fn announcement(self) -> Option<&'static str> {
        match self {
            Self::ProgramHttp | Self::Workerd => Some("Listening on http://"),
            Self::WasmtimeServe => Some("Serving HTTP on http://"),
            Self::Program | Self::WasmtimeRun | Self::Embed => None,
        }
    }

    pub fn is_http(self) -> bool {
        self.announcement().is_some()
    }

    /// The file that it compiles, and caches, on its first start.
    pub(super) fn compiles(self) -> Option<PathBuf> {
        matches!(self, Self::WasmtimeRun | Self::WasmtimeServe | Self::Embed).then(component)
    }

    pub(super) fn command(self, setup: &Setup) -> Command {
        let address = format!("127.0.0.1:{}", setup.port);
        let mut command = match self {
            Self::Program => the_program(setup, &[]),
            Self::ProgramHttp => the_program(setup, &["serve", "--listen", &address]),
            Self::WasmtimeRun => wasmtime(setup, &["run", "-Shttp"], &component()),
            // The wasmtime that the scripts install is built without the pooling allocator.
            Self::WasmtimeServe => wasmtime(
                setup,
                &[
                    "serve",
                    "-Scli",
                    "-Opooling-allocator=n",
                    "--addr",
                    &address,
                ],
                &component(),
            ),
            Self::Workerd => workerd(setup),
            Self::Embed => {
                let mut command = isolated(built("release/examples/embed"));
                command.arg(component()).args(setup.state);
                command
            }
        };
        command.envs(setup.settings);
        command
    }
}

fn the_program(setup: &Setup, arguments: &[&str]) -> Command {
    let mut command = isolated(program());
    command
        .args(arguments)
        .envs(setup.state.map(|state| ("MCP_STATE_DIR", state)));
    command
}

pub(super) fn wasmtime(setup: &Setup, arguments: &[&str], component: &Path) -> Command {
    let mut command = isolated(tool("wasmtime"));
    command.args(arguments);
    if let Some(state) = setup.state {
        command
            .arg("--dir")
            .arg(format!("{}::/state", state.display()));
    }
    command
        .args(setup.settings.keys().flat_map(|name| ["--env", name]))
        .arg(component);
    command
}

fn workerd(setup: &Setup) -> Command {
    let mut command = isolated(Path::new(env!("CARGO_MANIFEST_DIR")).join("workerd/serve"));
    command.args(["worker", &setup.port.to_string()]);
    command.arg(setup.state.unwrap_or(Path::new("")));
    command.args(setup.settings.keys());
    command
}

/// The developer's own settings must not reach a server under test.
fn isolated(executable: PathBuf) -> Command {
    let kept = ["PATH", "HOME", "XDG_CACHE_HOME", "SSL_CERT_FILE"]
        .map(|name| Some((name, env::var_os(name)?)));
    let mut command = Command::new(executable);
    command.env_clear().envs(kept.into_iter().flatten());
    // Without this, the program would take the machine's time zone.
    command.env("MCP_HOST_TIME_ZONE", "UTC");
    command
}

pub(super) fn target_directory() -> PathBuf {
    let workspace = Path::new(env!("CARGO_MANIFEST_DIR"))
        .parent()
        .expect("a workspace");
    workspace.join(env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()))
}

fn built(path: &str) -> PathBuf {
    let path = target_directory().join(path);
    assert!(
        path.exists(),
        "{} is missing: run scripts/build",
        path.display()
    );
    path
}

pub fn program() -> PathBuf {
    built("release/audiobookshelf-mcp")
}

fn component() -> PathBuf {
    built("wasm32-wasip2/release/audiobookshelf_mcp.wasm")
}

/// A tool that the repository's scripts installed, or else one on the `PATH`.
fn tool(name: &str) -> PathBuf {
    let cache = env::var_os("XDG_CACHE_HOME")
        .map(PathBuf::from)
        .or_else(|| Some(env::home_dir()?.join(".cache")));
    let installed = cache.map(|cache| cache.join("audiobookshelf-mcp/tools/bin").join(name));
    installed
        .filter(|path| path.exists())
        .unwrap_or_else(|| name.into())
}

/// Makes a test for each of the given runtimes out of each `async fn(Runtime)` named.
#[macro_export]
macro_rules! on_runtimes {
    ([$($module:ident: $runtime:ident),+] $tests:tt) => {
        $($crate::on_runtimes!(@one $module $runtime $tests);)+
    };
    (@one $module:ident $runtime:ident [$($test:ident),+ $(,)?]) => {
        mod $module {
            $(#[tokio::test]
            async fn $test() {
                super::$test($crate::harness::Runtime::$runtime).await;
            })+
        }
    };
}
