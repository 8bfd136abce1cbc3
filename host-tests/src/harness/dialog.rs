//! The person behind the client, who answers dialogs from a script.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use rmcp::model::{ClientConfig, ElicitRequestParams, ElicitResult};
use rmcp::service::RequestContext;
use rmcp::{ClientHandler, ErrorData, RoleClient};
use serde_json::{Value, json};

use super::Profile;
use crate::mock::lock;

#[derive(Clone, Copy, Debug)]
pub enum Answer {
    /// Accepts, with every box ticked.
    Yes,
    /// Accepts with no content at all.
    BareAccept,
    /// Accepts, with every box unticked.
    ExplicitNo,
    Decline,
    Cancel,
    /// The client answers with a JSON-RPC error.
    Error,
}

impl Answer {
    /// The result to send for an `elicitation/create` with these parameters.
    pub fn to(self, question: &Value) -> Option<Value> {
        let boxes = |ticked: bool| -> Value {
            let fields = question["requestedSchema"]["properties"]
                .as_object()
                .into_iter()
                .flatten();
            let boxes: Vec<_> = fields.map(|(name, _)| (name.clone(), ticked)).collect();
            if boxes.is_empty() {
                json!({"confirm": ticked})
            } else {
                Value::from_iter(boxes)
            }
        };
        match self {
            Self::Yes => Some(json!({"action": "accept", "content": boxes(true)})),
            Self::BareAccept => Some(json!({"action": "accept"})),
            Self::ExplicitNo => Some(json!({"action": "accept", "content": boxes(false)})),
            Self::Decline => Some(json!({"action": "decline"})),
            Self::Cancel => Some(json!({"action": "cancel"})),
            Self::Error => None,
        }
    }
}

#[derive(Default)]
pub(super) struct Script {
    pub answers: VecDeque<Answer>,
    pub asked: Vec<String>,
    pub unexpected: Option<String>,
}

pub struct Person {
    pub(super) profile: Profile,
    pub(super) script: Arc<Mutex<Script>>,
}

impl ClientHandler for Person {
    fn get_info(&self) -> ClientConfig {
        serde_json::from_value(self.profile.introduction()).expect("valid initialize parameters")
    }

    async fn create_elicitation(
        &self,
        request: ElicitRequestParams,
        _: RequestContext<RoleClient>,
    ) -> Result<ElicitResult, ErrorData> {
        let question = json!(request);
        let mut script = lock(&self.script);
        script
            .asked
            .push(question["message"].as_str().unwrap_or_default().into());
        let answer = script.answers.pop_front().unwrap_or_else(|| {
            script.unexpected = Some(question.to_string());
            Answer::Cancel
        });
        let result = answer
            .to(&question)
            .ok_or(ErrorData::internal_error("no dialog could be shown", None))?;
        Ok(serde_json::from_value(result).expect("a valid answer"))
    }
}
