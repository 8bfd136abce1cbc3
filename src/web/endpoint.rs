//! The Streamable HTTP transport.

use std::rc::Rc;

use futures_channel::mpsc::unbounded;
use futures_util::future::{Either, FutureExt, select};
use futures_util::stream;
use futures_util::stream::StreamExt;
use headers::ContentType;
use http::header::{ALLOW, CONTENT_TYPE};
use http::{HeaderMap, HeaderName, Method, Request, Response, StatusCode};
use serde_json::Value;

use super::access::AccessError;
use super::dialog::Dialogs;
use super::{access, mcp_headers, reply};
use crate::auth::Caller;
use crate::mcp;
use crate::mcp::{
    Client, Incoming, MAX_MESSAGE_BYTES, Message, Peer, RpcError, Server, Step, TaskQueue,
};
use crate::outbound::{BodyError, MemoryBudget, Permit, header_text};
use crate::ports::{Body, StoreError};

pub(super) async fn handle(
    server: &Rc<Server>,
    request: Request<Body>,
    tasks: TaskQueue,
) -> Response<Body> {
    let (head, body) = request.into_parts();
    let caller = match access::caller(server, &head).await {
        Ok(caller) => Rc::new(caller),
        Err(error) => return error.response(server),
    };
    if head.method != Method::POST {
        let response = reply::error(
            StatusCode::METHOD_NOT_ALLOWED,
            "The MCP endpoint takes only POST.",
        );
        return reply::with_header(response, ALLOW, "POST");
    }
    if !is_json(&head.headers) {
        return reply::error(
            StatusCode::UNSUPPORTED_MEDIA_TYPE,
            "Content-Type must be application/json.",
        );
    }
    let permit = Permit::of(MemoryBudget::Messages, &server.ports.clock);
    let body = permit.admit(&head.headers, body, MAX_MESSAGE_BYTES).await;
    let incoming = match body.collect(&head.headers, MAX_MESSAGE_BYTES).await {
        Ok(bytes) => {
            permit.grow_to(mcp::estimated_size(&bytes)).await;
            Incoming::parse(&bytes)
        }
        Err(BodyError::TooLarge) => {
            return reply::error(StatusCode::PAYLOAD_TOO_LARGE, RpcError::too_large().message);
        }
        Err(BodyError::Transport(_)) => {
            return reply::error(StatusCode::BAD_REQUEST, "The request was cut short.");
        }
    };

    let session_id = header_text(&head.headers, mcp_headers::SESSION_ID);
    let dialogs = Dialogs::new(
        server.ports.clone(),
        &caller,
        session_id.unwrap_or_default(),
    );
    let is_request = matches!(incoming, Incoming::One(Message::Request(_)));
    if !is_request && let Err(error) = mcp_headers::session(&head.headers) {
        return bad_request(mcp::Response::error(&Value::Null, error));
    }
    match incoming {
        Incoming::One(Message::Request(request)) => {
            match mcp_headers::client(&head.headers, &request) {
                Ok(client) => {
                    respond(server, request, client, caller, dialogs, permit, tasks).await
                }
                Err(error) => bad_request(mcp::Response::error(&request.id, error)),
            }
        }
        Incoming::One(Message::Invalid(response)) => bad_request(response),
        Incoming::One(Message::Reply { id, result }) => {
            accepted(dialogs.answer(&id, result.as_ref()).await)
        }
        Incoming::One(notification) => match notification.cancelled_request() {
            Some(id) if session_id.is_some() => accepted(dialogs.cancel(id).await),
            _ => accepted(Ok(())),
        },
        Incoming::Batch(batch) => {
            respond_to_batch(server, batch, &head.headers, caller, tasks).await
        }
    }
}

