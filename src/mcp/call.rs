//! One tool call, from its arguments to its result and its line in the log.

use std::cell::Cell;
use std::rc::Rc;

use jiff::Timestamp;
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

use super::gate::{Gate, Verdict, require_yes};
use super::result::ToolResult;
use super::{Dialog, Peer, Request, Server, budget};
use crate::abs::WriteBarrier;
use crate::auth::{CredentialRef, Scope};
use crate::error::{Error, Result};
use crate::ports::Ports;
use crate::tools::{Access, Context, ReportProgress, ResolvedTitles, Tool, UNTRUSTED_SOURCE};

/// A shorter value could be an ordinary word, and is only removed from error bodies.
const SHORTEST_SECRET_IN_RESULTS: usize = 16;

pub enum Outcome {
    Result(ToolResult),
    /// A failure that authorizing again would cure.
    Denied(ToolResult, Error),
    Ask(Dialog),
}

pub async fn call(server: &Rc<Server>, tool: &Tool, request: &Request, peer: &Peer) -> Outcome {
    let barrier = Rc::<WriteBarrier>::default();
    if tool.scope != Scope::LibraryWrite {
        return logged(server, tool, request, peer, &barrier).await;
    }
    // A write owns what it needs, because it may outlive its request.
    let write = {
        let (server, name, barrier) = (server.clone(), tool.name, barrier.clone());
        let (request, peer) = (request.clone(), peer.clone());
        async move {
            let tool = server.tool(name).expect("the tool is this server's");
            logged(&server, tool, &request, &peer, &barrier).await
        }
    };
    peer.writes.run(write, || barrier.is_passed()).await
}

async fn logged(
    server: &Server,
    tool: &Tool,
    request: &Request,
    peer: &Peer,
    barrier: &Rc<WriteBarrier>,
) -> Outcome {
    let mut log = CallLog {
        ports: &server.ports,
        tool: tool.name,
        started: server.ports.clock.now(),
        outcome: "cancelled".into(),
    };
    match run(server, tool, request, peer, barrier).await {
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
    barrier: &Rc<WriteBarrier>,
) -> Result<(&'static str, Outcome)> {
    peer.caller.require(tool.scope)?;
    let resolved_titles = Rc::<ResolvedTitles>::default();
    let attempt = async || {
        let mut cx = Context::new(
            server.config.clone(),
            server.ports.clone(),
            peer.caller.clone(),
            progress(request, peer),
        )?;
        cx.abs.write_barrier = barrier.clone();
        cx.resolved_titles = resolved_titles.clone();
        let arguments = request.params.get("arguments").cloned();
        let arguments = tool.clean_arguments(arguments.unwrap_or_default())?;
        check_user(server, tool, &cx).await?;
        plan_and_act(server, tool, request, peer, cx.into(), arguments).await
    };
    if tool.scope != Scope::LibraryWrite {
        return attempt().await;
    }
    // A new collection or playlist depends on nothing that another write could change.
    let is_safe_without_lock = tool.access == Access::Create;
    server
        .write_lock
        .with(barrier, is_safe_without_lock, attempt)
        .await
}

/// Audiobookshelf checks the user with each request of a library tool. Other tools may send none.
async fn check_user(server: &Server, tool: &Tool, cx: &Context) -> Result<()> {
    if !matches!(tool.scope, Scope::LibraryRead | Scope::LibraryWrite) {
        cx.user_id().await?;
    } else if cx.caller.credential_ref == CredentialRef::Operator {
        server.operator_key.run_if_due(cx).await?;
    }
    Ok(())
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
        // A confirmation works once, so it is spent only by the attempt that has the write lock.
        if token.is_some() || Dialog::answer_in(request).is_some() {
            cx.abs.write_barrier.pass().await;
        }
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
    } else if let Some((_, answer)) = Dialog::answer_in(request) {
        // A no stands although the call would no longer need a confirmation.
        require_yes(answer)?;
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
