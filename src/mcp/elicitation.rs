//! A confirmation dialog, as MCP elicitation.
//!
//! In 2026-07-28 it is a result, and the client repeats the call with the answer. For earlier
//! clients it is a request of ours, and the transport repeats the call in the client's place.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::jsonrpc::{self, Request};
use super::messages::{InputRequests, ServerMessage, ServerResult};

/// The name of the form's one field, and of the input request that holds the form.
const INPUT_NAME: &str = "confirm";
const FORM_SCHEMA: &str = r#"{"type":"object","properties":{"confirm":{"type":"boolean","title":"Yes, go ahead","default":true}}}"#;

pub struct Dialog {
    ticket: String,
    question: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Answer {
    Yes,
    No,
    /// The dialog was dismissed, failed, or was not answered in time.
    None,
}

impl Answer {
    /// Reads an `elicitation/create` result.
    pub fn of(result: Option<&Value>) -> Self {
        let Some(result) = result else {
            return Self::None;
        };
        let is_yes = |value: &Value| {
            *value == true
                || value
                    .as_str()
                    .is_some_and(|word| ["true", "yes"].contains(&&*word.to_lowercase()))
        };
        match (result["action"].as_str(), &result["content"]) {
            // Some clients accept without sending the form.
            (Some("accept"), Value::Null) => Self::Yes,
            (Some("accept"), Value::Object(form))
                if form
                    .get(INPUT_NAME)
                    .map_or_else(|| form.values().all(is_yes), is_yes) =>
            {
                Self::Yes
            }
            (Some("accept" | "decline"), _) => Self::No,
            _ => Self::None,
        }
    }
}

impl Dialog {
    pub(crate) fn new(ticket: String, question: &str) -> Self {
        Self {
            ticket,
            question: question.to_owned(),
        }
    }

    pub(super) fn as_result(&self) -> ServerResult<'_> {
        ServerResult::InputRequired {
            input_requests: InputRequests {
                confirm: self.elicit(Some("form")),
            },
            request_state: &self.ticket,
        }
    }

    pub fn as_request(&self, id: &str) -> String {
        jsonrpc::encode(Some(id), self.elicit(None))
    }

    fn elicit(&self, mode: Option<&'static str>) -> ServerMessage<'_> {
        ServerMessage::Elicit {
            message: &self.question,
            requested_schema: serde_json::from_str(FORM_SCHEMA).expect("the schema is valid JSON"),
            mode,
        }
    }

    /// The notification that tells the client to close the dialog `id`, which has timed out.
    pub fn expiry_notice(id: &str) -> String {
        let cancelled = ServerMessage::Cancelled {
            request_id: id,
            reason: "No answer came in time.",
        };
        jsonrpc::encode(None, cancelled)
    }

    /// Adds `answer` to `request`, as a 2026-07-28 client does when it repeats a call.
    pub fn put_answer(self, request: &mut Request, answer: Answer) {
        let action = match answer {
            Answer::Yes => "accept",
            Answer::No => "decline",
            Answer::None => "cancel",
        };
        // Progress must only grow within a request, and the repeated call would count from zero.
        if let Some(Value::Object(meta)) = request.params.get_mut("_meta") {
            meta.swap_remove("progressToken");
        }
        request
            .params
            .insert("requestState".into(), self.ticket.into());
        request.params.insert(
            "inputResponses".into(),
            json!({INPUT_NAME: {"action": action}}),
        );
    }

    /// The ticket and the answer that a repeated call carries.
    pub(super) fn answer_in(request: &Request) -> Option<(&str, Answer)> {
        let response = request.params.get("inputResponses")?.get(INPUT_NAME)?;
        Some((
            request.text("requestState").unwrap_or_default(),
            Answer::of(Some(response)),
        ))
    }
}
