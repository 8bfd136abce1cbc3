//! JSON-RPC 2.0 messages.

use serde::Serialize;
use serde_json::{Map, Value};
use serde_with::skip_serializing_none;

use super::messages::{ErrorData, ResultEnvelope, ServerMessage};
use crate::error::Error;
use crate::json;
use crate::json::{MAX_VALUES, ParseError};
use crate::strings::clip;

pub const MAX_MESSAGE_BYTES: usize = 4 * 1024 * 1024;
const MAX_BATCH: usize = 20;
const JSONRPC_VERSION: &str = "2.0";
/// The key in `_meta` under which a request names its revision.
pub(super) const PROTOCOL_VERSION: &str = "io.modelcontextprotocol/protocolVersion";

/// Estimates the memory that a message takes while it is handled: its bytes and its parsed tree.
pub fn estimated_size(message: &[u8]) -> usize {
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
    /// A malformed message, with the error response for it.
    Invalid(Response),
}

#[derive(Clone)]
pub struct Request {
    /// The id is a string or a number.
    pub id: Value,
    pub method: String,
    pub params: Map<String, Value>,
}

#[skip_serializing_none]
#[derive(Debug, Serialize)]
pub struct RpcError {
    pub code: i32,
    pub message: String,
    pub(super) data: Option<Box<ErrorData>>,
    /// This becomes [`Response::denial`].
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

    pub(super) fn with_data(mut self, data: ErrorData) -> Self {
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
    pub(super) fn result(id: &Value, result: &ResultEnvelope) -> Self {
        #[derive(Serialize)]
        struct ResultResponse<'a> {
            jsonrpc: &'static str,
            id: &'a Value,
            result: &'a ResultEnvelope<'a>,
        }
        match serde_json::to_string(&ResultResponse {
            jsonrpc: JSONRPC_VERSION,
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

    /// Pass a null `id` if the request's id could not be read. MCP then wants the field left out.
    pub fn error(id: &Value, error: RpcError) -> Self {
        #[skip_serializing_none]
        #[derive(Serialize)]
        struct ErrorResponse<'a> {
            jsonrpc: &'static str,
            id: Option<&'a Value>,
            error: &'a RpcError,
        }
        let response = ErrorResponse {
            jsonrpc: JSONRPC_VERSION,
            id: Some(id).filter(|id| !id.is_null()),
            error: &error,
        };
        Self {
            error_code: Some(error.code),
            json: serde_json::to_string(&response).unwrap_or_default(),
            denial: error.denial,
        }
    }

    /// Joins the responses to a batch. Returns `None` if there are none, as for only notifications.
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

/// Serializes `message` as a request if it has an `id`, and otherwise as a notification.
pub(super) fn encode(id: Option<&str>, message: ServerMessage) -> String {
    #[skip_serializing_none]
    #[derive(Serialize)]
    struct Outgoing<'a> {
        jsonrpc: &'static str,
        id: Option<&'a str>,
        #[serde(flatten)]
        message: ServerMessage<'a>,
    }
    let outgoing = Outgoing {
        jsonrpc: JSONRPC_VERSION,
        id,
        message,
    };
    serde_json::to_string(&outgoing).unwrap_or_default()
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
            Err(ParseError::TooManyValues) => invalid(RpcError::invalid_request(format!(
                "The message is over the limit of {MAX_VALUES} JSON values."
            ))),
            Err(ParseError::Syntax(error)) => invalid(RpcError::new(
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
        if fields
            .get("jsonrpc")
            .is_none_or(|version| version != JSONRPC_VERSION)
        {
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

    /// The revision that the request names in its own `_meta`.
    pub fn protocol_version(&self) -> Option<&str> {
        self.meta(PROTOCOL_VERSION)?.as_str()
    }
}
