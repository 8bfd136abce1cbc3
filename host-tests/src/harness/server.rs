//! The server under test: its settings, its state directory and its processes.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::process::Output;
use std::sync::Arc;

use serde_json::json;
use tempfile::TempDir;

use super::process::{Log, Process};
use super::runtime::{Setup, target_directory, wasmtime};
use super::{Client, Profile, RawHttp, RawStdio, Runtime, checks, modern, patiently};
use crate::mock::{Mock, lock, speech};

/// The `MCP_AUTH_TOKEN` of an HTTP server, unless a test sets another.
pub const MCP_TOKEN: &str = "test-mcp-token-0123456789abcdefghijklmnop";

/// Settings for a server. Clones share the state directory, so they are instances of one deployment.
#[derive(Clone)]
pub struct Launch {
    runtime: Runtime,
    settings: BTreeMap<String, String>,
    secrets: Vec<String>,
    state: Option<Arc<TempDir>>,
    port: u16,
}

impl Launch {
    pub fn new(runtime: Runtime) -> Self {
        let state = Some(Arc::new(TempDir::new().expect("a temporary directory")));
        let mut launch = Self {
            runtime,
            settings: BTreeMap::new(),
            secrets: Vec::new(),
            state,
            port: 0,
        };
        // What a Worker gets. Local workerd does not hold it to that, so the program stands in.
        if matches!(runtime, Runtime::Program | Runtime::ProgramHttp) {
            launch = launch.set("MCP_MEMORY_MB", "128");
        }
        if runtime.is_http() {
            launch.secret("MCP_AUTH_TOKEN", MCP_TOKEN)
        } else {
            launch
        }
    }

    pub fn set(mut self, name: &str, value: &str) -> Self {
        self.settings.insert(name.into(), value.into());
        self
    }

    pub fn unset(mut self, name: &str) -> Self {
        self.settings.remove(name);
        self
    }

    pub fn secret(self, name: &str, value: &str) -> Self {
        self.set(name, value).never_shown(value)
    }

    /// Fails the test if `secret` appears in a result or in the log.
    pub fn never_shown(mut self, secret: &str) -> Self {
        assert!(!secret.is_empty(), "an empty secret");
        self.secrets.push(secret.into());
        self
    }

    /// Switches narration on, uploads included.
    pub fn narrating_with(self, provider: &Mock) -> Self {
        self.set("SPEECH_PROVIDERS", "mock")
            .set("SPEECH_MOCK_URL", &format!("{}/v1", provider.ids.url))
            .secret("SPEECH_MOCK_API_KEY", speech::KEY)
            .set("SPEECH_MOCK_MODELS", "small,large")
            .set("SPEECH_MOCK_VOICES", "ann,bob")
            .set("NARRATION_LIBRARY", "audiobooks")
    }

    pub fn without_state(self) -> Self {
        Self {
            state: None,
            ..self
        }
    }

    /// Takes the state directory of another launch.
    pub fn sharing_state(self, other: &Self) -> Self {
        Self {
            state: other.state.clone(),
            ..self
        }
    }

    pub fn state_directory(&self) -> Option<&Path> {
        self.state.as_deref().map(TempDir::path)
    }

    pub fn port(self, port: u16) -> Self {
        Self { port, ..self }
    }

