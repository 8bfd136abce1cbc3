//! JSON-RPC 2.0 messages.

use serde::Serialize;
use serde_json::{Map, Value, json};
use serde_with::skip_serializing_none;

use crate::error::Error;
use crate::json;
use crate::json::{MAX_VALUES, Unreadable};
use crate::strings::clip;

pub const MAX_MESSAGE_BYTES: usize = 4 * 1024 * 1024;
const MAX_BATCH: usize = 20;

/// What a message counts for among those under way: its bytes, and its tree.
pub fn weight(message: &[u8]) -> usize {
    const BYTES_PER_VALUE: usize = 64;
    message.len() + BYTES_PER_VALUE * json::count_values(message).min(MAX_VALUES)
}

pub enum Incoming {
    One(Message),
    Batch(Vec<Message>),
}

pub enum Message {
    Request(Request),
    Notification {
        method: String,
        params: Map<String, Value>,
    },
    /// The client's reply to a request of ours. An error has no `result`.
    Reply {
        id: Value,
        result: Option<Value>,
    },
    /// None of those, with the response that says so.
    Invalid(Response),
}

#[derive(Clone)]
pub struct Request {
    /// A string or a number.
    pub id: Value,
    pub method: String,
    pub params: Map<String, Value>,
}

#[skip_serializing_none]
#[derive(Debug, Serialize)]
pub struct RpcError {
    pub code: i32,
    pub message: String,
    pub data: Option<Box<Value>>,
    /// Passed on to the response.
    #[serde(skip)]
    pub denial: Option<Box<Error>>,
}

pub struct Response {
    pub json: String,
    pub error_code: Option<i32>,
    /// Why the call failed, if authorizing again would help.
    pub denial: Option<Box<Error>>,
}

impl RpcError {
    pub const PARSE_ERROR: i32 = -32700;
    pub const INVALID_REQUEST: i32 = -32600;
    pub const METHOD_NOT_FOUND: i32 = -32601;
    pub const INVALID_PARAMS: i32 = -32602;
    pub const INTERNAL_ERROR: i32 = -32603;
    pub const HEADER_MISMATCH: i32 = -32020;
    pub const UNSUPPORTED_VERSION: i32 = -32022;

    pub fn new(code: i32, message: impl Into<String>) -> Self {
        Self {
            code,
            message: message.into(),
            data: None,
            denial: None,
        }
    }

    pub fn with_data(mut self, data: Value) -> Self {
        self.data = Some(data.into());
        self
    }

    pub fn invalid_request(message: impl Into<String>) -> Self {
        Self::new(Self::INVALID_REQUEST, message)
    }

    pub fn invalid_params(message: impl Into<String>) -> Self {
        Self::new(Self::INVALID_PARAMS, message)
    }

    pub fn unknown_method(method: &str) -> Self {
        Self::new(
            Self::METHOD_NOT_FOUND,
            format!("Unknown method: {}", clip(method, 100)),
        )
    }

    pub fn too_large() -> Self {
        Self::invalid_request("The message is over the limit of 4 MB.")
    }
}

impl Response {
    pub fn result(id: &Value, result: &impl Serialize) -> Self {
        #[derive(Serialize)]
        struct Success<'a, R> {
            jsonrpc: &'static str,
            id: &'a Value,
            result: R,
        }
        match serde_json::to_string(&Success {
            jsonrpc: "2.0",
            id,
            result,
        }) {
            Ok(json) => Self {
                json,
                error_code: None,
                denial: None,
            },
            Err(error) => Self::error(
                id,
                RpcError::new(RpcError::INTERNAL_ERROR, error.to_string()),
            ),
        }
    }

    /// `id` is null where the request's could not be read. MCP then wants none at all.
    pub fn error(id: &Value, error: RpcError) -> Self {
        let json = match id {
            Value::Null => json!({"jsonrpc": "2.0", "error": error}),
            id => json!({"jsonrpc": "2.0", "id": id, "error": error}),
        };
        Self {
            error_code: Some(error.code),
            json: json.to_string(),
            denial: error.denial,
        }
    }

    /// `None` for a batch that held only notifications.
    pub fn batch(responses: impl IntoIterator<Item = Self>) -> Option<Self> {
        let responses: Vec<_> = responses
            .into_iter()
            .map(|response| response.json)
            .collect();
        (!responses.is_empty()).then(|| Self {
            json: format!("[{}]", responses.join(",")),
            error_code: None,
            denial: None,
        })
    }
}

impl Incoming {
    pub fn parse(bytes: &[u8]) -> Self {
        let invalid = |error| Self::One(Message::Invalid(Response::error(&Value::Null, error)));
        if bytes.len() > MAX_MESSAGE_BYTES {
            return invalid(RpcError::too_large());
        }
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        match json::tree(bytes) {
            Ok(Value::Array(batch)) if (1..=MAX_BATCH).contains(&batch.len()) => {
                Self::Batch(batch.into_iter().map(Message::from).collect())
            }
            Ok(Value::Array(_)) => invalid(RpcError::invalid_request(format!(
                "A batch holds 1 to {MAX_BATCH} messages."
            ))),
            Ok(message) => Self::One(message.into()),
            Err(Unreadable::TooManyValues) => invalid(RpcError::invalid_request(format!(
                "The message is over the limit of {MAX_VALUES} JSON values."
            ))),
            Err(Unreadable::Syntax(error)) => invalid(RpcError::new(
                RpcError::PARSE_ERROR,
                format!("Not valid JSON: {error}."),
            )),
        }
    }
}

impl From<Value> for Message {
    fn from(message: Value) -> Self {
        let mut fields = match message {
            Value::Object(fields) => fields,
            _ => Map::new(),
        };
        let id = fields.swap_remove("id");
        let has_id = id.is_some();
        let id = id.filter(|id| id.is_string() || id.is_number());
        let invalid = |message: &str| {
            Self::Invalid(Response::error(
                id.as_ref().unwrap_or(&Value::Null),
                RpcError::invalid_request(message),
            ))
        };
        if fields.get("jsonrpc").is_none_or(|version| version != "2.0") {
            return invalid("A message is an object with \"jsonrpc\": \"2.0\".");
        }
        let params = match fields.swap_remove("params") {
            Some(Value::Object(params)) => params,
            None | Some(Value::Null) => Map::new(),
            // JSON-RPC allows a list, so this is still a notification, which nothing may answer.
            Some(Value::Array(_)) if !has_id => Map::new(),
            Some(_) => return invalid("params must be an object."),
        };
        match (fields.swap_remove("method"), &id) {
            (Some(Value::String(method)), Some(id)) => Self::Request(Request {
                id: id.clone(),
                method,
                params,
            }),
            (Some(Value::String(_)), None) if has_id => invalid("id must be a string or a number."),
            (Some(Value::String(method)), None) => Self::Notification { method, params },
            (None, _) if fields.contains_key("result") || fields.contains_key("error") => {
                Self::Reply {
                    id: id.unwrap_or_default(),
                    result: fields.swap_remove("result"),
                }
            }
            _ => invalid("A message needs a method, a result or an error."),
        }
    }
}

impl Message {
    /// The id of the request that this message cancels.
    pub fn cancelled_request(&self) -> Option<&Value> {
        match self {
            Self::Notification { method, params } if method == "notifications/cancelled" => {
                params.get("requestId")
            }
            _ => None,
        }
    }
}

impl Request {
    pub fn text(&self, name: &str) -> Option<&str> {
        self.params.get(name)?.as_str()
    }

    pub fn meta(&self, name: &str) -> Option<&Value> {
        self.params.get("_meta")?.get(name)
    }
}
