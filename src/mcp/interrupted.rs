//! The answer to a message whose instance trapped.
//!
//! The message may be what exhausted that instance's memory, so it is read as a stream, and only
//! its id is kept.

use std::io::BufRead;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::jsonrpc::{Response, RpcError};
use super::messages::ErrorData;
use crate::error::Code;

const MESSAGE: &str = "The server failed while this request was under way, and has recovered. If the \
    request changes anything, it is unknown whether the change was made: read the current state \
    before trying again. The server's log has the cause.";

#[derive(Deserialize)]
struct RequestId {
    #[serde(default)]
    id: Value,
    method: Option<IgnoredAny>,
}

impl RequestId {
    fn answer(self) -> Option<Response> {
        let is_request = self.method.is_some() && (self.id.is_string() || self.id.is_number());
        is_request.then(|| failure(&self.id))
    }
}

/// Returns an error response for each request in `message`, or `None` if it holds no request.
pub fn answer_interrupted(mut message: impl BufRead) -> Option<Response> {
    let start = message.fill_buf().ok()?;
    let start = start.iter().position(|byte| b"{[".contains(byte))?;
    message.consume(start);
    let answer = if message.fill_buf().ok()?.starts_with(b"[") {
        serde_json::from_reader(message).map(|batch: Vec<RequestId>| {
            Response::batch(batch.into_iter().filter_map(RequestId::answer))
        })
    } else {
        serde_json::from_reader(message).map(RequestId::answer)
    };
    answer.unwrap_or_else(|_| Some(failure(&Value::Null)))
}

fn failure(id: &Value) -> Response {
    let error = RpcError::new(RpcError::INTERNAL_ERROR, MESSAGE);
    Response::error(
        id,
        error.with_data(ErrorData::Internal {
            code: Code::OutcomeUnknown,
        }),
    )
}
