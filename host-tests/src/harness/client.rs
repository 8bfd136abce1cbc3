//! The official Rust SDK as the client. Every result passes `checks` before a test sees it.

use std::sync::{Arc, Mutex};

use rmcp::service::{ClientLifecycleMode, ClientServiceExt, RunningService};
use rmcp::transport::StreamableHttpClientTransport;
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use rmcp::{RoleClient, ServiceError};
use serde::Deserialize;
use serde_json::{Value, from_value, json};

use super::dialog::{Person, Script};
use super::process::Process;
use super::{Answer, REVISIONS, Server, checks, http_client, patiently};
use crate::json::Json;
use crate::mock::lock;

/// What a client says about itself.
#[derive(Clone, Copy, Debug)]
pub struct Profile {
    pub revision: &'static str,
    pub dialogs: bool,
}

impl Default for Profile {
    fn default() -> Self {
        Self {
            revision: REVISIONS[0],
            dialogs: true,
        }
    }
}

impl Profile {
    pub const NO_DIALOGS: Self = Self {
        revision: REVISIONS[0],
        dialogs: false,
    };
    /// The newest revision with a handshake.
    pub const HANDSHAKE: Self = Self {
        revision: REVISIONS[1],
        dialogs: true,
    };

    /// The parameters of `initialize`.
    pub(super) fn introduction(self) -> Value {
        json!({
            "protocolVersion": self.revision,
            "capabilities": if self.dialogs { json!({"elicitation": {}}) } else { json!({}) },
            "clientInfo": {"name": "host-tests", "version": "1"},
        })
    }
}

#[derive(Debug)]
pub enum Outcome {
    Done(Value),
    /// Nothing was done: the result holds a `confirm_token`.
    Prompt(Value),
    Failed(Failure),
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Failure {
    pub code: String,
    pub message: String,
    pub retry_after_ms: Option<u64>,
    #[serde(default)]
    pub candidates: Value,
    #[serde(default)]
    pub previous: Value,
    pub undo_token: Option<String>,
}

impl Failure {
    /// Asserts that the message has each of these, in any letter case.
    #[track_caller]
    pub fn mentions(&self, words: &[&str]) -> &Self {
        for word in words {
            assert!(
                self.message.to_lowercase().contains(&word.to_lowercase()),
                "no {word:?} in {self:?}"
            );
        }
        self
    }
}

pub struct Client {
    pub sdk: RunningService<RoleClient, Person>,
    /// The entries of `tools/list`.
    pub tools: Value,
    script: Arc<Mutex<Script>>,
    _process: Option<Process>,
    pub server: Server,
}

impl Client {
    pub(super) async fn connect(server: Server, profile: Profile) -> Self {
        let script = Arc::<Mutex<Script>>::default();
        let person = Person {
            profile,
            script: script.clone(),
        };
        let lifecycle = if profile.revision == REVISIONS[0] {
            ClientLifecycleMode::Discover {
                preferred_versions: from_value(json!([profile.revision])).expect("a revision"),
            }
        } else {
            ClientLifecycleMode::Initialize
        };
        let mut process = None;
        let sdk = patiently("a connection", async {
            let Some(origin) = server.origin() else {
                return person
                    .serve_with_lifecycle(process.insert(server.spawn()).pipes(), lifecycle)
                    .await;
            };
            let mut config =
                StreamableHttpClientTransportConfig::with_uri(format!("{origin}/api/mcp"));
            config.auth_header = server.token();
            person
                .serve_with_lifecycle(
                    StreamableHttpClientTransport::with_client(http_client(), config),
                    lifecycle,
                )
                .await
        });
        let sdk = sdk
            .await
            .unwrap_or_else(|error| panic!("no connection as {profile:?}: {error}"));
        let tools = json!(
            patiently("the tool list", sdk.list_all_tools())
                .await
                .expect("a tool list")
        );
        Self {
            sdk,
            tools,
            script,
            _process: process,
            server,
        }
    }

    pub fn tool_names(&self) -> Vec<&str> {
        self.tools.each("name")
    }

    /// Scripts the answer to the next dialog. A dialog with no scripted answer fails the test.
    pub fn will_answer(&self, answer: Answer) {
        lock(&self.script).answers.push_back(answer);
    }

    /// The text of each dialog shown since the last call of this.
    pub fn take_dialogs(&self) -> Vec<String> {
        std::mem::take(&mut lock(&self.script).asked)
    }

    /// The whole result of `tools/call`, unchecked, or the JSON-RPC error.
    pub async fn call_unchecked(
        &self,
        tool: &str,
        arguments: Value,
    ) -> Result<Value, ServiceError> {
        let parameters = from_value(json!({"name": tool, "arguments": arguments}))
            .expect("an object of arguments");
        patiently(tool, self.sdk.call_tool(parameters))
            .await
            .map(|result| json!(result))
    }

    pub async fn outcome(&self, tool: &str, arguments: Value) -> Outcome {
        let result = self
            .call_unchecked(tool, arguments)
            .await
            .unwrap_or_else(|error| panic!("{tool}: {error}"));
        assert_eq!(
            lock(&self.script).unexpected.take(),
            None,
            "{tool} showed an unexpected dialog"
        );
        let content = checks::content(
            self.tools.entry("name", tool),
            &result,
            self.server.secrets(),
        );
        if content["confirmationRequired"].flag() {
            Outcome::Prompt(content)
        } else if result["isError"].flag() {
            Outcome::Failed(
                from_value(content["error"].clone())
                    .unwrap_or_else(|error| panic!("{error}: {content}")),
            )
        } else {
            Outcome::Done(content)
        }
    }

    /// A call that must succeed.
    pub async fn call(&self, tool: &str, arguments: Value) -> Value {
        match self.outcome(tool, arguments.clone()).await {
            Outcome::Done(content) => content,
            other => panic!("{tool} {arguments} did not succeed: {other:?}"),
        }
    }

    /// A call that must fail.
    pub async fn refused(&self, tool: &str, arguments: Value) -> Failure {
        match self.outcome(tool, arguments.clone()).await {
            Outcome::Failed(failure) => failure,
            other => panic!("{tool} {arguments} was not refused: {other:?}"),
        }
    }

    /// A call that must show one dialog, and succeed on a yes. Gives the result and the dialog's text.
    pub async fn confirmed(&self, tool: &str, arguments: Value) -> (Value, String) {
        self.take_dialogs();
        self.will_answer(Answer::Yes);
        let content = self.call(tool, arguments).await;
        let [dialog] = self
            .take_dialogs()
            .try_into()
            .unwrap_or_else(|all| panic!("{tool} showed {all:?}"));
        (content, dialog)
    }

    /// A call that must answer with a token. Gives the arguments with that token added.
    pub async fn with_token(&self, tool: &str, arguments: Value) -> Value {
        match self.outcome(tool, arguments.clone()).await {
            Outcome::Prompt(prompt) => {
                arguments.with(json!({"confirm_token": prompt["confirm_token"]}))
            }
            other => panic!("{tool} {arguments} gave no token: {other:?}"),
        }
    }
}
