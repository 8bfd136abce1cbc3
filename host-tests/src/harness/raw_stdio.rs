//! JSON-RPC by hand, for what an SDK would never send or would hide.

use std::process::ExitStatus;

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::process::{ChildStdin, ChildStdout};

use super::process::Process;
use super::{Profile, Server, checks, patiently};
use crate::json::Json;

/// A request of the revision that has no handshake, from a client without dialogs.
pub fn modern(id: u32, method: &str, params: Value) -> Value {
    let client = Profile::NO_DIALOGS.introduction();
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": client["protocolVersion"],
        "io.modelcontextprotocol/clientCapabilities": client["capabilities"],
        "io.modelcontextprotocol/clientInfo": client["clientInfo"],
    });
    json!({"jsonrpc": "2.0", "id": id, "method": method, "params": json!({"_meta": meta}).with(params)})
}

pub fn initialize(profile: Profile) -> Value {
    json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": profile.introduction()})
}

/// A call as it is sent after a handshake.
pub fn tool_call(id: u32, tool: &str, arguments: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": {"name": tool, "arguments": arguments}})
}

pub struct RawStdio {
    input: Option<ChildStdin>,
    output: Lines<BufReader<ChildStdout>>,
    process: Process,
    server: Server,
}

impl RawStdio {
    pub(super) fn new(server: Server) -> Self {
        let mut process = server.spawn();
        let (output, input) = process.pipes();
        Self {
            input: Some(input),
            output: BufReader::new(output).lines(),
            process,
            server,
        }
    }

    pub fn process_id(&self) -> u32 {
        self.process.id()
    }

    /// Returns the result of `initialize`.
    pub async fn handshake(&mut self, profile: Profile) -> Value {
        let result = self.ask(&initialize(profile)).await["result"].take();
        self.send(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}))
            .await;
        result
    }

    pub async fn send_bytes(&mut self, bytes: &[u8]) {
        let input = self.input.as_mut().expect("input still open");
        patiently("the server to read", input.write_all(bytes))
            .await
            .expect("the server is reading");
    }

    pub async fn send(&mut self, message: &Value) {
        self.send_bytes(format!("{message}\n").as_bytes()).await;
    }

    /// `None` at the end of the output.
    async fn next(&mut self) -> Option<Value> {
        let line = patiently("a message", self.output.next_line())
            .await
            .expect("UTF-8")?;
        checks::no_secrets(&line, self.server.secrets());
        Some(
            serde_json::from_str(&line)
                .unwrap_or_else(|error| panic!("{error} on standard output: {line}")),
        )
    }

    pub async fn receive(&mut self) -> Value {
        self.next()
            .await
            .expect("a message before the end of the output")
    }

    pub async fn ask(&mut self, message: &Value) -> Value {
        self.send(message).await;
        self.receive().await
    }

    /// Closes the server's input. Gives what it still sent, and how it ended.
    pub async fn finish(mut self) -> (Vec<Value>, ExitStatus) {
        self.input = None;
        let mut messages = Vec::new();
        while let Some(message) = self.next().await {
            messages.push(message);
        }
        (messages, self.process.finish().await)
    }
}
