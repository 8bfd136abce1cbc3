//! The answer to a message whose instance trapped.
//!
//! The message may be what exhausted that instance's memory, so it is read as a stream, and only
//! its id is kept.

use std::io::BufRead;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::{Response, RpcError};
use crate::error::Code;

const MESSAGE: &str = "The server failed while this request was under way, and has recovered. If the \
    request changes anything, it is unknown whether the change was made: read the current state \
    before trying again. The server's log has the cause.";

#[derive(Deserialize)]
struct Head {
    #[serde(default)]
    id: Value,
    method: Option<IgnoredAny>,
}

impl Head {
    fn answer(self) -> Option<Response> {
        let is_request = self.method.is_some() && (self.id.is_string() || self.id.is_number());
        is_request.then(|| failure(&self.id))
    }
}

/// `None` if `message` holds no request.
pub fn answer_interrupted(mut message: impl BufRead) -> Option<Response> {
    let start = message.fill_buf().ok()?;
    let start = start.iter().position(|byte| b"{[".contains(byte))?;
    message.consume(start);
    let answer = if message.fill_buf().ok()?.starts_with(b"[") {
        serde_json::from_reader(message)
            .map(|batch: Vec<Head>| Response::batch(batch.into_iter().filter_map(Head::answer)))
    } else {
        serde_json::from_reader(message).map(Head::answer)
    };
    answer.unwrap_or_else(|_| Some(failure(&Value::Null)))
}

fn failure(id: &Value) -> Response {
    let error = RpcError::new(RpcError::INTERNAL_ERROR, MESSAGE);
    Response::error(id, error.with_data(json!({"code": Code::OutcomeUnknown})))
}
