//! One tool call, from its arguments to its result and its line in the log.

use std::cell::Cell;
use std::rc::Rc;

use jiff::Timestamp;
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

use super::gate::{Gate, Verdict};
use super::result::ToolResult;
use super::{Dialog, Peer, Request, Server, budget};
use crate::error::{Error, Result};
use crate::ports::Ports;
use crate::tools::{Context, ReportProgress, Scope, Tool, UNTRUSTED_SOURCE};

/// A shorter value could be an ordinary word, and is only removed from error bodies.
const SHORTEST_SECRET_IN_RESULTS: usize = 16;

pub enum Outcome {
    Result(ToolResult),
    /// A failure that authorizing again would cure.
    Denied(ToolResult, Error),
    Ask(Dialog),
}

pub async fn call(server: &Server, tool: &Tool, request: &Request, peer: &Peer) -> Outcome {
    let mut log = CallLog {
        ports: &server.ports,
        tool: tool.name,
        started: server.ports.clock.now(),
        outcome: "cancelled".into(),
    };
    match run(server, tool, request, peer).await {
        Ok((label, outcome)) => {
            log.outcome = label.into();
            outcome
        }
        Err(error) => {
            log.outcome = json!(error.code);
            let result = failure(tool, &error);
            if error.calls_for_authorization() {
                return Outcome::Denied(result, error);
            }
            Outcome::Result(result)
        }
    }
}

async fn run(
    server: &Server,
    tool: &Tool,
    request: &Request,
    peer: &Peer,
) -> Result<(&'static str, Outcome)> {
    peer.caller.require(tool.scope)?;
    let cx = Context::new(
        server.config.clone(),
        server.ports.clone(),
        peer.caller.clone(),
        progress(request, peer),
    )?;
    let cx = Rc::new(cx);
    let arguments =
        tool.clean_arguments(request.params.get("arguments").cloned().unwrap_or_default())?;
    let work = plan_and_act(server, tool, request, peer, cx, arguments);
    if tool.scope == Scope::LibraryWrite {
        server.turns.take(work).await
    } else {
        work.await
    }
}

async fn plan_and_act(
    server: &Server,
    tool: &Tool,
    request: &Request,
    peer: &Peer,
    cx: Rc<Context>,
    mut arguments: Map<String, Value>,
) -> Result<(&'static str, Outcome)> {
    let token = arguments.shift_remove("confirm_token");
    let plan = tool.plan(cx.clone(), arguments.clone()).await?;
    if let Some(proposal) = &plan.proposal {
        let gate = Gate::new(server, peer, tool, &arguments, proposal);
        match gate
            .decide(request, token.as_ref().and_then(Value::as_str))
            .await?
        {
            Verdict::Proceed => {}
            Verdict::Ask(dialog) => return Ok(("confirmation_required", Outcome::Ask(dialog))),
            Verdict::Repeat(prompt) => {
                return Ok((
                    "confirmation_required",
                    Outcome::Result(ToolResult::of(&prompt, false)),
                ));
            }
        }
    }
    let json = within_limits(plan.action.await?, &cx, tool, arguments);
    Ok((
        "ok",
        Outcome::Result(ToolResult {
            json,
            image: cx.take_image(),
            is_error: false,
        }),
    ))
}

fn within_limits(
    json: Box<RawValue>,
    cx: &Context,
    tool: &Tool,
    arguments: Map<String, Value>,
) -> Box<RawValue> {
    let json = match cx.abs.redacted(json.get(), SHORTEST_SECRET_IN_RESULTS) {
        Some(redacted) => RawValue::from_string(redacted).unwrap_or_default(),
        None => json,
    };
    budget::fit(json, tool, arguments)
}

fn failure(tool: &Tool, error: &Error) -> ToolResult {
    // A message can quote Audiobookshelf, and candidates are names from the library.
    let result = if tool.is_untrusted || !error.candidates.is_empty() {
        json!({"untrusted": true, "source": UNTRUSTED_SOURCE, "error": error})
    } else {
        json!({"error": error})
    };
    ToolResult::of(&result, true)
}

/// Sends progress notifications, if the request asked for them. Each must show more than the last.
pub(super) fn progress(request: &Request, peer: &Peer) -> ReportProgress {
    let token = request.meta("progressToken");
    let token = token.filter(|token| token.is_string() || token.is_number());
    let (token, outbox, reported) = (token.cloned(), peer.outbox.clone(), Cell::new(None));
    Box::new(move |done, total, message| {
        if let Some(token) = &token
            && Some(done) > reported.get()
        {
            reported.set(Some(done));
            let params = json!({"progressToken": token, "progress": done, "total": total, "message": message});
            let notification =
                json!({"jsonrpc": "2.0", "method": "notifications/progress", "params": params});
            let _ = outbox.unbounded_send(notification.to_string());
        }
    })
}

/// Writes when dropped, so that a cancelled call has its line too. It holds no arguments.
struct CallLog<'a> {
    ports: &'a Ports,
    tool: &'static str,
    started: Timestamp,
    outcome: Value,
}

impl Drop for CallLog<'_> {
    fn drop(&mut self) {
        let duration_ms = self.ports.clock.since(self.started).as_millis() as u64;
        let line = json!({"event": "tool_call", "tool": self.tool, "outcome": self.outcome, "durationMs": duration_ms});
        self.ports.log.line(&line.to_string());
    }
}
