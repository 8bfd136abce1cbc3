//! The component: three exports, and the ports on WASI 0.2.

mod background;
mod check;
mod client;
mod command;
mod embedded;
mod export;
mod handover;
mod incoming;
mod stdio;
mod system;

use std::rc::Rc;
use std::time::Duration;

use wstd::runtime::block_on;

use self::background::{Background, JobQueue};
use self::client::WasiHttp;
use self::system::System;
use super::directory_store::DirectoryStore;
use crate::config::{Config, ConfigError};
use crate::mcp::Server;
use crate::ports::{Limits, Network, Ports};

const STATE_DIRECTORY: &str = "/state";
/// How long a sweep may hold up whatever else an instance has to do.
const SWEEP_SLICE: Duration = Duration::from_millis(50);

fn config() -> Result<Config, ConfigError> {
    Config::from_vars(wasi::cli::environment::get_environment())
}

fn store() -> DirectoryStore {
    DirectoryStore::new(STATE_DIRECTORY, Rc::new(System), Rc::new(System))
}

fn ports(config: Option<&Config>) -> Ports {
    let features = std::env::var("MCP_HOST_FEATURES").unwrap_or_default();
    let host_has = |feature| features.split(',').any(|listed| listed.trim() == feature);
    Ports {
        http: Rc::new(WasiHttp),
        store: Rc::new(store()),
        scheduler: Rc::new(config.map(JobQueue::of).unwrap_or_default()),
        clock: Rc::new(System),
        random: Rc::new(System),
        log: Rc::new(System),
        network: Network {
            can_skip_certificate_check: host_has("insecure-tls"),
            is_edge: false,
            reaches_public_names_only: false,
            checks_addresses: host_has("public-web"),
        },
        limits: Limits::default(),
        has_command_line: true,
    }
}

fn server() -> Result<Rc<Server>, ConfigError> {
    let config = config()?;
    let ports = ports(Some(&config));
    Server::new(config, ports).map(Rc::new)
}

/// Does background work for about `budget`, and returns whether more is left.
fn run_pending(budget: Duration) -> bool {
    let background = server().ok().and_then(|server| Background::of(&server));
    let has_steps = background.is_some_and(|background| block_on(background.step_all(budget)));
    store().sweep(budget.min(SWEEP_SLICE)) || has_steps
}
