//! A tool as `tools/list` shows it.

use serde_json::{Value, json};

use super::view;
use crate::tools::{Access, Tool};

pub fn describe(tool: &Tool, shows_views: bool) -> Value {
    let mut entry = json!({
        "name": tool.name,
        "title": tool.title,
        "description": tool.description,
        "inputSchema": tool.input_schema(),
        "outputSchema": tool.output_schema(),
        "annotations": {
            "readOnlyHint": tool.access == Access::Read,
            "destructiveHint": matches!(tool.access, Access::Overwrite | Access::Guarded),
            "idempotentHint": tool.access != Access::Create,
            "openWorldHint": tool.is_open_world,
        },
    });
    if tool.has_view && shows_views {
        entry["_meta"] = view::tool_meta();
    }
    entry
}
