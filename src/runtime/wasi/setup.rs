//! Builds the settings, ports and server from the component's environment.

use std::rc::Rc;

use super::background::JobQueue;
use super::client::WasiHttp;
use super::state::store;
use super::system::System;
use crate::config::{Config, ConfigError};
use crate::mcp::Server;
use crate::ports::{Limits, Network, Ports};

pub(super) fn config() -> Result<Config, ConfigError> {
    Config::from_vars(wasi::cli::environment::get_environment())
}

pub(super) fn ports(config: Option<&Config>) -> Ports {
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
            reaches_public_names_only: false,
            checks_addresses: host_has("public-web"),
        },
        limits: Limits::default(),
        has_command_line: true,
    }
}

pub(super) fn server() -> Result<Rc<Server>, ConfigError> {
    let config = config()?;
    let ports = ports(Some(&config));
    Server::new(config, ports).map(Rc::new)
}
