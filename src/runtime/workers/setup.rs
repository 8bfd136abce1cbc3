//! Builds the ports and reads the settings from the Worker's environment.

use std::rc::Rc;
use std::time::Duration;

use wasm_bindgen::JsValue;
use worker::Env;
use worker::js_sys::{Array, JSON, Object};

use super::client::FetchClient;
use super::store::client::PartitionClient;
use super::store::remote::RemoteStore;
use super::system::System;
use super::vpc::{self, Vpc};
use crate::ports::{Limits, Network, Ports};

pub(super) type Variables = Vec<(String, String)>;

pub(super) fn ports(env: &Env) -> Ports {
    let vpc = Vpc::of(env);
    let reaches_public_names_only = vpc.is_none();
    Ports {
        http: Rc::new(FetchClient(vpc)),
        store: Rc::new(RemoteStore(PartitionClient::new(env))),
        scheduler: Rc::new(PartitionClient::new(env)),
        clock: Rc::new(System),
        random: Rc::new(System),
        log: Rc::new(System),
        network: Network {
            can_skip_certificate_check: false,
            reaches_public_names_only,
            // The flag `global_fetch_strictly_public` in wrangler.toml does the checking.
            checks_addresses: true,
        },
        limits: Limits {
            // This is the free plan's limit. A Worker cannot tell which plan it is on.
            requests_per_call: Some(50),
            memory_bytes: Some(128 * 1024 * 1024),
            // An alarm may run for 15 minutes, and a step starts requests during the first two.
            background_wait: Some(Duration::from_secs(12 * 60)),
        },
        has_command_line: false,
    }
}

/// Lists the Worker's variables and secrets.
pub(super) fn variables(env: &Env) -> Variables {
    let entries = Object::entries(&Object::from(JsValue::from(env)));
    let variable = |entry: JsValue| {
        let entry = Array::from(&entry);
        // A service binding treats any method as a remote call, and serializing it may call `toJSON`.
        let name = entry
            .get(0)
            .as_string()
            .filter(|name| name != vpc::BINDING)?;
        Some((name, as_text(&entry.get(1))?))
    };
    entries.into_iter().filter_map(variable).collect()
}

/// In `wrangler.toml`, `AUDIOBOOKSHELF_READ_ONLY = true` is not text, and must not go unread.
fn as_text(value: &JsValue) -> Option<String> {
    if Array::is_array(value) {
        return Some(Array::from(value).join(",").into());
    }
    value
        .as_string()
        .or_else(|| JSON::stringify(value).ok()?.as_string())
}
