//! A tool as `tools/list` shows it.

use serde::Serialize;
use serde_json::Value;
use serde_json::value::RawValue;
use serde_with::skip_serializing_none;

use super::view;
use crate::tools::{Access, Tool};

#[skip_serializing_none]
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Listed<'a> {
    name: &'a str,
    title: &'a str,
    description: &'a str,
    input_schema: &'a RawValue,
    output_schema: &'a RawValue,
    annotations: Annotations,
    #[serde(rename = "_meta")]
    meta: Option<Value>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Annotations {
    read_only_hint: bool,
    destructive_hint: bool,
    idempotent_hint: bool,
    open_world_hint: bool,
}

pub fn describe(tool: &Tool, shows_views: bool) -> Listed<'_> {
    let schemas = tool.schemas();
    Listed {
        name: tool.name,
        title: tool.title,
        description: tool.description,
        input_schema: schemas.input,
        output_schema: schemas.output,
        annotations: Annotations {
            read_only_hint: tool.access == Access::Read,
            destructive_hint: matches!(tool.access, Access::Overwrite | Access::Guarded),
            idempotent_hint: tool.access != Access::Create,
            open_world_hint: tool.is_open_world,
        },
        meta: (tool.has_view && shows_views).then(view::tool_meta),
    }
}
