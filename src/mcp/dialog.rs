//! A confirmation dialog on the wire.
//!
//! In 2026-07-28 it is a result, and the client repeats the call with the answer. For earlier
//! clients it is a request of ours, and the transport repeats the call in the client's place.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Request;

const INPUT_NAME: &str = "confirm";

pub struct Dialog {
    ticket: String,
    params: Value,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Answer {
    Yes,
    No,
    /// Dismissed, failed, or not answered in time.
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
        let field = json!({"type": "boolean", "title": "Yes, go ahead", "default": true});
        let schema = json!({"type": "object", "properties": {INPUT_NAME: field}});
        Self {
            ticket,
            params: json!({"message": question, "requestedSchema": schema}),
        }
    }

    pub(super) fn as_result(&self) -> Value {
        let mut params = self.params.clone();
        params["mode"] = "form".into();
        json!({
            "resultType": "input_required",
            "inputRequests": {INPUT_NAME: {"method": "elicitation/create", "params": params}},
            "requestState": self.ticket,
        })
    }

    pub fn as_request(&self, id: &str) -> String {
        json!({"jsonrpc": "2.0", "id": id, "method": "elicitation/create", "params": self.params})
            .to_string()
    }

    /// Tells the client to close the dialog `id`, whose answer nobody waits for any more.
    pub fn expiry_notice(id: &str) -> String {
        let params = json!({"requestId": id, "reason": "No answer came in time."});
        json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": params}).to_string()
    }

    /// Makes `request` the repeat that a 2026-07-28 client would send.
    pub fn put_answer(self, request: &mut Request, answer: Answer) {
        let action = match answer {
            Answer::Yes => "accept",
            Answer::No => "decline",
            Answer::None => "cancel",
        };
        // The repeat would count from zero, and to the client it is still the same request.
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
