//! A tool as `tools/list` shows it.

use serde::Serialize;
use serde_json::{Value, json};
use serde_with::skip_serializing_none;

use super::view;
use crate::tools::{Access, Tool};

/// A struct, since `json!` would copy both schemas, and the first list is most of a start.
#[skip_serializing_none]
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Listed<'a> {
    name: &'a str,
    title: &'a str,
    description: &'a str,
    input_schema: &'a Value,
    output_schema: Value,
    annotations: Value,
    #[serde(rename = "_meta")]
    meta: Option<Value>,
}

pub fn describe(tool: &Tool, shows_views: bool) -> Listed<'_> {
    Listed {
        name: tool.name,
        title: tool.title,
        description: tool.description,
        input_schema: tool.input_schema(),
        output_schema: tool.output_schema(),
        annotations: json!({
            "readOnlyHint": tool.access == Access::Read,
            "destructiveHint": matches!(tool.access, Access::Overwrite | Access::Guarded),
            "idempotentHint": tool.access != Access::Create,
            "openWorldHint": tool.is_open_world,
        }),
        meta: (tool.has_view && shows_views).then(view::tool_meta),
    }
}
