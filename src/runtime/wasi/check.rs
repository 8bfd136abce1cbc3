//! The `check` command: tries the settings, the connection and the state directory.

use std::io::Write;
use std::rc::Rc;

use crate::auth::{ApiKey, Caller};
use crate::config::Secret;
use crate::error::{Code, Error, Result};
use crate::mcp::{CONFIRMATION_LIFETIME, Server};
use crate::oauth::paths;
use crate::ports::Key;
use crate::strings::count;
use crate::tools::{Access, Context};

/// Prints a line for each thing that it tried, and fails if any needs fixing.
pub(super) async fn report(server: &Server) -> Result<(), ()> {
    let mut is_healthy = true;
    let mut show = |subject: &str, outcome: Result<String>| {
        is_healthy &= outcome.is_ok();
        let (mark, text) = outcome.map_or_else(|error| ("FIX", error.message), |text| ("ok", text));
        let _ = writeln!(std::io::stdout(), "{mark:<4}{subject}: {text}");
        mark == "ok"
    };
    let config = &server.config;
    let mut caller = Caller::operator(config, "");
    if config.sign_in.is_some() {
        // People bring their own credentials, and the status route needs none.
        caller
            .credential
            .get_or_insert_with(|| Rc::new(ApiKey(Secret::new("none"))));
    }
    match Context::new(
        server.config.clone(),
        server.ports.clone(),
        caller.into(),
        Box::new(|_, _, _| ()),
    ) {
        Err(error) => drop(show("Settings", Err(error))),
        Ok(cx) => {
            let warning = server
                .warning()
                .map(|warning| format!(". {warning}"))
                .unwrap_or_default();
            show(
                "Settings",
                Ok(count(server.tools().len(), "tool", "tools") + &warning),
            );
            if show("Audiobookshelf", version(&cx).await) && config.api_key.is_some() {
                show("API key", access(&cx).await);
            }
        }
    }
    if let Some(fault) = &config.sign_in_fault {
        show(
            "Sign-in",
            Err(Error::new(Code::NotConfigured, fault.to_string())),
        );
    }
    if let Some(base_url) = config.base_url() {
        show(
            "Sign-in",
            Ok(format!("apps connect to {base_url}{}", paths::RESOURCE)),
        );
    }
    if config.sign_in.is_some()
        || server
            .tools()
            .iter()
            .any(|tool| tool.access != Access::Read)
    {
        show("State", state(server).await);
    }
    if is_healthy { Ok(()) } else { Err(()) }
}

async fn version(cx: &Context) -> Result<String> {
    let status = cx.abs.status().await?;
    let found = format!(
        "version {} at {}",
        status.server_version,
        cx.abs.upstream().url
    );
    if status.is_at_least(2, 26) {
        return Ok(found);
    }
    Err(Error::new(
        Code::NotConfigured,
        format!("{found} has no API keys. Upgrade it to 2.26.0 or later."),
    ))
}

async fn access(cx: &Context) -> Result<String> {
    let (user, libraries) = (cx.abs.me().await?, cx.abs.libraries().await?);
    Ok(format!(
        "acts as {:?}, who sees {}",
        user.username,
        count(libraries.len(), "library", "libraries")
    ))
}

async fn state(server: &Server) -> Result<String> {
    let ports = &server.ports;
    let key = Key::new("check", ports.random.id());
    ports
        .store
        .insert(&key, b"", Some(ports.clock.after(CONFIRMATION_LIFETIME)))
        .await?;
    ports.store.take(&key).await?;
    Ok("can be written".into())
}