    fn setup(&self) -> Setup<'_> {
        Setup {
            settings: &self.settings,
            state: self.state_directory(),
            port: self.port,
        }
    }

    fn command(&self) -> tokio::process::Command {
        self.runtime.command(&self.setup())
    }

    pub async fn start(&self) -> Server {
        self.try_start()
            .await
            .unwrap_or_else(|log| panic!("the server did not start:\n{log}"))
    }

    async fn try_start(&self) -> Result<Server, String> {
        warm(self.runtime).await;
        let log = Log::default();
        let mut listener = None;
        if let Some(announcement) = self.runtime.announcement() {
            let process = Process::spawn(self.command(), &log);
            let address = process
                .address(announcement)
                .await
                .ok_or_else(|| lock(&log).clone())?;
            listener = Some((process, format!("http://{address}")));
        }
        Ok(Server(Arc::new(Running {
            launch: self.clone(),
            log,
            listener,
        })))
    }

    /// A current client with dialogs, connected to a new server.
    pub async fn connect(&self) -> Client {
        self.connect_as(Profile::default()).await
    }

    pub async fn connect_as(&self, profile: Profile) -> Client {
        self.start().await.connect_as(profile).await
    }

    /// What a server says when these settings stop it from serving.
    ///
    /// A runtime that starts the component for each request can only say so in its answer and its log.
    pub async fn refusal(&self) -> String {
        let said = match self.try_start().await {
            Err(log) => log,
            Ok(server) if self.runtime.is_http() => {
                let response = server
                    .http()
                    .post(&modern(1, "tools/list", json!({})))
                    .await;
                assert!(
                    response.status().is_server_error(),
                    "it served with status {}",
                    response.status()
                );
                response.text().await.expect("a body") + &server.log()
            }
            Ok(server) => {
                assert!(
                    !server.spawn().finish().await.success(),
                    "it started: {}",
                    server.log()
                );
                server.log()
            }
        };
        checks::no_secrets(&said, &self.secrets);
        said
    }

    /// Runs one of the program's commands, such as `check`, to its end: its success and all that it printed.
    pub async fn run(&self, arguments: &[&str]) -> (bool, String) {
        let mut command = self.command();
        let output = command
            .args(arguments)
            .stdin(std::process::Stdio::null())
            .kill_on_drop(true)
            .output();
        let Output {
            status,
            stdout,
            stderr,
        } = patiently("the command", output).await.expect("it ran");
        let printed = String::from_utf8([stdout, stderr].concat()).expect("UTF-8");
        checks::no_secrets(&printed, &self.secrets);
        (status.success(), printed)
    }

    /// Makes one `call` of a function of `component`, in a wasmtime of its own, and returns its stdout.
    pub async fn invoke(&self, component: &Path, call: &str) -> String {
        // The calls are short, so compiling quickly matters more than running quickly.
        let quickly = ["-Oopt-level=0", "-Oregalloc-algorithm=single-pass"];
        let arguments = [&["run", "-Shttp", "--invoke", call], &quickly[..]].concat();
        let mut command = wasmtime(&self.setup(), &arguments, component);
        let output = command.envs(&self.settings).kill_on_drop(true).output();
        let output = patiently(call, output).await.expect("it ran");
        let [stdout, log] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).expect("UTF-8"));
        checks::no_secrets(&[&*stdout, &log].concat(), &self.secrets);
        assert!(output.status.success(), "{call}: {log}");
        stdout
    }
}

/// Lets one test compile the component into the runtime's cache while the others wait.
async fn warm(runtime: Runtime) {
    let Some(component) = runtime.compiles() else {
        return;
    };
    let built = format!(
        "{:?}",
        fs::metadata(component).and_then(|file| file.modified())
    );
    let path = target_directory().join(format!("warmed-{runtime:?}"));
    let mut stamp = File::options()
        .create(true)
        .append(true)
        .open(&path)
        .expect("a stamp file");
    let locked = stamp.try_clone().expect("a second handle");
    tokio::task::spawn_blocking(move || locked.lock())
        .await
        .expect("no panic")
        .expect("a file lock");
    if fs::read_to_string(&path).is_ok_and(|warmed| warmed == built) {
        return;
    }
    let launch = Launch::new(runtime);
    let mut process = Process::spawn(launch.command(), &Log::default());
    match runtime.announcement() {
        Some(announcement) => drop(process.address(announcement).await),
        None => drop(process.finish().await),
    }
    stamp
        .set_len(0)
        .and_then(|()| stamp.write_all(built.as_bytes()))
        .expect("a writable stamp");
}

/// On HTTP, one process. On stdio, each connection starts its own.
#[derive(Clone)]
pub struct Server(Arc<Running>);

struct Running {
    launch: Launch,
    log: Log,
    listener: Option<(Process, String)>,
}

impl Server {
    pub async fn connect_as(&self, profile: Profile) -> Client {
        Client::connect(self.clone(), profile).await
    }

    pub fn stdio(&self) -> RawStdio {
        RawStdio::new(self.clone())
    }

    pub fn http(&self) -> RawHttp {
        RawHttp::new(self.clone())
    }

    /// Such as `http://127.0.0.1:8080`. `None` on stdio.
    pub fn origin(&self) -> Option<&str> {
        self.0.listener.as_ref().map(|(_, origin)| origin.as_str())
    }

    /// Of an HTTP server.
    pub fn process_id(&self) -> u32 {
        self.0.listener.as_ref().expect("an HTTP runtime").0.id()
    }

    /// All that its processes have written to standard error.
    pub fn log(&self) -> String {
        lock(&self.0.log).clone()
    }

    pub(super) fn spawn(&self) -> Process {
        assert!(self.origin().is_none(), "not a stdio runtime");
        Process::spawn(self.0.launch.command(), &self.0.log)
    }

    pub(super) fn token(&self) -> Option<String> {
        self.0.launch.settings.get("MCP_AUTH_TOKEN").cloned()
    }

    pub(super) fn secrets(&self) -> &[String] {
        &self.0.launch.secrets
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let log = lock(&self.log);
        if std::thread::panicking() {
            eprintln!("log of {:?}:\n{log}", self.launch.runtime);
        } else {
            checks::no_secrets(&log, &self.launch.secrets);
        }
    }
}