/// Answers with plain JSON, unless something has to reach the client before the response does.
async fn respond(
    server: &Rc<Server>,
    mut request: mcp::Request,
    client: Client,
    caller: Rc<Caller>,
    dialogs: Dialogs,
    permit: Rc<Permit>,
    tasks: TaskQueue,
) -> Response<Body> {
    let is_stateless = client.revision.is_stateless();
    let opens_session = request.method == "initialize" && !is_stateless;
    let (outbox, mut messages) = unbounded();
    let peer = Peer {
        client,
        caller: caller.clone(),
        outbox: outbox.clone(),
        tasks,
    };
    let call = {
        let server = server.clone();
        async move {
            let _held = permit;
            loop {
                match server.respond(&request, &peer).await {
                    Step::Done(response) => return response,
                    Step::Ask(dialog) => {
                        let answer = dialogs.ask(&request.id, &dialog, &peer.outbox).await;
                        dialog.put_answer(&mut request, answer);
                    }
                }
            }
        }
    };

    match select(call.boxed_local(), messages.next()).await {
        Either::Left((response, _)) => {
            if let Some(error) = &response.denial {
                return AccessError::of_call(&caller, error)
                    .response_to_call(server, &response.json);
            }
            let is_unknown_method =
                is_stateless && response.error_code == Some(RpcError::METHOD_NOT_FOUND);
            let response = reply::json(
                if is_unknown_method {
                    StatusCode::NOT_FOUND
                } else {
                    StatusCode::OK
                },
                response.json,
            );
            if !opens_session {
                return response;
            }
            let session_id = mcp_headers::session_id(client, &server.ports.random.id());
            reply::with_header(
                response,
                HeaderName::from_static(mcp_headers::SESSION_ID),
                &session_id,
            )
        }
        Either::Right((first, call)) => {
            // The stream polls the call, so closing the stream cancels it.
            let finish = call.map(move |response| drop(outbox.unbounded_send(response.json)));
            let rest = stream::select(messages, finish.into_stream().filter_map(async |()| None));
            reply::event_stream(
                stream::iter(first).chain(rest).boxed_local(),
                server.ports.clock.clone(),
            )
        }
    }
}

async fn respond_to_batch(
    server: &Rc<Server>,
    batch: Vec<Message>,
    headers: &HeaderMap,
    caller: Rc<Caller>,
    tasks: TaskQueue,
) -> Response<Body> {
    let client = match mcp_headers::session(headers).and_then(Client::for_batch) {
        Ok(client) => Client {
            shows_dialogs: false,
            ..client
        },
        Err(error) => return bad_request(mcp::Response::error(&Value::Null, error)),
    };
    // Before anything runs, since a challenged client sends the whole batch again.
    for message in &batch {
        if let Message::Request(request) = message
            && let Some(Err(error)) = server
                .tool_for(request)
                .map(|tool| caller.require(tool.scope))
        {
            return AccessError::of_call(&caller, &error).response(server);
        }
    }
    let (outbox, _) = unbounded();
    match server
        .respond_to_batch(
            batch,
            &Peer {
                client,
                caller,
                outbox,
                tasks,
            },
        )
        .await
    {
        Some(response) => reply::json(StatusCode::OK, response.json),
        None => accepted(Ok(())),
    }
}

/// Parameters are cut off first, because `ContentType` rejects a space before the semicolon, which
/// HTTP allows.
fn is_json(headers: &HeaderMap) -> bool {
    let media_type = header_text(headers, CONTENT_TYPE).and_then(|value| value.split(';').next());
    media_type.and_then(|name| name.trim().parse().ok()) == Some(ContentType::json())
}

fn accepted(outcome: Result<(), StoreError>) -> Response<Body> {
    match outcome {
        Ok(()) => reply::empty(StatusCode::ACCEPTED),
        Err(error) => reply::error(StatusCode::SERVICE_UNAVAILABLE, error.to_string()),
    }
}

fn bad_request(response: mcp::Response) -> Response<Body> {
    reply::json(StatusCode::BAD_REQUEST, response.json)
}
