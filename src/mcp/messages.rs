//! The messages that this server sends, with the names that the MCP schema gives them.
//!
//! What a client sends stays a JSON tree, because clients differ in ways that are harmless to accept.

use std::borrow::Cow;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serialize;
use serde::ser::{SerializeMap, Serializer};
use serde_json::Value;
use serde_json::value::RawValue;
use serde_with::skip_serializing_none;

use crate::abs::Image;
use crate::error::Code;

/// An object with no fields.
#[derive(Default, Serialize)]
pub(super) struct Empty {}

/// A result, with the fields that revision 2026-07-28 adds to every result.
#[skip_serializing_none]
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ResultEnvelope<'a> {
    pub result_type: Option<&'static str>,
    #[serde(flatten)]
    pub result: ServerResult<'a>,
    pub ttl_ms: Option<u32>,
    pub cache_scope: Option<&'static str>,
    #[serde(rename = "_meta")]
    pub meta: Option<ResultMeta>,
}

#[derive(Serialize)]
pub(super) struct ResultMeta {
    #[serde(rename = "io.modelcontextprotocol/serverInfo")]
    pub server_info: Implementation,
}

/// The result of any request. Each variant is the schema's type of that name with `Result` added.
#[derive(Serialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
pub(super) enum ServerResult<'a> {
    Empty(Empty),
    Initialize {
        protocol_version: &'static str,
        capabilities: ServerCapabilities,
        server_info: Implementation,
        instructions: &'static str,
    },
    Discover {
        supported_versions: &'static [&'static str],
        capabilities: ServerCapabilities,
        instructions: &'static str,
    },
    ListTools {
        /// A list of [`Tool`], which the server serializes only once.
        tools: &'a RawValue,
    },
    CallTool(CallToolResult),
    InputRequired {
        input_requests: InputRequests<'a>,
        request_state: &'a str,
    },
    ListResources {
        resources: Vec<Resource>,
    },
    ListResourceTemplates {
        resource_templates: Vec<ResourceTemplate>,
    },
    ReadResource {
        contents: [ResourceContents<'a>; 1],
    },
    ListPrompts {
        prompts: Vec<Prompt>,
    },
    GetPrompt {
        description: &'static str,
        messages: [PromptMessage; 1],
    },
    Complete {
        completion: Completion,
    },
}

#[derive(Serialize)]
pub(super) struct Implementation {
    pub name: &'static str,
    pub version: &'static str,
}

#[skip_serializing_none]
#[derive(Default, Serialize)]
pub(super) struct ServerCapabilities {
    pub tools: Empty,
    pub resources: Empty,
    pub prompts: Empty,
    pub completions: Empty,
    pub extensions: Option<Extensions>,
}

#[derive(Default, Serialize)]
pub(super) struct Extensions {
    #[serde(rename = "io.modelcontextprotocol/ui")]
    pub ui: Empty,
}

/// The `_meta` that MCP Apps defines for a tool or a resource.
#[derive(Serialize)]
#[serde(rename_all_fields = "camelCase")]
pub(super) enum UiMeta {
    #[serde(rename = "ui")]
    Tool { resource_uri: &'static str },
    #[serde(rename = "ui")]
    Resource { prefers_border: bool },
}

#[skip_serializing_none]
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Tool {
    pub name: &'static str,
    pub title: &'static str,
    pub description: &'static str,
    pub input_schema: &'static RawValue,
    pub output_schema: &'static RawValue,
    pub annotations: ToolAnnotations,
    pub security_schemes: Option<[SecurityScheme; 1]>,
    #[serde(rename = "_meta")]
    pub meta: Option<UiMeta>,
}

/// OpenAI's extension to a tool, from which ChatGPT learns the scopes to ask for.
#[derive(Serialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub(super) enum SecurityScheme {
    OAuth2 { scopes: [&'static str; 1] },
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ToolAnnotations {
    pub read_only_hint: bool,
    pub destructive_hint: bool,
    pub idempotent_hint: bool,
    pub open_world_hint: bool,
}

/// A tool's result. Its JSON is sent both as text and as structured content, because each client
/// shows a model only one of them.
pub(super) struct CallToolResult {
    pub json: Box<RawValue>,
    pub image: Option<Image>,
    pub is_error: bool,
}

impl Serialize for CallToolResult {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut content = vec![ContentBlock::Text {
            text: self.json.get().into(),
        }];
        content.extend(self.image.iter().map(|image| ContentBlock::Image {
            data: BASE64_STANDARD.encode(&image.bytes),
            mime_type: image.media_type,
        }));
        let mut result = serializer.serialize_map(None)?;
        result.serialize_entry("content", &content)?;
        result.serialize_entry("structuredContent", &self.json)?;
        result.serialize_entry("isError", &self.is_error)?;
        result.end()
    }
}

#[derive(Serialize)]
#[serde(
    tag = "type",
    rename_all = "lowercase",
    rename_all_fields = "camelCase"
)]
pub(super) enum ContentBlock<'a> {
    Text { text: Cow<'a, str> },
    Image { data: String, mime_type: &'a str },
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Resource {
    pub uri: &'static str,
    pub name: &'static str,
    pub description: &'static str,
    pub mime_type: &'static str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ResourceTemplate {
    pub uri_template: &'static str,
    pub name: &'static str,
    pub description: &'static str,
    pub mime_type: &'static str,
}

/// The contents of a resource, which are either `text` or a `blob` in Base64.
#[skip_serializing_none]
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ResourceContents<'a> {
    pub uri: &'a str,
    pub mime_type: &'static str,
    pub text: Option<String>,
    pub blob: Option<String>,
    #[serde(rename = "_meta")]
    pub meta: Option<UiMeta>,
}

#[derive(Serialize)]
pub(super) struct Prompt {
    pub name: &'static str,
    pub title: &'static str,
    pub description: &'static str,
    pub arguments: [PromptArgument; 1],
}

#[derive(Serialize)]
pub(super) struct PromptArgument {
    pub name: &'static str,
    pub description: &'static str,
    pub required: bool,
}

#[derive(Serialize)]
pub(super) struct PromptMessage {
    pub role: &'static str,
    pub content: ContentBlock<'static>,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Completion {
    pub values: Vec<String>,
    pub has_more: bool,
}

/// A request or notification from the server, as its `method` and `params`.
#[skip_serializing_none]
#[derive(Serialize)]
#[serde(tag = "method", content = "params", rename_all_fields = "camelCase")]
pub(super) enum ServerMessage<'a> {
    #[serde(rename = "elicitation/create")]
    Elicit {
        message: &'a str,
        requested_schema: &'static RawValue,
        mode: Option<&'static str>,
    },
    #[serde(rename = "notifications/progress")]
    Progress {
        progress_token: &'a Value,
        progress: u64,
        total: u64,
        message: &'a str,
    },
    #[serde(rename = "notifications/cancelled")]
    Cancelled {
        request_id: &'a str,
        reason: &'static str,
    },
}

/// The requests of an `InputRequired` result, by the name that the client's answer will have.
#[derive(Serialize)]
pub(super) struct InputRequests<'a> {
    pub confirm: ServerMessage<'a>,
}

/// The `data` of a JSON-RPC error.
#[derive(Debug, Serialize)]
#[serde(untagged)]
pub(super) enum ErrorData {
    UnsupportedVersion {
        supported: &'static [&'static str],
        requested: String,
    },
    ResourceNotFound {
        uri: String,
    },
    Internal {
        code: Code,
    },
}
