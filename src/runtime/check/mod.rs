//! The `check` command: tries everything that the settings name.

use std::fmt;
use std::rc::Rc;

use crate::abs::records::ServerStatus;
use crate::auth::{ApiKey, Caller};
use crate::config::{Config, ConfigError, Secret};
use crate::error::{Code, Error, Result};
use crate::mcp::{CONFIRMATION_LIFETIME, Server};
use crate::narration::{check_library, check_provider};
use crate::oauth::paths;
use crate::ports::Key;
use crate::strings::count;
use crate::tools::{Access, Context};
use crate::transcription;

const LIBRARY: &str = "Narration library";

/// The outcome of one test, as a line of the report.
pub struct Finding {
    status: Status,
    subject: String,
    text: String,
}

#[derive(PartialEq)]
enum Status {
    Ok,
    Fix,
    Skipped,
}

impl Finding {
    fn new(status: Status, subject: &str, text: impl Into<String>) -> Self {
        Self {
            status,
            subject: subject.into(),
            text: text.into(),
        }
    }

    fn of(subject: &str, outcome: Result<String>) -> Self {
        match outcome {
            Ok(text) => Self::new(Status::Ok, subject, text),
            Err(error) => Self::new(Status::Fix, subject, error.message),
        }
    }

    pub fn needs_fixing(&self) -> bool {
        self.status == Status::Fix
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mark = match self.status {
            Status::Ok => "ok",
            Status::Fix => "FIX",
            Status::Skipped => "--",
        };
        write!(formatter, "{mark:<4}{}: {}", self.subject, self.text)
    }
}

/// Passes each finding to `show` as soon as it is known.
pub async fn run(server: Result<Rc<Server>, ConfigError>, show: &mut dyn FnMut(Finding)) {
    let server = match server {
        Ok(server) => server,
        Err(error) => return show(Finding::new(Status::Fix, "Settings", error.to_string())),
    };
    let config = &server.config;
    let connection = connect(&server, show).await;
    if let Some(fault) = &config.sign_in_fault {
        show(Finding::new(Status::Fix, "Sign-in", fault.to_string()));
    }
    if let Some(base_url) = config.base_url() {
        show(sign_in(base_url, connection.status.as_ref()));
    }
    for provider in &config.narration.providers {
        let outcome = check_provider(&config.narration, &server.ports, provider).await;
        show(Finding::of(
            &format!("Speech provider {}", provider.name),
            outcome,
        ));
    }
    if let Some(named) = &config.narration.library {
        show(library(config, connection.with_key.as_ref(), named).await);
    }
    if let Some(settings) = &config.transcription {
        let outcome = transcription::check_provider(&server.ports, settings).await;
        show(Finding::of("Transcription", outcome));
    }
    let has_writes = server
        .tools()
        .iter()
        .any(|tool| tool.access != Access::Read);
    if config.sign_in.is_some() || config.transcription.is_some() || has_writes {
        show(Finding::of("State", state(&server).await));
    }
}

/// What later tests need from Audiobookshelf. A field is `None` if its own test did not pass.
#[derive(Default)]
struct Connection {
    status: Option<ServerStatus>,
    with_key: Option<Context>,
}

async fn connect(server: &Server, show: &mut dyn FnMut(Finding)) -> Connection {
    let mut connection = Connection::default();
    let cx = match operator_context(server) {
        Ok(cx) => cx,
        Err(error) => {
            show(Finding::of("Settings", Err(error)));
            return connection;
        }
    };
    let tools = count(server.tools().len(), "tool", "tools");
    let warning = server.warning().map(|warning| format!(". {warning}"));
    show(Finding::of(
        "Settings",
        Ok(tools + &warning.unwrap_or_default()),
    ));
    let version = supported_status(&cx).await.map(|status| {
        let status = connection.status.insert(status);
        format!(
            "version {} at {}",
            status.server_version,
            cx.abs.upstream().url
        )
    });
    show(Finding::of("Audiobookshelf", version));
    if connection.status.is_some() && server.config.api_key.is_some() {
        let access = access(&cx).await;
        connection.with_key = access.is_ok().then_some(cx);
        show(Finding::of("API key", access));
    }
    connection
}

fn operator_context(server: &Server) -> Result<Context> {
    let mut caller = Caller::operator(&server.config, "");
    if server.config.sign_in.is_some() {
        // People bring their own credentials, and the status route needs none.
        caller
            .credential
            .get_or_insert_with(|| Rc::new(ApiKey(Secret::new("none"))));
    }
    Context::new(
        server.config.clone(),
        server.ports.clone(),
        caller.into(),
        Box::new(|_, _, _| ()),
    )
}

async fn supported_status(cx: &Context) -> Result<ServerStatus> {
    let status = cx.abs.status().await?;
    if status.is_at_least(2, 26) {
        return Ok(status);
    }
    let message = format!(
        "version {} has no API keys. Upgrade it to 2.26.0 or later.",
        status.server_version
    );
    Err(Error::new(Code::NotConfigured, message))
}

async fn access(cx: &Context) -> Result<String> {
    let (user, libraries) = (cx.abs.me().await?, cx.abs.libraries().await?);
    Ok(format!(
        "acts as {:?}, who sees {}",
        user.username,
        count(libraries.len(), "library", "libraries")
    ))
}

fn sign_in(base_url: &str, status: Option<&ServerStatus>) -> Finding {
    let Some(status) = status else {
        let text = "not tested, because it needs Audiobookshelf";
        return Finding::new(Status::Skipped, "Sign-in", text);
    };
    let text = format!(
        "apps connect to {base_url}{}, and Audiobookshelf offers the methods {:?}",
        paths::RESOURCE,
        status.auth_methods
    );
    Finding::new(Status::Ok, "Sign-in", text)
}

async fn library(config: &Config, cx: Option<&Context>, named: &str) -> Finding {
    if !config.narration.is_on() {
        let text = "NARRATION_LIBRARY has no effect until SPEECH_PROVIDERS is set.";
        return Finding::new(Status::Fix, LIBRARY, text);
    }
    let Some(cx) = cx else {
        let text = "not tested, because that needs a working AUDIOBOOKSHELF_API_KEY";
        return Finding::new(Status::Skipped, LIBRARY, text);
    };
    // With sign-in, other people may be the ones who upload.
    let is_only_user = config.sign_in.is_none();
    if is_only_user && cx.abs.me().await.is_ok_and(|user| !user.may("upload")) {
        let text = "The key's user needs the upload permission, which an administrator gives under Settings → Users.";
        return Finding::new(Status::Fix, LIBRARY, text);
    }
    Finding::of(LIBRARY, check_library(&cx.abs, named).await)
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

#[cfg(test)]
mod tests;
