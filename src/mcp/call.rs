//! One tool call, from its arguments to its result and its line in the log.

use std::cell::Cell;
use std::rc::Rc;

use jiff::Timestamp;
use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Map, Value};
use serde_with::skip_serializing_none;

use super::confirmation::{Confirmation, Decision, require_yes};
use super::elicitation::Dialog;
use super::jsonrpc::{self, Request};
use super::messages::{CallToolResult, ServerMessage};
use super::peer::Peer;
use super::server::Server;
use super::truncation;
use crate::abs::WriteBarrier;
use crate::auth::{CredentialRef, Scope};
use crate::error::{Error, Result};
use crate::ports::Ports;
use crate::tools::{Access, Context, ReportProgress, ResolvedTitles, Tool, UNTRUSTED_SOURCE};

/// A shorter secret could be an ordinary word, so it is redacted only from error bodies.
const SHORTEST_SECRET_IN_RESULTS: usize = 16;

pub(super) enum Outcome {
    Result(CallToolResult),
    /// A failure that authorizing again would cure.
    Denied(CallToolResult, Error),
    Ask(Dialog),
}

pub(super) async fn call(
    server: &Rc<Server>,
    tool: &Tool,
    request: &Request,
    peer: &Peer,
) -> Outcome {
    let barrier = Rc::<WriteBarrier>::default();
    if tool.scope != Scope::LibraryWrite {
        return run_and_log(server, tool, request, peer, &barrier).await;
    }
    // A write owns what it needs, because it may outlive its request.
    let write = {
        let (server, name, barrier) = (server.clone(), tool.name, barrier.clone());
        let (request, peer) = (request.clone(), peer.clone());
        async move {
            let tool = server.tool(name).expect("the tool is this server's");
            run_and_log(&server, tool, &request, &peer, &barrier).await
        }
    };
    peer.tasks.run_write(write, || barrier.is_passed()).await
}

async fn run_and_log(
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
            log.outcome = serde_json::to_value(error.code).unwrap_or_default();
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
            progress_reporter(request, peer),
        )?;
        cx.abs.write_barrier = barrier.clone();
        cx.resolved_titles = resolved_titles.clone();
        let arguments = request.params.get("arguments").cloned();
        let arguments = tool.clean_arguments(arguments.unwrap_or_default())?;
        let cx = Rc::new(cx);
        // Most reads ask for the user anyway, and a check after them then costs no request.
        let only_reads = tool.scope == Scope::LibraryRead;
        if !only_reads {
            check_user(server, tool, &cx).await?;
        }
        let outcome = plan_and_act(server, tool, request, peer, cx.clone(), arguments).await;
        if only_reads {
            check_user(server, tool, &cx).await?;
        }
        if let Some(upkeep) = cx.index_upkeep() {
            peer.tasks.spawn(upkeep);
        }
        outcome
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
        let confirmation = Confirmation::new(server, peer, tool, &arguments, proposal);
        match confirmation
            .decide(request, token.as_ref().and_then(Value::as_str))
            .await?
        {
            Decision::Proceed => {}
            Decision::Ask(dialog) => return Ok(("confirmation_required", Outcome::Ask(dialog))),
            Decision::Repeat(prompt) => {
                return Ok((
                    "confirmation_required",
                    Outcome::Result(json_result(&prompt, false)),
                ));
            }
        }
    } else if let Some((_, answer)) = Dialog::answer_in(request) {
        // A no stands although the call would no longer need a confirmation.
        require_yes(answer)?;
    }
    let json = redact_and_truncate(plan.action.await?, &cx, tool, arguments);
    Ok((
        "ok",
        Outcome::Result(CallToolResult {
            json,
            image: cx.take_image(),
            is_error: false,
        }),
    ))
}

fn redact_and_truncate(
    json: Box<RawValue>,
    cx: &Context,
    tool: &Tool,
    arguments: Map<String, Value>,
) -> Box<RawValue> {
    let json = match cx.abs.redacted(json.get(), SHORTEST_SECRET_IN_RESULTS) {
        Some(redacted) => RawValue::from_string(redacted).unwrap_or_default(),
        None => json,
    };
    truncation::fit(json, tool, arguments, cx.config.max_result_bytes)
}

fn failure(tool: &Tool, error: &Error) -> CallToolResult {
    #[skip_serializing_none]
    #[derive(Serialize)]
    struct Failure<'a> {
        untrusted: Option<bool>,
        source: Option<&'static str>,
        error: &'a Error,
    }
    // A message can quote Audiobookshelf, and candidates are names from the library.
    let is_untrusted = tool.is_untrusted || !error.candidates.is_empty();
    let failure = Failure {
        untrusted: is_untrusted.then_some(true),
        source: is_untrusted.then_some(UNTRUSTED_SOURCE),
        error,
    };
    json_result(&failure, true)
}

fn json_result(content: &impl Serialize, is_error: bool) -> CallToolResult {
    CallToolResult {
        json: to_raw_value(content).unwrap_or_default(),
        image: None,
        is_error,
    }
}

/// Sends progress notifications, if the request asked for them. Progress must only grow.
pub(super) fn progress_reporter(request: &Request, peer: &Peer) -> ReportProgress {
    let token = request.meta("progressToken");
    let token = token.filter(|token| token.is_string() || token.is_number());
    let (token, outbox, reported) = (token.cloned(), peer.outbox.clone(), Cell::new(None));
    Box::new(move |done, total, message| {
        if let Some(token) = &token
            && Some(done) > reported.get()
        {
            reported.set(Some(done));
            let notification = ServerMessage::Progress {
                progress_token: token,
                progress: done,
                total,
                message,
            };
            let _ = outbox.unbounded_send(jsonrpc::encode(None, notification));
        }
    })
}

/// Logs a call when dropped, so that a cancelled call is logged too. Arguments are never logged.
struct CallLog<'a> {
    ports: &'a Ports,
    tool: &'static str,
    started: Timestamp,
    outcome: Value,
}

impl Drop for CallLog<'_> {
    fn drop(&mut self) {
        #[derive(Serialize)]
        #[serde(rename_all = "camelCase")]
        struct Line<'a> {
            event: &'static str,
            tool: &'static str,
            outcome: &'a Value,
            duration_ms: u64,
        }
        let line = Line {
            event: "tool_call",
            tool: self.tool,
            outcome: &self.outcome,
            duration_ms: self.ports.clock.since(self.started).as_millis() as u64,
        };
        self.ports
            .log
            .line(&serde_json::to_string(&line).unwrap_or_default());
    }
}
